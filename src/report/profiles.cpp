#include "knowledge/profiles.hpp"

#include "base/format.hpp"
#include "report/report.hpp"

namespace depscan::report {

std::string profiles() {
  std::string out;
  for (const knowledge::Profile* profile : knowledge::all_profiles()) {
    std::string words(profile->title == profile->name ? "a policy for wheels" : profile->title);
    if (const knowledge::LinuxProfile* own = knowledge::as_linux(profile))
      words +=
          own->glibc.empty() ? text::format(", musl {}", own->musl) : text::format(", glibc {}", own->glibc);
    if (!profile->other_name.empty()) words += text::format("; also {}", profile->other_name);
    out += text::format("{:26}{}\n", profile->name, words);
  }
  return out;
}

}  // namespace depscan::report
