#pragma once

#include <deque>
#include "fs/recording_files.hpp"
#include "scan/request.hpp"

namespace depscan {

// What the caller knows of a target, and no scan of it shows.
struct StatedCase {
  std::string target;  // its file's name; empty for every target
  Case found;
};

// A request, carried out on each machine that it asks about.
class Run {
 public:
  // `here` is the machine whose paths the request names. Throws RequestError.
  Run(const Request& request, const Machine& here, std::vector<StatedCase> stated = {});

  Result& result() { return result_; }
  // See Scan::snapshot.
  std::string snapshot() const;

 private:
  MachineScan scan_given(Request request, const Machine& here);
  MachineScan scan_machine(Request request, Machine machine, std::vector<Unknown> unknowns = {});
  void run_on_profiles(const Request& request, const Machine& here);
  // Returns false when the file is no snapshot.
  bool replay(const Request& request, const Machine& here);
  void finish(MachineScan scan) { result_ = result_of(std::move(scan), contexts_.back().policy()); }

  std::vector<StatedCase> stated_;
  std::shared_ptr<const Readings> readings_;  // shared by the machines of --on
  std::deque<Request> requests_;
  std::optional<RecordingFiles> recording_;
  std::deque<Context> contexts_;
  Result result_;
};

}  // namespace depscan
