#pragma once

#include <initializer_list>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace texfft::cli {

/// Adds subcommands to the program, each with a callback that runs it.
using AddCommands = void (*)(CLI::App& program);

/// Runs the command that the arguments name, among the built-in ones and `more`, and returns the exit status. An
/// exception is printed as "texfft: <what>" and gives status 1.
int run_command_line(int argc, char** argv, std::initializer_list<AddCommands> more);

}  // namespace texfft::cli
