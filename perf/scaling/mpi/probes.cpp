#include <texfft/perf/scaling/mpi/probes.hpp>

#include <algorithm>
#include <array>
#include <numbers>

#include <texfft/core/integers.hpp>
#include <texfft/perf/device/noise.cuh>

namespace texfft::perf {
namespace {

namespace multi = detail::multi;
using Point = Complex<float>;
using Sum = Complex<double>;

constexpr Noise kNoise = {.seed = 1, .bits = 24};
/// A probe's index along each axis, modulo the length. They are primes, so that no two bins of an axis weigh alike.
constexpr Index kProbes[] = {40009, 65537};
/// Weights are made a stretch of this many bins at a time, and the data moves in pieces of this many.
constexpr Index kStretch = 4096;
constexpr Index kPiece = Index{1} << 20;

Sum noise_at(Index point) { return {kNoise(2 * point), kNoise(2 * point + 1)}; }

Sum unit(double radians) { return {std::cos(radians), std::sin(radians)}; }

/// One point of the inverse transform, unscaled. The transforms of a batch are added up, each turned by a radian more
/// than the one before.
class Probe {
 public:
  Probe(const Problem& problem, Index index) : problem_(problem), index_(index) {
    for (Index bin = 0; bin < std::min(kStretch, problem.shape.back()); ++bin) along_.push_back(weight(bin));
  }

  /// The part of the sum from consecutive bins, of which the first is `bin` in the whole batch.
  [[nodiscard]] Sum sum(const Point* values, Index bin, Index count) const {
    const Index length = problem_.shape.back();
    Sum total = {0, 0};
    while (count > 0) {
      const Index stretch = std::min({count, kStretch, length - bin % length});
      Sum part = {0, 0};
      for (Index i = 0; i < stretch; ++i) part = part + Sum{values[i].re, values[i].im} * along_[i];
      total = total + part * weight(bin);
      values += stretch;
      bin += stretch;
      count -= stretch;
    }
    return total;
  }

  [[nodiscard]] Sum expected() const {
    const Index points = detail::product_of(problem_.shape);
    Index place = 0;
    for (const Index length : problem_.shape) place = place * length + index_ % length;
    Sum total = {0, 0};
    for (Index row = 0; row < problem_.batch; ++row) {
      total = total + noise_at(row * points + place) * unit(static_cast<double>(row));
    }
    return total * static_cast<double>(points);
  }

 private:
  [[nodiscard]] Sum weight(Index bin) const {
    double turns = 0;
    for (auto length = problem_.shape.rbegin(); length != problem_.shape.rend(); bin /= *length++) {
      turns += static_cast<double>(bin % *length * index_ % *length) / static_cast<double>(*length);
    }
    return unit(2 * std::numbers::pi * turns) * unit(static_cast<double>(bin));
  }

  const Problem& problem_;
  Index index_;
  std::vector<Sum> along_;
};

void copy_points(Device device, void* target, const void* source, Index count) {
  if (device.is_gpu()) return detail::copy_now(device.ordinal(), target, source, count * sizeof(Point));
  std::copy_n(static_cast<const Point*>(source), count, static_cast<Point*>(target));
}

/// Calls `visit(first, position, count)` for the runs in a piece of a share: where each starts in the piece, and in the
/// whole array.
template <class Visit>
void each_run(const Share& share, multi::Range piece, Visit visit) {
  const Index run = share.count * share.inner;
  for (Index at = piece.begin; at < piece.end;) {
    const Index count = std::min(piece.end - at, run - at % run);
    visit(at - piece.begin, share.start_of_run(at / run) + at % run, count);
    at += count;
  }
}

}  // namespace

multi::Store noise_share(const Share& share, Device device) {
  multi::Store store(multi::memory_on(device), share.elements() * Index{sizeof(Point)});
  std::vector<Point> points(std::min(kPiece, share.elements()));
  for (const multi::Range piece : multi::chunks_of({0, share.elements()}, kPiece)) {
    each_run(share, piece, [&](Index first, Index position, Index count) {
      for (Index i = 0; i < count; ++i) {
        const Sum value = noise_at(position + i);
        points[first + i] = {static_cast<float>(value.re), static_cast<float>(value.im)};
      }
    });
    copy_points(device, store.data() + piece.begin * sizeof(Point), points.data(), piece.size());
  }
  return store;
}

double probe_error(const multi::Ranks& ranks, const Problem& problem, const Share& share, const void* spectrum,
                   Device device) {
  const std::array<Probe, 2> probes = {Probe(problem, kProbes[0]), Probe(problem, kProbes[1])};
  std::array<Sum, 2> sums{};
  ranks.together([&] {
    std::vector<Point> points(std::min(kPiece, share.elements()));
    for (const multi::Range piece : multi::chunks_of({0, share.elements()}, kPiece)) {
      copy_points(device, points.data(), static_cast<const Point*>(spectrum) + piece.begin, piece.size());
      each_run(share, piece, [&](Index first, Index bin, Index count) {
        for (std::size_t i = 0; i < probes.size(); ++i) sums[i] = sums[i] + probes[i].sum(&points[first], bin, count);
      });
    }
  });
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2 * sums.size(), MPI_DOUBLE, MPI_SUM, ranks.communicator());

  double squares = 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Sum difference = sums[i] - probes[i].expected();
    squares += difference.re * difference.re + difference.im * difference.im;
  }
  // By Parseval's theorem, from the noise's mean square of 1/6.
  const auto points = static_cast<double>(detail::product_of(problem.shape));
  const double energy = static_cast<double>(problem.batch) * points * points / 6;
  return std::sqrt(squares / probes.size() / energy);
}

}  // namespace texfft::perf
