#pragma once

#include <texfft/fft/problem.hpp>
#include <texfft/multigpu/copies.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>

/// The input of the ranks' study, and a check of its output that needs no rank to hold the whole.
namespace texfft::perf {

/// A share of an endless row of complex64 noise, on a device.
detail::multi::Store noise_share(const Share& share, Device device);

/// Collective. `spectrum` is this rank's share, on `device`, of the forward transform of that noise.
///
/// It sums a few points of the inverse transform directly, in double precision, and compares them with the noise. Every
/// bin of every rank enters each sum, so the differences estimate the relative L2 error of the whole spectrum.
double probe_error(const detail::multi::Ranks& ranks, const Problem& problem, const Share& share, const void* spectrum,
                   Device device);

}  // namespace texfft::perf
