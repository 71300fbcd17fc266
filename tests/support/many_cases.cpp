#include <texfft/tests/support/many_cases.hpp>

#include <gtest/gtest.h>
#include <sched.h>

#include <atomic>
#include <thread>

#include <texfft/tests/support/device_test.hpp>

namespace texfft::test {

void check_in_turn(Index count, const std::function<void(Index)>& check) {
  for (Index i = 0; i < count && !testing::Test::HasFailure(); ++i) check(i);
}

void check_in_parallel(Index count, const std::function<void(Index)>& check) {
  std::atomic<Index> next = 0;
  const auto work = [&] {
    for (Index i = next++; i < count; i = next++) {
      try {
        check(i);
      } catch (const std::exception& error) {
        ADD_FAILURE() << "case " << i << " threw: " << error.what();
        next = count;
      }
    }
  };
  cpu_set_t cores;
  std::vector<std::jthread> threads(sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1);
  for (std::jthread& thread : threads) thread = std::jthread(work);
}

void check_each(Device device, Index count, const std::function<void(Index)>& check) {
  (device.is_gpu() && !emulated() ? check_in_parallel : check_in_turn)(count, check);
}

}  // namespace texfft::test
