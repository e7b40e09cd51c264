// The entry of the C++ library, and of the command line.
#include "base/parallel.hpp"
#include "binary/lief/reader.hpp"
#include "depscan/scan.hpp"
#include "fs/disk_files.hpp"
#include "machines/machines.hpp"
#include "scan/run.hpp"

namespace depscan {

struct Scan::State {
  explicit State(const Request& request) : run(request, this_machine(disk)) {}

  DiskFiles disk;
  Run run;
};

Scan::Scan(const Request& request) {
  const Team team(request.jobs);
  state_ = std::make_unique<State>(request);
}

Scan::~Scan() = default;

Result& Scan::result() {
  return state_->run.result();
}

std::string Scan::snapshot() const {
  return state_->run.snapshot();
}

bool Scan::has_read(const std::string& path) const {
  return state_->disk.has_read(os::status(os::absolute_path(path)).id);
}

Result scan(const Request& request) {
  return std::move(Scan(request).result());
}

void guard_against_shrinking_files() {
  os::guard_mappings();
}

std::string_view version() {
  return DEPSCAN_VERSION;
}

bool has_reader(Reader reader) {
  return reader == Reader::mapped || lief::is_built_in();
}

}  // namespace depscan
