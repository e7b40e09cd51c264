// What fails a scan: which target each part of a baseline is about, and which findings count.
#pragma once

#include <unordered_map>

#include "diagnose/excuses.hpp"

namespace depscan {

class Policy {
 public:
  Policy(const Request& request, const FileSystem& files);

  // `within` is the folder or archive that the target was found in, if any.
  Excuses excuses_for(Format format, const std::string& path, const std::string& within) const;
  // Sets every `ok`, and says which --ignore patterns excused nothing.
  void judge(Result& result) const;

 private:
  const Request& request_;
  const FileSystem& files_;
  std::unordered_map<std::string, std::vector<const KnownFinding*>> baseline_;  // by lower-case file name
};

}  // namespace depscan
