#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <vector>

namespace depscan {

namespace {
thread_local bool sharing_work = false;
ThreadSetup thread_setup;

unsigned thread_count(unsigned jobs) {
  static const unsigned processors = std::thread::hardware_concurrency();
  return jobs == 0 ? processors : jobs;
}

}  // namespace

void set_up_threads(ThreadSetup setup) {
  thread_setup = setup;
}

bool has_idle_threads(unsigned jobs) {
  return !sharing_work && thread_count(jobs) > 1;
}

void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
  if (count < 2 || !has_idle_threads(jobs)) {
    for (std::size_t index = 0; index < count; ++index) work(index);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  const auto drain = [&] {
    sharing_work = true;
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      const std::lock_guard lock(failure_mutex);
      if (!failure) failure = std::current_exception();
    }
    sharing_work = false;
  };

  std::vector<std::thread> helpers;
  for (std::size_t running = 1; running < std::min<std::size_t>(thread_count(jobs), count); ++running) {
    try {
      helpers.emplace_back([&] {
        if (thread_setup.by_itself) thread_setup.by_itself();
        drain();
      });
    } catch (const std::system_error&) {
      break;  // the threads that did start share the work
    }
    if (thread_setup.by_creator) thread_setup.by_creator(helpers.back());
  }
  drain();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace depscan
