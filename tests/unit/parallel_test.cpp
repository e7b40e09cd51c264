#include "base/parallel.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <stdexcept>
#include <vector>

namespace depscan {
namespace {

TEST(Parallel, EachIndexOfNestedLoopsComesOnce) {
  constexpr std::size_t side = 60;
  std::vector<std::atomic<int>> calls(side * side);
  parallel_for(side, 4, [&](std::size_t row) {
    parallel_for(side, 4, [&](std::size_t column) { ++calls[row * side + column]; });
  });
  for (const std::atomic<int>& count : calls) ASSERT_EQ(count, 1);
}

// Whichever thread has the inner loop, it ends only if the other one comes to help.
TEST(Parallel, AThreadThatHasFinishedHelpsWithAnInnerLoop) {
  for (std::size_t slow = 0; slow < 2; ++slow) {
    std::latch outer(2);
    std::latch inner(2);
    parallel_for(2, 2, [&](std::size_t index) {
      outer.arrive_and_wait();
      if (index == slow) parallel_for(2, 2, [&](std::size_t /*index*/) { inner.arrive_and_wait(); });
    });
    EXPECT_TRUE(inner.try_wait());
  }
}

TEST(Parallel, TheFailureOfTheLowestIndexIsThrown) {
  std::latch higher_has_begun(1);
  try {
    parallel_for(2, 2, [&](std::size_t index) {
      index == 0 ? higher_has_begun.wait() : higher_has_begun.count_down();
      throw std::runtime_error(std::to_string(index));
    });
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "0");
  }
}

TEST(Parallel, WorkAheadOutlivesItsTasksAndTheirErrors) {
  const Team team(2);
  std::latch begun(1);
  std::atomic<bool> has_ended = false;
  {
    const WorkAhead ahead(2);
    ahead.add([&] {
      ahead.add([&] {
        begun.count_down();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        has_ended = true;
      });
      throw std::runtime_error("met again by whoever needs it");
    });
    begun.wait();
  }
  EXPECT_TRUE(has_ended);
}

TEST(Parallel, NothingIsDoneAheadOnOneThreadOrWithoutATeam) {
  EXPECT_FALSE(WorkAhead(2).is_wanted());
  const Team team(2);
  EXPECT_FALSE(WorkAhead(1).is_wanted());
  EXPECT_TRUE(WorkAhead(2).is_wanted());
}

}  // namespace
}  // namespace depscan
