#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include <texfft/core/integers.hpp>
#include <texfft/core/kernel.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/device/shapes.cuh>
#include <texfft/perf/record/row.hpp>

namespace texfft::detail {

/// Every `.cuh` file of perf/. The build generates the definition.
std::span<const Header> perf_headers();

}  // namespace texfft::detail

namespace texfft::perf {

using SharedKernel = std::shared_ptr<const detail::Kernel>;

/// The source of `perf::<instantiation>`, a kernel of perf/device/`header`.
inline detail::KernelSource kernel_source(const std::string& header, const std::string& instantiation) {
  const auto headers = detail::perf_headers();
  return {{"texfft/perf/device/" + header}, "perf::" + instantiation, {headers.begin(), headers.end()}};
}

inline SharedKernel load_kernel(const std::string& header, const std::string& instantiation, int gpu) {
  return detail::Kernel::load(kernel_source(header, instantiation), gpu);
}

/// Raises the registers and local bytes of `costs` to the kernel's.
inline void count_kernel(Costs& costs, const detail::Kernel& kernel) {
  costs.registers = std::max(costs.registers, kernel.resources().registers);
  costs.local_bytes = std::max(costs.local_bytes, kernel.resources().local_bytes);
}

/// One thread for each of `count` items.
inline detail::Grid grid_for(Index count) { return {detail::ceil_div(count, kThreads), kThreads}; }

}  // namespace texfft::perf
