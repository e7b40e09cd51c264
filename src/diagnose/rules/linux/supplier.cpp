// A missing library that the GPU driver or a well-known package provides.
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "diagnose/rules/rules.hpp"
#include "knowledge/runtimes.hpp"

namespace depscan::rules {
namespace {

const knowledge::LinuxPackage* package_of(const Fault& fault) {
  return first_where(knowledge::linux_packages,
                     [&](const knowledge::LinuxPackage& row) { return row.library == fault.name; });
}

void describe_driver(const Inquiry& inquiry, const Group& group, Draft& draft) {
  draft.message = who_needs_what(inquiry, group.faults) + " from the NVIDIA driver, which was not found";
  draft.remedies.push_back(
      {"install the NVIDIA driver; in a container, start it with GPU access (docker run --gpus all)"});
}

void describe_packages(const Inquiry& inquiry, const Group& group, Draft& draft) {
  draft.message = text::format(
      "{}, which {}", who_needs_what(inquiry, group.faults),
      inquiry.graph.system_is_presumed ? "must be installed where it runs" : "this system has not installed");
  if (inquiry.graph.loader == LoaderKind::musl) {
    draft.remedies.push_back({"on Alpine", "apk add so:" + text::join(draft.names, " so:")});
    return;
  }
  std::vector<std::string> debian;
  std::vector<std::string> fedora;
  for (const Fault& fault : group.faults) {
    add_once(debian, package_of(fault)->debian);
    add_once(fedora, package_of(fault)->fedora);
  }
  draft.remedies.push_back({"on Debian or Ubuntu", "sudo apt-get install " + text::join(debian, " ")});
  draft.remedies.push_back({"on Fedora", "sudo dnf install " + text::join(fedora, " ")});
}

}  // namespace

std::optional<Explanation> linux_driver(const Inquiry& /*inquiry*/, const Fault& fault) {
  if (fault.code != Code::missing_library ||
      !text::matches_any_pattern(knowledge::linux_driver_libraries, fault.name))
    return std::nullopt;
  return Explanation{Cause::driver, describe_driver, GroupKey(), Outlook::unless_installed};
}

std::optional<Explanation> linux_package(const Inquiry& /*inquiry*/, const Fault& fault) {
  if (fault.code != Code::missing_library || !package_of(fault)) return std::nullopt;
  return Explanation{Cause::system_feature, describe_packages, GroupKey(), Outlook::unless_installed};
}

}  // namespace depscan::rules
