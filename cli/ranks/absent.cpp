// Stands in for the commands on ranks where there is no MPI.

#include <texfft/cli/messages.hpp>
#include <texfft/cli/ranks/bench.hpp>
#include <texfft/cli/ranks/ranks.hpp>

namespace texfft::cli {
namespace {

[[noreturn]] void refuse_ranks() { refuse("this is one of several MPI ranks, but texfft was built without MPI"); }

}  // namespace

void transform_on_ranks(const FftFlags& /*flags*/, const std::function<Problem(const InputFile&)>& /*problem_for*/) {
  refuse_ranks();
}

void convolve_on_ranks(const ConvolveFlags& /*flags*/,
                       const std::function<Convolution(const InputFile&, const InputFile&)>& /*convolution_for*/) {
  refuse_ranks();
}

void run_ranks_bench(const RankFlags& /*flags*/, const std::vector<std::string>& /*command*/) {
  refuse("this benchmark runs on MPI ranks, but texfft was built without MPI");
}

}  // namespace texfft::cli
