#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "loader/hosts/hosts.hpp"

namespace depscan::hosts {
namespace {

bool is_add_on(const Scenario& scenario) {
  return text::lower(scenario.target).ends_with(".node") ||
         exports_name(*scenario.image, "napi_register_module_v1") ||
         imports_symbol(*scenario.image, "napi_module_register node_module_register");
}

// A globally installed add-on lies in PREFIX/lib/node_modules.
std::string node_of_prefix(const Scenario& scenario) {
  const std::size_t at = scenario.target.find("/lib/node_modules/");
  const std::string program = scenario.target.substr(0, at) + "/bin/node";
  const bool fits = at != std::string::npos && is_host_for_target(scenario, program) &&
                    scenario.image_at(program)->architecture == scenario.image->architecture;
  return fits ? program : "";
}

}  // namespace

std::optional<Host> node(const Scenario& scenario) {
  if (!is_add_on(scenario)) return std::nullopt;
  Host host{.kind = HostKind::node,
            .program = scenario.settings.host.empty() ? node_of_prefix(scenario) : scenario.settings.host,
            .assumption = "a Node add-on, loaded by ",
            .supplied_libraries = knowledge::node_dlls,
            .search = SearchMode::altered};
  host.assumption +=
      host.program.empty() ? "a Node that has what it asks for" : os::native_path(host.program);
  if (host.program.empty()) host.supplied_symbols = knowledge::node_symbols;
  return host;
}

}  // namespace depscan::hosts
