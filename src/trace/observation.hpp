// What a command was seen to do under --trace. Paths are spelt as its processes spelt them.
#pragma once

#include <variant>
#include "depscan/result.hpp"

namespace depscan {

// A call of dlopen. Windows shows no calls, only each file as it is mapped.
struct ObservedOpen {
  std::string name;
  std::string caller;               // empty when unknown
  std::vector<std::string> mapped;  // the files that it brought in, the named one first
  std::optional<bool> succeeded;    // unset when unknown
  bool is_global = false;
  bool is_lazy = false;
};

struct ObservedUnload {
  std::string path;
};

using ObservedEvent = std::variant<ObservedOpen, ObservedUnload>;

struct ObservedProcess {
  std::string program;
  std::string working_folder;       // empty when unknown
  std::vector<Variable> variables;  // as far as they were seen; an empty one is not set
  ObservedOpen start;               // the loading of the program itself
  std::vector<ObservedEvent> events;
};

}  // namespace depscan
