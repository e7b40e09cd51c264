// While the walk follows a module, idle threads read those that it imports, and theirs.
#pragma once

#include <mutex>
#include <unordered_set>

#include "base/parallel.hpp"
#include "runtimes/python/finder.hpp"

namespace depscan::python {

class SourcesAhead {
 public:
  SourcesAhead(const System& system, const Installation& python);

  void begin(const Location& module);

 private:
  struct Import {
    std::string name;  // dotted, and without leading dots
    std::vector<std::string> members;
    std::string from;  // a folder; empty for sys.path
  };

  void read_imports_of(const std::string& file);
  void read(const Import& import);

  System system_;
  const Installation& python_;
  std::vector<std::string> path_;  // sys.path as it starts: a wrong guess costs only idle time
  std::mutex mutex_;
  std::unordered_set<std::string> begun_;
  WorkAhead ahead_;  // last, since its tasks use the others
};

}  // namespace depscan::python
