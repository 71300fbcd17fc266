#pragma once

// What the library's contenders share with those of the tuner.

#include <texfft/fft/gpu_engine.hpp>
#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

/// It reads the engine's table on the current GPU, to find its error.
Costs costs_of(const detail::GpuEngine& engine, const Options& options);

/// The library's own schedule, with its one transform repeated. Throws Unsupported if it has more than one pass.
detail::Schedule plan_on_chip(const detail::Steps& steps, const detail::Target& target);

}  // namespace texfft::perf
