#pragma once

#include <functional>

#include <texfft/core/device.hpp>
#include <texfft/core/types.hpp>

namespace texfft::test {

/// Calls `check(i)` for each i < count in turn, until the test has failed.
void check_in_turn(Index count, const std::function<void(Index)>& check);

/// The same on all cores, for cases that each compile a kernel. What `check` throws fails the test and ends the loop.
void check_in_parallel(Index count, const std::function<void(Index)>& check);

/// In parallel on a real GPU, and in turn on the CPU and the emulator.
void check_each(Device device, Index count, const std::function<void(Index)>& check);

}  // namespace texfft::test
