#pragma once

#include <texfft/cli/flags.hpp>

/// Each command is a function of its flags.
namespace texfft::cli {

void run_fft(const FftFlags& flags);
void run_convolve(const ConvolveFlags& flags);
void run_plan(const PlanFlags& flags);
void run_info();
/// Replaces this process by the program, with the stand-in for cuFFT preloaded.
[[noreturn]] void run_program(const RunFlags& flags);

}  // namespace texfft::cli
