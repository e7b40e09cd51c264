// The Windows loader. A name is found once for the whole process, and each symbol comes from one named DLL.
#pragma once

#include "loader/loader.hpp"
#include "loader/windows/search_order.hpp"
#include "loader/windows/side_by_side.hpp"

namespace depscan {

class WindowsLoader final : public Loader {
 public:
  WindowsLoader(const Scenario& scenario, Host host);

  void start() override;
  ModuleId open(const Opening& opening) override;
  std::vector<Place> places(ModuleId importer, Phase phase) const override;
  bool can_load(const Image& image) const override { return runs_in(image, graph_.architecture.cpu); }

 private:
  using Order = std::shared_ptr<const std::vector<Place>>;

  struct Links {
    Order order;                                       // for its own imports
    std::shared_ptr<const ActivationContext> context;  // its own, or the one in force when it was loaded
    bool known = false;                                // one of the KnownDLLs
  };

  // windows_loader.cpp: the passes
  void begin_pass(const Pass& pass, SearchMode mode, const std::string& own_folder);
  ModuleId load_file(ModuleId opener, const std::string& path, Source source, NeedKind kind, SearchMode mode,
                     const Pass& pass);
  void on_loaded(ModuleId id) override;
  void activate_manifest(ModuleId id);
  void load_imports();
  void load_delayed();

  std::optional<Defect> defect_of(const Reading& reading) const override;

  // windows_search.cpp: from a name to a module
  ModuleId resolve(ModuleId importer, const std::string& imported, NeedKind kind);
  void search(ModuleId importer, std::string file, const std::vector<Place>& order, Lookup& lookup);
  bool try_api_set(ModuleId importer, std::string& file, Lookup& lookup);
  bool try_assemblies(ModuleId importer, const std::string& file, Lookup& lookup);
  bool try_system_folder(ModuleId importer, const std::string& file, Source source, Lookup& lookup);

  // windows_binding.cpp: from a symbol to an export
  void bind(ModuleId importer, ModuleId provider, const PeImport& import);
  ModuleId module_lacking(ModuleId provider, PeSymbol& symbol);

  const WindowsSystem& system_;
  Order order_;                                      // of the current pass
  std::string local_folder_;                         // PROGRAM.exe.local
  std::unordered_map<std::string, ModuleId> names_;  // lower case
  std::deque<Links> links_;                          // by ModuleId
  std::map<std::pair<ModuleId, std::string>, ModuleId> forwarded_;
  std::vector<ModuleId> loaded_;  // in order
  std::size_t walked_ = 0;
  std::size_t delays_walked_ = 0;
};

}  // namespace depscan
