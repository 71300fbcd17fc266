// Stands in for bench.cpp where there is no MPI.

#include <texfft/cli/messages.hpp>
#include <texfft/cli/ranks/bench.hpp>

namespace texfft::cli {

void run_ranks_bench(const RankFlags& /*flags*/, const std::vector<std::string>& /*command*/) {
  refuse("this benchmark runs on MPI ranks, but texfft was built without MPI");
}

}  // namespace texfft::cli
