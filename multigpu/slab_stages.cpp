// The stages of a transform by slabs. Each line is one pass or exchange, with the slab that it writes:
//
//     several axes, rows first    several axes, columns first    one long axis
//                                 (to columns    first)          (to columns    first)
//     rows           first        columns        first           columns        first
//     to columns     second       to rows        second          transpose      second
//     columns        first        rows           output          to columns     third
//     (to rows       output)                                     columns        first
//                                                                (to rows       output)
//
// A transposed spectrum leaves out the bracketed line at its end. All that comes before an exchange runs a chunk at a
// time. Another sharer writes into a slab only once in a call, and only where no stage since the last full wait has
// been, so a sender never has to ask.

#include <algorithm>
#include <functional>

#include <texfft/core/integers.hpp>
#include <texfft/multigpu/slabs.hpp>

namespace texfft::detail::multi {
namespace {

/// Long chunks end at multiples of this many positions, which keeps a matrix of single points on whole cache lines.
constexpr Index kChunkMultiple = 16;

/// What a sharer holds of a matrix: (row, column) is at `origin.offset + row * origin.pitch + column * unit`.
struct Holding {
  Range range;  ///< of columns or, in a slab of rows, of positions in C order, which may start and end within a row
  Spot origin;
};

struct Rectangle {
  Range rows;
  Range columns;
};

/// Where some positions of a matrix cross some columns: in part of a row, in whole rows, and in part of a row.
std::vector<Rectangle> crossings(Range positions, Index width, Range columns) {
  std::vector<Rectangle> found;
  for (Index at = positions.begin; at < positions.end;) {
    const Index row = at / width;
    const Index last = at % width == 0 ? std::max(row, positions.end / width - 1) : row;
    const Index end = std::min(positions.end, (last + 1) * width);
    const Range common = {std::max(at % width, columns.begin), std::min(end - last * width, columns.end)};
    if (common.size() > 0) found.push_back({{row, last + 1}, common});
    at = end;
  }
  return found;
}

/// A matrix, and each sharer's rows and columns of it.
struct Matrix {
  Index height;
  Index width;
  std::vector<Range> rows;
  std::vector<Range> columns;
};

class Builder {
 public:
  Builder(const Slabs& slabs, std::size_t self) : slabs_(slabs), self_(self), unit_(slabs.unit) {}

  Stages build(Direction direction) && {
    const bool natural = slabs_.order == Spectrum::natural;
    const bool forward = direction == Direction::forward;
    const Matrix matrix = matrix_of(slabs_.height, slabs_.width);
    if (slabs_.is_long()) {
      const Matrix flipped = matrix_of(slabs_.width, slabs_.height);
      forward || natural ? long_axis(matrix, flipped, true, natural) : long_axis(flipped, matrix, false, true);
    } else if (forward || (natural && slabs_.problem.kind == Kind::complex)) {
      rows_first(matrix, natural);
    } else {
      columns_first(matrix, natural);
    }
    return std::move(stages_);
  }

 private:
  enum class Toward { columns, rows };
  /// Given the holder of the rows and the holder of the columns.
  using Holdings = std::function<Holding(std::size_t, std::size_t)>;

  [[nodiscard]] Matrix matrix_of(Index height, Index width) const {
    return {height, width, split(height, slabs_.weights), split(width, slabs_.weights)};
  }

  /// It may be empty.
  [[nodiscard]] Range chunk_of(Range range, int chunk) const {
    Index size = ceil_div(range.size(), slabs_.chunks);
    if (size > 4 * kChunkMultiple) size = round_up(size, kChunkMultiple);
    return {std::min(range.begin + chunk * size, range.end), std::min(range.begin + (chunk + 1) * size, range.end)};
  }

  /// Dense rows, or only one chunk of them. A long axis's shares of the call's arrays need not be whole rows.
  [[nodiscard]] Holdings rows_in(Slab slab, const Matrix& matrix, std::optional<int> chunk = {}) const {
    std::vector<Range> shares = split(matrix.height * matrix.width, slabs_.weights);
    for (std::size_t i = 0; i < shares.size() && !slabs_.is_long(); ++i) {
      shares[i] = {matrix.rows[i].begin * matrix.width, matrix.rows[i].end * matrix.width};
    }
    return [=, this, &matrix](std::size_t r, std::size_t /*c*/) {
      const Spot origin = {slab, -shares[r].begin * unit_, matrix.width * unit_};
      if (!chunk) return Holding{shares[r], origin};
      const Range rows = chunk_of(matrix.rows[r], *chunk);
      return Holding{{rows.begin * matrix.width, rows.end * matrix.width}, origin};
    };
  }

  /// A chunk of rows as `Transpose` stores it, with a dense block for each holder of columns.
  [[nodiscard]] Holdings blocks_in(Slab slab, const Matrix& matrix, int chunk) const {
    return [=, this, &matrix](std::size_t r, std::size_t c) {
      const Range rows = chunk_of(matrix.rows[r], chunk);
      const Range columns = matrix.columns[c];
      const Index block = (rows.begin - matrix.rows[r].begin) * matrix.width + columns.begin * rows.size();
      return Holding{{rows.begin * matrix.width, rows.end * matrix.width},
                     {slab, (block - rows.begin * columns.size() - columns.begin) * unit_, columns.size() * unit_}};
    };
  }

  /// All of a sharer's columns, dense.
  [[nodiscard]] Holdings columns_in(Slab slab, const Matrix& matrix) const {
    return [=, this, &matrix](std::size_t /*r*/, std::size_t c) {
      const Range columns = matrix.columns[c];
      return Holding{columns, {slab, -columns.begin * unit_, columns.size() * unit_}};
    };
  }

  /// One chunk of a slab in which each chunk of columns is dense by itself, so that no block of it has gaps.
  [[nodiscard]] Holdings packed_in(Slab slab, const Matrix& matrix, int chunk) const {
    return [=, this, &matrix](std::size_t /*r*/, std::size_t c) {
      const Range columns = chunk_of(matrix.columns[c], chunk);
      const Index before = (columns.begin - matrix.columns[c].begin) * matrix.height;
      return Holding{columns, {slab, (before - columns.begin) * unit_, columns.size() * unit_}};
    };
  }

  [[nodiscard]] Spot spot_of(const Holding& holding, Index row, Index column) const {
    const Spot& origin = holding.origin;
    return {origin.slab, origin.offset + row * origin.pitch + column * unit_, origin.pitch};
  }

  /// Each sharer sends to the next one first and to itself last, so no two start on the same receiver.
  void start(Toward toward, const Matrix& matrix, const Holdings& rows, const Holdings& columns) {
    const auto add = [&](std::vector<Transfer>& transfers, std::size_t from, std::size_t to) {
      const auto [r, c] = toward == Toward::columns ? std::pair(from, to) : std::pair(to, from);
      const Holding by_rows = rows(r, c);
      const Holding by_columns = columns(r, c);
      for (const Rectangle& common : crossings(by_rows.range, matrix.width, by_columns.range)) {
        Spot source = spot_of(by_rows, common.rows.begin, common.columns.begin);
        Spot target = spot_of(by_columns, common.rows.begin, common.columns.begin);
        if (toward == Toward::rows) std::swap(source, target);
        transfers.push_back({from, to, source, target, common.columns.size() * unit_, common.rows.size()});
      }
    };
    Start stage = {starts_++};
    const std::size_t sharers = slabs_.weights.size();
    for (std::size_t step = 1; step <= sharers; ++step) {
      add(stage.sends, self_, (self_ + step) % sharers);
      if (step < sharers) add(stage.receives, (self_ + sharers - step) % sharers, self_);
    }
    stages_.emplace_back(std::move(stage));
  }

  void wait(std::size_t starts) { stages_.emplace_back(Wait{starts}); }

  /// Every axis but the first.
  void transform_rows(const Matrix& matrix, Range rows, Slab from, Slab to) {
    Problem problem = slabs_.problem;
    const auto place = std::ranges::find(problem.axes, 0) - problem.axes.begin();
    problem.axes.erase(problem.axes.begin() + place);
    problem.lengths.erase(problem.lengths.begin() + place);
    problem.shape[0] = rows.size();
    problem.placement = Placement::out_of_place;
    const auto spot = [&](Slab slab) {
      const Index row =
          slab == Slab::input || slab == Slab::output ? slabs_.signal.inner_bytes() : matrix.width * unit_;
      return Spot{slab, (rows.begin - matrix.rows[self_].begin) * row};
    };
    stages_.emplace_back(Compute{Pass::rows, problem, spot(from), spot(to), rows.size() * matrix.width * unit_});
  }

  /// The columns of `to`, which are dense. The plan's strides pick them out of `from`, so its store packs them.
  void transform_columns(const Matrix& matrix, const Holdings& from, const Holdings& to) {
    const Range columns = to(self_, self_).range;
    const Spot source = spot_of(from(self_, self_), 0, columns.begin);
    const Spot target = spot_of(to(self_, self_), 0, columns.begin);
    const auto point = static_cast<Index>(slabs_.spectrum.type.bytes());
    const Problem problem = {.shape = {matrix.height, columns.size() * unit_ / point},
                             .precision = slabs_.problem.precision,
                             .axes = {0},
                             .norm = slabs_.problem.norm,
                             .placement = source.slab == target.slab ? Placement::in_place : Placement::out_of_place,
                             .input_strides = {0, source.pitch / point, 1}};
    stages_.emplace_back(Compute{Pass::columns, problem, source, target, matrix.height * columns.size() * unit_});
  }

  /// Transforms each chunk of the input's columns into the first slab, and then calls `then`. With `gather` the input
  /// is a slab of rows, and each chunk is transformed as soon as it has arrived.
  void open_with_columns(const Matrix& matrix, bool gather, const std::function<void(int)>& then) {
    for (int chunk = 0; chunk < slabs_.chunks && gather; ++chunk) {
      start(Toward::columns, matrix, rows_in(Slab::input, matrix), packed_in(Slab::first, matrix, chunk));
    }
    for (int chunk = 0; chunk < slabs_.chunks; ++chunk) {
      const Holdings packed = packed_in(Slab::first, matrix, chunk);
      if (gather) wait(chunk + 1);
      transform_columns(matrix, gather ? packed : columns_in(Slab::input, matrix), packed);
      then(chunk);
    }
    wait(starts_);
  }

  /// With `scatter` the output is a slab of rows.
  void close_with_columns(const Matrix& matrix, Slab from, bool scatter) {
    if (!scatter) return transform_columns(matrix, columns_in(from, matrix), columns_in(Slab::output, matrix));
    for (int chunk = 0; chunk < slabs_.chunks; ++chunk) {
      const Holdings packed = packed_in(Slab::first, matrix, chunk);
      transform_columns(matrix, columns_in(from, matrix), packed);
      start(Toward::rows, matrix, rows_in(Slab::output, matrix), packed);
    }
    wait(starts_);
  }

  void rows_first(const Matrix& matrix, bool scatter) {
    for (int chunk = 0; chunk < slabs_.chunks; ++chunk) {
      transform_rows(matrix, chunk_of(matrix.rows[self_], chunk), Slab::input, Slab::first);
      start(Toward::columns, matrix, rows_in(Slab::first, matrix, chunk), columns_in(Slab::second, matrix));
    }
    wait(starts_);
    close_with_columns(matrix, Slab::second, scatter);
  }

  void columns_first(const Matrix& matrix, bool gather) {
    open_with_columns(matrix, gather, [&](int chunk) {
      start(Toward::rows, matrix, rows_in(Slab::second, matrix), packed_in(Slab::first, matrix, chunk));
    });
    transform_rows(matrix, matrix.rows[self_], Slab::second, Slab::output);
  }

  void long_axis(const Matrix& matrix, const Matrix& flipped, bool gather, bool scatter) {
    open_with_columns(matrix, gather, [&](int chunk) {
      const Range columns = chunk_of(matrix.columns[self_], chunk);
      const Index offset = (columns.begin - matrix.columns[self_].begin) * matrix.height * unit_;
      const Transpose work = {slabs_.problem.precision, matrix.height, matrix.width, columns, flipped.columns};
      stages_.emplace_back(Compute{Pass::transpose,
                                   work,
                                   {Slab::first, offset},
                                   {Slab::second, offset},
                                   matrix.height * columns.size() * unit_});
      start(Toward::columns, flipped, blocks_in(Slab::second, flipped, chunk), columns_in(Slab::third, flipped));
    });
    close_with_columns(flipped, Slab::third, scatter);
  }

  const Slabs& slabs_;
  std::size_t self_;
  Index unit_;
  Stages stages_;
  std::size_t starts_ = 0;
};

}  // namespace

Stages stages_of(const Slabs& slabs, std::size_t sharer, Direction direction) {
  return Builder(slabs, sharer).build(direction);
}

}  // namespace texfft::detail::multi
