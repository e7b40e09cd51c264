// From an imported symbol to an export, through any forwarders.
#include "base/containers.hpp"
#include "base/text.hpp"
#include "loader/windows/dll_names.hpp"
#include "loader/windows/windows_loader.hpp"

namespace depscan {

// Follows the symbol to the module that should define it and does not, if there is one, and leaves in
// `symbol` what that module was asked for. A forwarder's DLL is loaded only now that the export is used.
ModuleId WindowsLoader::module_lacking(ModuleId provider, PeSymbol& symbol) {
  constexpr int longest_chain = 32;  // any longer, and it is a loop
  for (int step = 0; step < longest_chain; ++step) {
    const Image* image = graph_[provider].image;
    // An ARM64X file shows x64 processes another export table, which is not read.
    if (!image || (image->pe.hybrid && image->architecture.cpu != graph_.architecture.cpu)) return no_module;
    const std::optional<PeExport> found = image->exports->find(symbol);
    if (!found) return provider;
    if (found->forwarder.empty()) return no_module;
    const std::size_t dot = found->forwarder.rfind('.');
    if (dot == std::string_view::npos) return provider;

    symbol = pe_symbol_spelt(found->forwarder.substr(dot + 1));
    const std::pair key(provider, dll_file_name(found->forwarder.substr(0, dot)));
    const ModuleId* known = value_at(forwarded_, key);
    provider = known ? *known : (forwarded_[key] = resolve(provider, key.second, NeedKind::forwarder));
  }
  return provider;
}

void WindowsLoader::bind(ModuleId importer, ModuleId provider, const PeImport& import) {
  const Image* image = graph_[provider].image;
  if (!image) return;
  // Nearly every symbol is a plain export, and that answer holds in any process.
  const std::vector<PeSymbol>& indirect = scenario_.workspace->indirect_imports.get({&import, image}, [&] {
    std::vector<PeSymbol> symbols;
    for (const PeSymbol& symbol : import.symbols)
      if (const auto found = image->exports->find(symbol); !found || !found->forwarder.empty())
        symbols.push_back(symbol);
    return symbols;
  });

  std::map<ModuleId, std::vector<MissingSymbol>> missing;
  for (PeSymbol symbol : indirect) {
    const ModuleId lacking = module_lacking(provider, symbol);
    if (lacking != no_module)
      missing[lacking].push_back(
          {symbol.name.empty() ? "#" + std::to_string(symbol.ordinal) : std::string(symbol.name)});
  }
  if (!scenario_.settings.check_symbols) return;
  for (auto& [lacking, symbols] : missing) {
    // Wine binds a stub in place of a function that it has not implemented, and Windows has the function.
    const bool wine = graph_[lacking].image->pe.wine_builtin;
    if (wine && graph_[importer].image->pe.wine_builtin) continue;
    Fault& fault = add_fault(Code::missing_symbol, importer, lacking,
                             lacking == provider ? import.dll : graph_[lacking].name);
    fault.symbols = std::move(symbols);
    if (wine) fault.pass.importance = std::min(fault.pass.importance, Importance::expected);
  }
}

}  // namespace depscan
