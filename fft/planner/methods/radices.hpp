#pragma once

// The radices of a pass: what a butterfly costs, and which radices suit a number of threads.

#include <optional>
#include <vector>

#include <texfft/fft/planner/passes/chain.hpp>

namespace texfft::detail {

/// Of one butterfly, as `run_stages` in fft/device/thread_fft.cuh computes it.
struct Arithmetic {
  int flops = 0;    ///< instructions, of which most are fused multiply-adds
  int fetches = 0;  ///< of twiddles
};

/// With `inner`, earlier runs of the pass give it twiddles, and with `outer`, earlier passes do.
Arithmetic arithmetic_of(int radix, bool inner, bool outer);

/// Whether earlier passes give the pass's lines twiddles.
bool has_outer_twiddles(const Pass& pass);

/// The fewest runs that a length needs.
int fewest_runs(Index length);

/// The ways to factor the length of one pass into radices.
class Factorings {
 public:
  struct Choice {
    const std::vector<int>* radices;
    int instructions;  ///< of one thread, roughly
  };

  Factorings(const Pass& pass, Index point_bytes);

  /// The numbers of threads among which some run's butterflies divide evenly.
  [[nodiscard]] const std::vector<int>& line_threads() const { return line_threads_; }

  /// The cheapest for so many threads to a line, if one has them hold at most `most_held` points, or a single prime's.
  [[nodiscard]] std::optional<Choice> cheapest(int line_threads, int most_held) const;

 private:
  struct Run {
    int radix;
    int butterflies;
    int instructions;
  };
  struct Way {
    std::vector<int> radices;
    std::vector<Run> runs;
  };

  std::vector<Way> ways_;
  std::vector<int> line_threads_;
  int largest_prime_ = 1;
};

}  // namespace texfft::detail
