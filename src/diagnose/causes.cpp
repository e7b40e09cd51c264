#include "diagnose/rules/rules.hpp"
#include "diagnose/steps.hpp"

namespace depscan {
namespace {

using Only = std::optional<OperatingSystem>;

struct Row {
  constexpr Row(rules::Check& of_modules, Only system = {}) : check(of_modules), only_on(system) {}
  constexpr Row(rules::Rule& of_faults, Only system = {}) : rule(of_faults), only_on(system) {}
  constexpr Row(rules::Rule& of_faults, Code of_code, Only system = {})
      : rule(of_faults), code(of_code), only_on(system) {}

  rules::Rule* rule = nullptr;
  rules::Check* check = nullptr;
  std::optional<Code> code;  // if set, the rule is asked only about faults of this code
  Only only_on;
};

constexpr auto on_linux = OperatingSystem::gnu_linux;
constexpr auto on_windows = OperatingSystem::windows;
constexpr auto on_macos = OperatingSystem::macos;

// The precedence of the rules: the first that explains a fault has it, so the more specific come first.
// Findings of one severity are reported in this order too.
constexpr auto precedence = std::to_array<Row>({
    {rules::unfit_linux, on_linux},
    {rules::unfit_windows, on_windows},
    {rules::implied_by_unfit_linux, on_linux},
    {rules::refused_by_host},
    {rules::implied_by_refusal},
    {rules::reported_with_host},
    {rules::not_executable, on_linux},
    {rules::not_executable, on_macos},
    {rules::noexec_library, on_linux},
    {rules::other_libc, on_linux},
    {rules::implied_by_stray_libc, on_linux},
    {rules::stray_libc, on_linux},
    {rules::stray_part_of_glibc, Code::missing_symbol, on_linux},
    {rules::musl_ifunc, Code::missing_symbol, on_linux},
    {rules::privileged_token, Code::missing_library, on_linux},
    {rules::static_tls, on_linux},
    {rules::refused_stack, on_linux},
    {rules::unshared_file},
    {rules::merged_program_absent},
    {rules::removed_from_package},
    {rules::unmet_requirement},
    {rules::as_packaged},
    {rules::absent_part, Code::missing_library},
    {rules::companion_not_bundled, Code::missing_library},
    {rules::library_not_bundled, Code::missing_library},
    {rules::borrowed_by_bundle},
    {rules::ldconfig_not_run, Code::missing_library, on_linux},
    {rules::not_cached, Code::missing_library, on_linux},
    {rules::absent_option},
    {rules::required_by_rpm, Code::missing_library, on_linux},
    {rules::missing_interpreter, Code::missing_interpreter, on_linux},
    {rules::missing_assembly, Code::missing_assembly, on_windows},
    {rules::declared_dependency},
    {rules::common_controls, Code::missing_symbol, on_windows},
    {rules::not_in_depends, Code::missing_library, on_linux},
    {rules::lacking_on_clean_windows, on_windows},
    {rules::windows_supplier, on_windows},
    {rules::empty_driver, on_linux},
    {rules::refused_on_mac, Code::unusable_library, on_macos},
    {rules::unusable_file, Code::unusable_library},
    {rules::outside_policy, Code::missing_library, on_linux},
    {rules::cuda_release},
    {rules::dropped_by_macos, Code::missing_library, on_macos},
    {rules::left_behind, Code::missing_library},
    {rules::not_searched, Code::missing_library},
    {rules::framework_not_searched, Code::missing_library, on_macos},
    {rules::replaced_by_upgrade, Code::missing_library, on_macos},
    {rules::linux_driver, Code::missing_library, on_linux},
    {rules::package_of_profile, on_linux},
    {rules::product_release, Code::missing_library},
    {rules::other_version, Code::missing_library},
    {rules::expected_elsewhere, Code::missing_library, on_macos},
    {rules::rocm_part, Code::missing_library},
    {rules::linux_package, on_linux},
    {rules::mingw_runtime, Code::missing_library, on_windows},
    {rules::overwritten_file},
    {rules::shadowed},
    {rules::cxx_abi, Code::missing_symbol, on_linux},
    {rules::other_linkage, Code::missing_symbol},
    {rules::for_another_framework},
    {rules::for_another_python},
    {rules::missing_dylib, Code::missing_library, on_macos},
    {rules::missing_library, Code::missing_library},  // takes every library that is left
    {rules::too_old, Code::missing_version, on_linux},
    {rules::windows_export, Code::missing_symbol, on_windows},
    {rules::for_another_host, Code::missing_symbol},
    {rules::missing_symbol, Code::missing_symbol},  // and this every symbol
    {rules::missing_module},
    {rules::unmet_among_imports},
    {rules::stub_library},
    {rules::old_driver},
    {rules::old_runtime, on_windows},
    {rules::debug_runtime, on_windows},
    {rules::older_cudnn},
    {rules::mixed_qt},
    {rules::conflicts},
    {rules::conda_fallback},
    {rules::not_activated, on_windows},
    {rules::build_folder, on_linux},
    {rules::not_portable, on_linux},
    {rules::wheel_tag, on_linux},
    {rules::built_for_newer_macos, on_macos},
    {rules::not_for_other_macs, on_macos},
    {rules::shadows_part_of_macos, on_macos},
});

void name_parties(const LoadGraph& graph, std::vector<Case>& cases) {
  // A library that cannot be had is one fault, however many files ask for it.
  std::map<std::pair<ModuleId, NeedKind>, std::vector<ModuleId>> askers;
  std::unordered_map<std::string_view, int> namesakes;
  for (ModuleId id = 0; id < graph.size() && !graph.faults.empty(); ++id) {
    if (graph[id].binary) ++namesakes[paths::file_name(graph[id].name)];
    for (const Need& need : graph[id].needs)
      if (!graph[need.module].binary) askers[{need.module, need.kind}].push_back(id);
  }
  // Two packages may each have a _core.so, and their folders tell them apart.
  const auto name_of_importer = [&](const LoadedModule& file) {
    const std::string name(paths::file_name(file.name));
    return namesakes[paths::file_name(file.name)] > 1
               ? paths::join(paths::file_name(paths::parent(file.path)), name)
               : name;
  };
  for (Case& each : cases) {
    const Fault& fault = each.fault;
    each.names = names_at_fault(graph, fault);
    if (!each.met_by_loader || fault.importer == fault.module) continue;
    const std::vector<ModuleId>* all =
        fault.symbols.empty() ? value_at(askers, std::pair(fault.module, fault.need)) : nullptr;
    for (const ModuleId id : all ? *all : std::vector{fault.importer})
      each.importers.push_back(name_of_importer(graph[id]));
  }
}

}  // namespace

std::vector<Case> find_causes(const Inquiry& inquiry) {
  std::vector<Case> cases;
  std::vector<Fault> unexplained = rules::with_libraries_named(inquiry);
  for (std::size_t rank = 0; rank < precedence.size(); ++rank) {
    const Row& each = precedence.at(rank);
    if (each.only_on && each.only_on != inquiry.platform.conventions.os) continue;
    const std::size_t first_new = cases.size();
    if (each.check) append(cases, each.check(inquiry));
    for (Fault& fault : each.rule ? std::exchange(unexplained, {}) : std::vector<Fault>()) {
      std::optional<Explanation> answer;
      if (!each.code || each.code == fault.code) answer = each.rule(inquiry, fault);
      if (!answer) {
        unexplained.push_back(std::move(fault));
      } else if (answer->words) {
        const bool as_met = !answer->restated;
        cases.push_back({answer->restated.value_or(std::move(fault)), std::move(*answer), as_met});
      }
    }
    for (Case& found : std::span(cases).subspan(first_new)) found.rank = rank;
  }
  // A kind of fault that no rule knows must not vanish.
  for (Fault& fault : unexplained)
    cases.push_back({std::move(fault), {.words = rules::describe_unexplained}, true, precedence.size()});
  name_parties(inquiry.graph, cases);
  return cases;
}

}  // namespace depscan
