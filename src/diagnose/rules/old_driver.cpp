// A GPU driver that loads, but is too old for the CUDA runtime or unlike the kernel's module.
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "diagnose/cuda_releases.hpp"
#include "diagnose/library_name.hpp"
#include "diagnose/rules/rules.hpp"
#include "knowledge/nvidia.hpp"

namespace depscan::rules {
namespace {

struct Driver {
  const knowledge::NvidiaOnSystem& nvidia;
  ModuleId id;
  Version version;
};

// Linux has it in the real file's name. Windows hides 536.23 at the end of 31.0.15.3623.
Version driver_version(const Inquiry& inquiry, const LoadedModule& driver) {
  if (const Version file = file_version(*driver.image); !file.empty())
    return {file[2] % 10 * 100 + file[3] / 100, file[3] % 100};
  const Version named =
      parse_library_name(paths::file_name(inquiry.system.files().real_path(driver.opened_as))).version;
  return named[0] >= 100 ? named : Version();
}

Version kernel_module_version(const System& system, std::string_view file) {
  const std::string report = file.empty() ? "" : system.read_text(SimulatedPath(file)).value_or("");
  for (const std::string_view word : text::words(report))
    if (text::matches_any_pattern("#.# #.#.#", word)) return Version::find_in(word);
  return {};
}

Case case_of_driver(const Inquiry& inquiry, Code code, const Driver& driver, Words words) {
  return {fault_of(inquiry.graph, code, driver.id),
          {.cause = Cause::driver, .words = std::move(words), .outlook = Outlook::fails_if_relied_on}};
}

void check_against_toolkit(const Inquiry& inquiry, const Driver& driver, std::vector<Case>& cases) {
  std::vector<std::string> names;
  for (const ModuleId id : inquiry.graph.target_first())
    if (inquiry.graph[id].image) names.push_back(inquiry.graph[id].name);
  const std::optional<CudaReleases> cuda = cuda_releases_of_all(names);
  std::string_view floor;
  for (const knowledge::DriverFloor& row : knowledge::driver_floors)
    if (cuda && Version::find_in(row.cuda) <= cuda->first) floor = row.*driver.nvidia.floor;
  if (driver.version >= Version::find_in(floor)) return;
  const auto words = [=](const Inquiry& context, const Group& /*group*/, Draft& draft) {
    draft.message = text::format("{} needs NVIDIA driver {} or later, but the driver is {}", cuda->text(),
                                 floor, driver.version.text());
    draft.loader_error = "CUDA error 35: CUDA driver version is insufficient for CUDA runtime version";
    draft.evidence.push_back(evidence_of(context, driver.id));
    draft.remedies.push_back({"update the NVIDIA driver, or use a build for an older CUDA"});
  };
  cases.push_back(case_of_driver(inquiry, Code::old_runtime, driver, words));
}

void check_against_kernel(const Inquiry& inquiry, const Driver& driver, std::vector<Case>& cases) {
  const Version kernel = kernel_module_version(inquiry.system, driver.nvidia.kernel_module_report);
  const std::string& path = inquiry.graph[driver.id].path;
  // The forward-compatibility package is meant to be newer than the kernel's module.
  if (kernel.empty() || kernel == driver.version || (driver.version > kernel && text::has(path, "compat")))
    return;
  const auto words = [=](const Inquiry& context, const Group& group, Draft& draft) {
    draft.message = text::format("{} is from NVIDIA driver {}, but the kernel runs {}", group.first().name,
                                 driver.version.text(), kernel.text());
    draft.loader_error = "CUDA error 803: system has unsupported display driver / cuda driver combination";
    draft.evidence.push_back(evidence_of(context, driver.id));
    offer_dropping(context, paths::parent(path), draft);
    draft.remedies.push_back(
        {"restart the machine if the driver was updated; otherwise remove the stray copy"});
  };
  cases.push_back(case_of_driver(inquiry, Code::conflict, driver, words));
}

}  // namespace

std::vector<Case> old_driver(const Inquiry& inquiry) {
  const LoadGraph& graph = inquiry.graph;
  const knowledge::NvidiaOnSystem* nvidia = row_for(inquiry.scenario, knowledge::nvidia_systems);
  std::vector<Case> cases;
  for (ModuleId id = 0; nvidia && id < graph.size(); ++id) {
    if (id == graph.target || !graph[id].image ||
        !inquiry.platform.same_name(graph[id].name, nvidia->cuda_driver))
      continue;
    const Driver driver{*nvidia, id, driver_version(inquiry, graph[id])};
    if (driver.version.empty()) continue;
    check_against_toolkit(inquiry, driver, cases);
    check_against_kernel(inquiry, driver, cases);
  }
  return cases;
}

}  // namespace depscan::rules
