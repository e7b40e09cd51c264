#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

namespace depscan {

// A loop or a WorkAhead. The mutex of the helpers guards it.
struct SharedWork {
  const SharedWork* part_of = nullptr;
  bool is_awaited = false;                   // a loop, which comes before work that may never be needed
  std::vector<std::function<void()>> tasks;  // they do not throw
  std::size_t running = 0;
  bool is_closed = false;

  bool lies_within(const SharedWork* outer) const {
    return part_of == outer || (part_of && part_of->lies_within(outer));
  }
};

namespace {

void (*set_up_thread)(std::thread&) = nullptr;
thread_local Helpers* current_helpers = nullptr;
thread_local const SharedWork* current_work = nullptr;

unsigned thread_count(unsigned jobs) {
  static const unsigned processors = std::thread::hardware_concurrency();
  return std::max(1U, jobs == 0 ? processors : jobs);
}

void run_as_part_of(const SharedWork& work, const std::function<void()>& task) {
  const SharedWork* outer = std::exchange(current_work, &work);
  task();
  current_work = outer;
}

}  // namespace

class Helpers {
 public:
  explicit Helpers(std::size_t count) : count_(count) {}
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  ~Helpers() {
    std::unique_lock lock(mutex_);
    ends_ = true;
    lock.unlock();
    offered_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  std::size_t count() const { return count_; }
  bool has_idle() const { return in_loops_ < count_; }

  void offer(SharedWork& work, std::function<void()> task, std::size_t copies) {
    std::unique_lock lock(mutex_);
    if (work.is_closed) return;
    if (std::ranges::find(open_, &work) == open_.end()) open_.push_back(&work);
    work.tasks.insert(work.tasks.end(), copies - 1, task);
    work.tasks.push_back(std::move(task));
    while (threads_.size() < count_ && threads_.size() - busy_ < work.tasks.size() && start_one()) {
    }
    lock.unlock();
    copies == 1 ? offered_.notify_one() : offered_.notify_all();
    if (work.is_awaited) awaited_.notify_all();
  }

  // Drops the tasks that have not begun, and waits for the others. Meanwhile it helps with their own loops,
  // but with nothing else, which might want a lock that this thread holds.
  void close(SharedWork& work) {
    std::unique_lock lock(mutex_);
    work.is_closed = true;
    std::erase(open_, &work);
    while (work.running > 0) {
      if (SharedWork* inner =
              newest([&](const SharedWork& each) { return each.is_awaited && each.lies_within(&work); })) {
        run_one(*inner, lock);
      } else {
        awaited_.wait(lock);
      }
    }
  }

 private:
  bool start_one() {
    try {
      threads_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      return false;  // the threads that did start share the work
    }
    if (set_up_thread) set_up_thread(threads_.back());
    return true;
  }

  SharedWork* newest(const auto& suits) const {
    const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const SharedWork* each) {
      return !each->tasks.empty() && suits(*each);
    });
    return found == open_.rend() ? nullptr : *found;
  }

  void run_one(SharedWork& work, std::unique_lock<std::mutex>& lock) {
    std::function<void()> task = std::move(work.tasks.back());
    work.tasks.pop_back();
    ++work.running;
    lock.unlock();
    run_as_part_of(work, std::exchange(task, nullptr));
    lock.lock();
    if (--work.running == 0 && work.is_closed) awaited_.notify_all();
  }

  void serve() {
    current_helpers = this;
    for (std::unique_lock lock(mutex_); !ends_;) {
      SharedWork* work = newest([](const SharedWork& each) { return each.is_awaited; });
      if (!work) work = newest([](const SharedWork& /*each*/) { return true; });
      if (!work) {
        offered_.wait(lock);
        continue;
      }
      const std::size_t loops = work->is_awaited ? 1 : 0;
      ++busy_;
      in_loops_ += loops;
      run_one(*work, lock);
      in_loops_ -= loops;
      --busy_;
    }
  }

  std::size_t count_;
  std::size_t busy_ = 0;
  std::atomic<std::size_t> in_loops_ = 0;
  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable awaited_;
  std::vector<SharedWork*> open_;
  std::vector<std::thread> threads_;
  bool ends_ = false;
};

void on_new_thread(void (*set_up)(std::thread&)) {
  set_up_thread = set_up;
}

Team::Team(unsigned jobs)
    : own_(current_helpers ? nullptr : std::make_unique<Helpers>(thread_count(jobs) - 1)) {
  if (own_) current_helpers = own_.get();
}

Team::~Team() {
  if (own_) current_helpers = nullptr;
}

bool has_idle_threads(unsigned jobs) {
  return thread_count(jobs) > 1 && (!current_helpers || current_helpers->has_idle());
}

void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
  if (count < 2 || thread_count(jobs) == 1) {
    for (std::size_t index = 0; index < count; ++index) work(index);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::size_t failed_index = count;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(failure_mutex);
        if (index < failed_index) failure = std::current_exception();
        failed_index = std::min(failed_index, index);
      }
    }
  };
  const std::function<void()> task = std::cref(drain);

  const Team team(jobs);
  SharedWork loop{.part_of = current_work, .is_awaited = true};
  try {
    if (const std::size_t wanted = std::min(count - 1, current_helpers->count()); wanted > 0)
      current_helpers->offer(loop, task, wanted);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): this thread does what no other takes
  }
  run_as_part_of(loop, task);
  current_helpers->close(loop);
  if (failure) std::rethrow_exception(failure);
}

WorkAhead::WorkAhead(unsigned jobs)
    : helpers_(current_helpers),
      work_(helpers_ && has_idle_threads(jobs) ? std::make_unique<SharedWork>() : nullptr) {}

WorkAhead::~WorkAhead() {
  if (work_) helpers_->close(*work_);
}

void WorkAhead::add(std::function<void()> task) const {
  const auto without_errors = [task = std::move(task)] {
    try {
      task();
    } catch (const std::exception&) {
      return;
    }
  };
  if (work_) helpers_->offer(*work_, without_errors, 1);
}

}  // namespace depscan
