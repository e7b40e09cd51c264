#include <gtest/gtest.h>

#include <iostream>

// A test that does not run must not look like one that passed.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const int failed = RUN_ALL_TESTS();
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  const int left_out = tests.skipped_test_count() + tests.disabled_test_count();
  if (left_out > 0) std::cerr << left_out << " skipped or disabled, which counts as a failure\n";
  return left_out > 0 ? 1 : failed;
}
