// Every file that has to be there, one a line: the target and what it loads, without guesses or the host's
// own.
#include <unordered_set>

#include "report/words.hpp"

namespace depscan::report {

std::string list(const Result& result, const Options& options) {
  std::string out;
  std::unordered_set<std::string_view> listed;
  for (const TargetReport& target : result.targets) {
    std::vector<ModuleId> queue{0};
    std::vector<bool> queued(target.modules.size());
    queued[0] = true;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const Module& module = target.modules[queue[next]];
      if (module.status == Status::found && !(options.without_system && module.system && next > 0) &&
          listed.insert(module.path).second)
        out += inert(module.path) + "\n";
      for (const Need& need : module.needs) {
        if (need.kind == NeedKind::guess || queued[need.module]) continue;
        queued[need.module] = true;
        queue.push_back(need.module);
      }
    }
  }
  return out;
}

}  // namespace depscan::report
