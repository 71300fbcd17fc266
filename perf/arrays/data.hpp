#pragma once

#include <cstddef>
#include <vector>

#include <texfft/perf/device/noise.cuh>
#include <texfft/perf/record/case.hpp>

namespace texfft::perf {

Noise input_noise(const Case& subject);
Noise filter_noise(const Case& subject);

/// A dense array in host memory.
using HostArray = std::vector<std::byte>;

/// The start of `noise`, times `scale`.
HostArray host_array(ArraySize size, const Noise& noise, double scale = 1);

/// The array's scalars at `positions`.
std::vector<double> pick(const HostArray& array, Precision precision, const std::vector<Index>& positions);

/// A convolution's filter, times `scale`, in `precision`.
HostArray filter_of(const Case& subject, Precision precision, double scale = 1);

}  // namespace texfft::perf
