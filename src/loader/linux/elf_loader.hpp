// What glibc and musl share: files load breadth-first, and a symbol may come from any file in scope.
// They differ in where they look, and in what they accept.
#pragma once

#include "base/parallel.hpp"
#include "loader/linux/binding.hpp"
#include "loader/linux/installed_libc.hpp"
#include "loader/loader.hpp"

namespace depscan {

class ElfLoader : public Loader {
 public:
  LoadResult handle(const Start& start) final;
  LoadResult handle(const Open& open) final;
  bool could_load(const Binary& binary) const final;
  ModuleId supplier_of(ModuleId importer, std::string_view symbol) const final;

 protected:
  // What the loader keeps of a mapped file; both loaders' link maps hold the same.
  struct LinkMap {
    std::vector<std::string> folders;     // of its RPATH or RUNPATH
    ModuleId inherits_from = no_module;   // the nearest file up its loading chain that has such folders
    std::vector<std::string> distrusted;  // those that it has lost, because the program is privileged
    bool has_short_name = false;          // musl
    bool has_static_tls = false;
    std::shared_ptr<const Scope> scope;  // that its symbols were bound in
  };

  ElfLoader(std::shared_ptr<const Launch> launch, const InstalledLibc& libc);

  // Looks for a name that is not loaded yet.
  virtual void search(Lookup& lookup) const = 0;
  // Notes a new file's folders, and the names under which it counts as loaded.
  virtual void register_module(ModuleId id) = 0;
  // The folders of LD_LIBRARY_PATH. Called once, when the main module is known.
  virtual std::vector<std::string> read_library_path() const = 0;
  virtual std::vector<std::string> preload_names() const = 0;
  // Whose search path a file inherits when dlopen loads it.
  virtual ModuleId chain_for_dlopen() const = 0;
  // Called when a name has led to a module. Notes the name that leads straight to it from now on, if any.
  virtual void note_name(const std::string& name, ModuleId id) = 0;
  // Called after binding: check_file for each newly mapped file, and then place_tls for all of them.
  virtual void check_file(ModuleId id, Load& load) = 0;
  virtual void place_tls(const Scope& scope, Load& load) = 0;

  // What makes a file useless to any ELF loader.
  std::optional<Defect> basic_defect(const Reading& reading) const;
  // The program and its interpreter, to which the rules for libraries do not apply.
  bool is_mapped_by_kernel(const Want& want) const;
  std::string origin_of(ModuleId id) const;
  // AT_SECURE
  bool is_secure() const { return graph_.privilege != Privilege::none; }
  // Whether the call is surely a dlopen. See HostSetup::opens_target.
  bool is_dlopen(const Pass& pass) const;
  // Whether the file loads at start-up. With no known program, glibc's own libraries are taken to.
  bool is_part_of_start(ModuleId id) const;

  // elf_checks.cpp: what both loaders check of mapped files, each with its own outcome.
  void check_mount(ModuleId id, const Refusal& noexec, Load& load);
  void check_relocation_types(ModuleId id, const Refusal& stray, Load& load);
  void check_isa_level(ModuleId id, bool loader_checks, Load& load);

  // `user` has a relocation that needs `owner`'s thread-local variables in static TLS. They may be one file.
  struct TlsDemand {
    ModuleId owner = no_module;
    ModuleId user = no_module;
    bool optional = false;
  };
  // In the order of relocation, dependencies first.
  std::vector<TlsDemand> tls_demands(const Scope& scope, const Load& load) const;
  void refuse_tls(const TlsDemand& demand, Defect defect, Load& load);

  const InstalledLibc& libc_;
  std::vector<LinkMap> links_;  // by ModuleId
  std::vector<std::string> library_path_;
  ModuleId interpreter_ = no_module;

 private:
  std::vector<ModuleId> scope_of_handle(ModuleId library) const final {
    return closure_of(graph_, {library});
  }
  void on_mapped(ModuleId id, const Want& want) final;
  Privilege privilege_of(const Entry& program) const;
  ModuleId load_loader(const std::string& name, Load& load);
  void load_interpreter(Load& load);
  void load_preloads(Load& load);
  void presume_packaged(Lookup& lookup);
  void presume_driver(Lookup& lookup);
  ModuleId resolve(Want want, Load& load);
  void read_ahead(std::span<const ModuleId> importers) const;
  void bind_ahead(ModuleId importer, const Pass& pass, const WorkAhead& ahead) const;
  void load_dependencies(Load& load, const WorkAhead& ahead);

  std::vector<const Binary*> brought_along(const Scope& scope) const;
  // Loads what the mapped files need, and binds them. Returns the scope that they were bound in.
  Scope link(const Scope& roots, Load& load);

  // elf_checks.cpp
  void check_files(const Scope& scope, Load& load);
  void check_static_program(ModuleId id, Load& load);

  Scope global_scope_;
};

std::unique_ptr<Loader> make_glibc_loader(std::shared_ptr<const Launch> launch, const InstalledLibc& libc);
std::unique_ptr<Loader> make_musl_loader(std::shared_ptr<const Launch> launch, const InstalledLibc& libc);

}  // namespace depscan
