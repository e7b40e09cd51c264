#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <thread>

namespace depscan {

// What its creator does with each helper thread. To be called before any starts.
void on_new_thread(void (*set_up)(std::thread&));

class Helpers;
struct SharedWork;

// While it lives, its thread shares work with the same helpers, `jobs` threads in all (0: one for each
// processor). Each starts when it is first wanted. Within another team, it is that one.
class Team {
 public:
  explicit Team(unsigned jobs);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

 private:
  std::unique_ptr<Helpers> own_;
};

// Whether any helper is in no loop of parallel_for.
bool has_idle_threads(unsigned jobs);

// Calls `work` for each index below `count`, on this thread and on any of its team that are or become idle.
// With `jobs` of 1, only on this one. The exception of the lowest index is thrown again here.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

// Tasks that only fill caches, for helpers with nothing else to do; the latest is taken first. A task may
// never run, and what it throws is dropped: whoever needs its result computes it, and meets the same error.
class WorkAhead {
 public:
  explicit WorkAhead(unsigned jobs);
  WorkAhead(const WorkAhead&) = delete;
  WorkAhead& operator=(const WorkAhead&) = delete;
  // Waits for the tasks that have begun.
  ~WorkAhead();

  // False if no thread was idle when it was made. It then drops every task.
  bool is_wanted() const { return work_ != nullptr; }
  // A task may add more.
  void add(std::function<void()> task) const;

 private:
  Helpers* helpers_;
  std::unique_ptr<SharedWork> work_;
};

}  // namespace depscan
