// Touching a mapped page that a shrinking file has lost raises SIGBUS. The handler puts zeros in the page's
// place and notes the file, so that the scan can end with a message.
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <map>
#include <mutex>
#include <utility>

#include "os/descriptor_posix.hpp"
#include "os/disk.hpp"

namespace depscan::os {
namespace {

struct MappedFile {
  std::size_t size = 0;
  std::string path;
  bool shrank = false;
};

// No thread reads a mapped byte while it holds the mutex, so the signal handler may take it.
struct Mappings {
  std::mutex mutex;
  std::map<std::uint8_t*, MappedFile, std::greater<>> by_start;
  std::uint64_t total_size = 0;
  std::vector<std::string> shrunken;  // of mappings that have ended
  struct sigaction earlier_handler {};
};

Mappings& mappings() {
  static auto* all = new Mappings;  // never freed: a mapping may outlive static destruction
  return *all;
}

std::uint64_t address_space_limit() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

void on_bus_error(int signal, siginfo_t* info, void* /*context*/) {
  Mappings& all = mappings();
  const std::lock_guard lock(all.mutex);
  auto* address = static_cast<std::uint8_t*>(info->si_addr);
  const auto found = all.by_start.lower_bound(address);
  if (found != all.by_start.end() && address < found->first + found->second.size) {
    found->second.shrank = true;
    if (::mmap(found->first, found->second.size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
        MAP_FAILED)
      return;
  }
  ::sigaction(signal, &all.earlier_handler, nullptr);  // not ours: the access is repeated under that handler
}

}  // namespace

void guard_mappings() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction handler {};
    handler.sa_sigaction = on_bus_error;
    handler.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &handler, &mappings().earlier_handler);
  });
}

Mapping::Mapping(const std::string& path) {
  const Descriptor file(path);
  struct stat facts {};
  if (::fstat(file.number(), &facts) != 0) throw_errno();
  if (facts.st_size == 0) return;
  size_ = static_cast<std::size_t>(facts.st_size);
  void* start = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (start == MAP_FAILED) throw_errno();
  start_ = static_cast<std::uint8_t*>(start);
  const std::lock_guard lock(mappings().mutex);
  mappings().by_start[start_] = {size_, path};
  mappings().total_size += size_;
}

Mapping::~Mapping() {
  if (!start_) return;
  {
    const std::lock_guard lock(mappings().mutex);
    const auto node = mappings().by_start.extract(start_);
    mappings().total_size -= size_;
    if (node.mapped().shrank) mappings().shrunken.push_back(node.mapped().path);
  }
  ::munmap(start_, size_);
}

void Mapping::release(std::string_view part) const {
  const auto offset = static_cast<std::size_t>(reinterpret_cast<const std::uint8_t*>(part.data()) - start_);
  const std::size_t slack = offset % static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  ::madvise(start_ + offset - slack, part.size() + slack, MADV_DONTNEED);
}

bool mappings_are_scarce() {
  // A quarter of Linux's usual vm.max_map_count.
  constexpr std::size_t most_kept = 16'000;
  // The rest is for the heap, and for the largest file while it is read.
  static const std::uint64_t largest_total = std::min<std::uint64_t>(address_space_limit(), SIZE_MAX) / 16;
  const std::lock_guard lock(mappings().mutex);
  return mappings().by_start.size() > most_kept || mappings().total_size > largest_total;
}

std::vector<std::string> take_shrunken_files() {
  const std::lock_guard lock(mappings().mutex);
  std::vector<std::string> files = std::exchange(mappings().shrunken, {});
  for (auto& [start, file] : mappings().by_start)
    if (std::exchange(file.shrank, false)) files.push_back(file.path);
  return files;
}

}  // namespace depscan::os
