#pragma once

#include <optional>
#include <vector>

#include <texfft/multigpu/work.hpp>

/// One transform, shared out. Its points are a matrix of (height, width, inner), of which a sharer holds a slab of rows
/// or a slab of columns. An all-to-all exchange turns one into the other.
///
/// - With several axes, the matrix is the spectrum. Rows are transformed along every axis but the first, and columns
///   along the first.
/// - One long axis is folded into a matrix, by the four-step algorithm: transform the columns, multiply by twiddles and
///   transpose, and transform the columns again.
namespace texfft::detail::multi {

/// Who starts the sharers' work, which decides how small a chunk is worth its start.
enum class Driver { one_thread, ranks };

inline constexpr int kMostChunks = 64;

/// Plain data.
struct Slabs {
  Problem problem;  ///< as `as_rows` gives it
  Spectrum order = Spectrum::natural;
  Cut signal;
  Cut spectrum;
  Index height = 0;
  Index width = 0;
  Index unit = 0;  ///< the bytes at one row and column
  std::vector<double> weights;
  /// The pieces of each stage that an exchange follows. One travels while the next is transformed.
  int chunks = 1;

  [[nodiscard]] bool is_long() const { return problem.shape.size() == 1; }
  [[nodiscard]] Index bytes() const { return height * width * unit; }
  [[nodiscard]] Cuts cuts() const {
    return problem.kind == Kind::complex_to_real ? Cuts{spectrum, signal, problem.kind}
                                                 : Cuts{signal, spectrum, problem.kind};
  }

  [[nodiscard]] int scratch_slabs() const { return is_long() ? 3 : 2; }
  /// Of each of a sharer's scratch slabs.
  [[nodiscard]] Index slab_bytes(std::size_t sharer) const;
};

/// None for one sharer, a batch, or a padded or cut array; with several axes, for a halved first one; and with one, for
/// a real transform or a length that is short or does not fold. `chunks` of 0 chooses by the size.
std::optional<Slabs> slabs_of(const Problem& problem, const std::vector<double>& weights, Spectrum order,
                              Driver driver = Driver::ranks, int chunks = 0);

/// No stage writes the input, unless the output is the input.
Stages stages_of(const Slabs& slabs, std::size_t sharer, Direction direction);

}  // namespace texfft::detail::multi
