#pragma once

// The two kernels of the library. `Twiddles` is the source's reader, and a leg is a list of passes (see pass.cuh).

#include <texfft/fft/device/buffered.cuh>
#include <texfft/fft/device/coalesce.cuh>
#include <texfft/fft/device/half_spectrum.cuh>
#include <texfft/fft/device/handover.cuh>
#include <texfft/fft/device/on_chip.cuh>
#include <texfft/fft/device/pace.cuh>
#include <texfft/fft/device/policies.cuh>
#include <texfft/fft/device/real.cuh>
#include <texfft/lut/device/twiddles.cuh>

namespace texfft::detail {

/// Shared memory holds a header, the twiddle source's table if it has one there, and the exchange.
template <class Twiddles, class ArgumentsType>
TEXFFT_DEVICE Block<ArgumentsType, Twiddles> enter(const ArgumentsType& arguments) {
  char* table = shared_memory() + kHeaderBytes;
  return {arguments, Twiddles(arguments.table, table, arguments.roots), Exchange{table + Twiddles::kSharedBytes}};
}

/// Each block runs one tile of one leg.
template <class ArgumentsType, class Twiddles, int Threads, int Residents, class Leg>
TEXFFT_KERNEL(Threads, Residents)
direct(const ArgumentsType arguments) {
  follow_previous_launch();
  auto block = enter<Twiddles>(arguments);
  Leg::run(block, {0, arguments.units, block_index()});
}

/// Runs the leg with that number, and returns what it does.
template <class First, class... Rest>
TEXFFT_DEVICE bool run_leg(int number, auto& block, Share share) {
  if constexpr (sizeof...(Rest) > 0) {
    if (number > 0) return run_leg<Rest...>(number - 1, block, share);
  }
  return First::run(block, share);
}

/// Runs several legs in one launch, each so closely behind the one before that it finds its input in L2. A block draws
/// a ticket, which names its leg and its tile: see fft/device/pace.cuh.
template <class ArgumentsType, class Twiddles, int Threads, int Residents, class Pace, class... Legs>
TEXFFT_KERNEL(Threads, Residents)
trailing(const ArgumentsType arguments) {
  const Assignment assignment = Pace::start(arguments);
  if (!assignment.exists) return;
  auto block = enter<Twiddles>(arguments);
  const bool ran = run_leg<Legs...>(assignment.leg, block, assignment.share);
  // Nobody waits for the last leg's stores, and in a ring it has reported its loads.
  if (assignment.leg + 1 < int{sizeof...(Legs)} || !ran) Pace::finish(arguments);
}

}  // namespace texfft::detail
