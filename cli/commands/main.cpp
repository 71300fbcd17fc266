#include <texfft/cli/commands/bench.hpp>
#include <texfft/cli/commands/commands.hpp>

int main(int argc, char** argv) { return texfft::cli::run_command_line(argc, argv, {texfft::cli::add_bench_commands}); }
