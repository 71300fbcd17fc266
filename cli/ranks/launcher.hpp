#pragma once

#include <string_view>

/// What the program that started this process says about its ranks. MPI is touched only if there are several.
namespace texfft::cli {

struct Launcher {
  int ranks = 1;
  std::string_view variable;  ///< of the environment, which gave that number
};

/// Refuses a rank whose launcher does not say how many there are.
Launcher find_launcher();

inline bool is_one_of_several_ranks() { return find_launcher().ranks > 1; }

/// For work that every rank would repeat, on the same device and into the same file. `work` is "a benchmark".
void require_one_rank(std::string_view work);

}  // namespace texfft::cli
