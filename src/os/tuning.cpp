#include "os/tuning.hpp"

#include <cstdlib>

#if defined(__GLIBC__)
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

// A sanitizer has its own heap.
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define DEPSCAN_SANITIZED
#endif
#endif

namespace depscan::os {

#if defined(__GLIBC__) && !defined(DEPSCAN_SANITIZED)

void tune_heap() {
  const auto is_limited = [](auto resource) {
    rlimit limit{};
    return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  };
  // Each thread's arena would reserve 64 MiB of a limited address space.
  if (is_limited(RLIMIT_AS)) ::mallopt(M_ARENA_MAX, 1);
  if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) return;

  // The heap grows in one step, and in huge pages where the system has them.
  constexpr int step = 64 << 20;
  constexpr int later_step = 4 << 20;
  constexpr int largest_from_heap = 32 << 20;  // so that one archive member reuses the pages of the last
  constexpr std::size_t page = 4096;
  ::mallopt(M_TOP_PAD, step);
  ::mallopt(M_TRIM_THRESHOLD, 2 * step);
  ::mallopt(M_MMAP_THRESHOLD, largest_from_heap);
  char* const start = static_cast<char*>(::sbrk(0));
  void* volatile block = std::malloc(later_step / 2);
  std::free(block);
  ::mallopt(M_TOP_PAD, later_step);  // or each thread would claim as much
  if (char* const end = static_cast<char*>(::sbrk(0)); end > start)
    ::madvise(start, static_cast<std::size_t>(end - start) / page * page, MADV_HUGEPAGE);
}

void move_to_another_processor(std::thread& thread) {
  // Some seccomp filters, such as systemd's ~@resources, kill a process that sets an affinity.
  if (::prctl(PR_GET_SECCOMP) != 0) return;
  cpu_set_t allowed{};
  const int own = ::sched_getcpu();
  if (own < 0 || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(own, &others);
  ::pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  // It has moved, and is free again to go where the scheduler wants it.
  ::pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

#else

void tune_heap() {}
void move_to_another_processor(std::thread& /*thread*/) {}

#endif

}  // namespace depscan::os
