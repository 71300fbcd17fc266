#pragma once

#include <initializer_list>

#include <texfft/cli/flags.hpp>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

/// Each command is a function of its flags.
namespace texfft::cli {

void run_fft(const FftFlags& flags);
void run_convolve(const ConvolveFlags& flags);
void run_plan(const PlanFlags& flags);
void run_info();
/// Replaces this process by the program, with the stand-in for cuFFT preloaded.
[[noreturn]] void run_program(const RunFlags& flags);

/// Adds subcommands to the program, each with a callback that runs it.
using AddCommands = void (*)(CLI::App& program);

/// Runs the command that the arguments name, among the built-in ones and `more`, and returns the exit status. An
/// exception is printed as "texfft: <what>" and gives status 1.
int run_command_line(int argc, char** argv, std::initializer_list<AddCommands> more);

}  // namespace texfft::cli
