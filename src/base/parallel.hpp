#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace depscan {

// What is done for each thread that parallel_for starts.
struct ThreadSetup {
  void (*by_creator)(std::thread&) = nullptr;
  void (*by_itself)() = nullptr;
};

// To be called before any starts.
void set_up_threads(ThreadSetup setup);

// Whether parallel_for would use more than this thread.
bool has_idle_threads(unsigned jobs);

// Calls `work` for each index below `count` on up to `jobs` threads (0: one for each processor).
// Inside the work of another call, whose threads keep the processors busy, it starts none.
// The first exception is thrown again on the calling thread.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

}  // namespace depscan
