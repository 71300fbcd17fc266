#include <texfft/cli/commands/commands.hpp>

/// The command without its benchmarks, which need the real cuFFT.
int main(int argc, char** argv) { return texfft::cli::run_command_line(argc, argv, {}); }
