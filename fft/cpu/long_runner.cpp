#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/loops.hpp>
#include <texfft/fft/cpu/passes.hpp>
#include <texfft/fft/cpu/recipe.hpp>
#include <texfft/fft/cpu/runner.hpp>
#include <texfft/fft/cpu/threads.hpp>

namespace texfft::detail::cpu {
namespace {

/// Up to here each thread takes whole lines, and buffers of its own. All threads share a longer line.
constexpr Index kMaxPrivateLength = power_of_two(18);
/// The indices of a loop over a line that a thread takes at once.
constexpr Index kRange = 1024;

/// Points [begin, end) of `from`, with its zeros, to `to`, which has them all.
template <class Real>
void copy_points(const Line<Real> from, const Line<Real> to, Index begin, Index end) {
  const bool dense = from.stride == 2 && from.imag == 1 && to.stride == 2 && to.imag == 1;
  const Index dense_end = dense ? std::min({end, from.imags, to.imags}) : begin;
  const Real re_factor = from.re_factor * to.re_factor;
  const Real im_factor = from.im_factor * to.im_factor;
  for (Index n = begin; n < dense_end; ++n) {
    to.data[2 * n] = from.data[2 * n] * re_factor;
    to.data[2 * n + 1] = from.data[2 * n + 1] * im_factor;
  }
  Index n = std::max(begin, dense_end);
  if (to.imags == 0) {
    for (; n < std::min(end, from.reals); ++n) to.data[n * to.stride] = from.data[n * from.stride] * re_factor;
  }
  for (; n < std::min(end, from.reals); ++n) to.store(n, from.load(n));
  for (; n < end; ++n) to.store(n, {0, 0});
}

/// `mix_mirrored` on kLanes points from `k`, which is a multiple of kLanes, and on their mirror images.
template <class Real>
void mix_packs(Complex<Real>* x, Index half, Index k, const Roots<Real>& roots, Real sign) {
  Real* mirror = &x[half - k - kLanes<Real> + 1].re;
  Pack<Real> a = load_pack(&x[k].re);
  Pack<Real> b = load_pack(mirror);
  deal<Deal::reverse>(b.re, b.im);
  mix_mirrored(a, b, times(load_pack(&roots.fine(k).re), roots.coarse(k)), sign);
  deal<Deal::reverse>(b.re, b.im);
  store_pack(&x[k].re, a);
  store_pack(mirror, b);
}

/// One line, as a Recipe's `Points`. It is copied to `buffer` only if the first pass cannot read it where it is.
template <class Real>
struct LinePoints {
  const Passes<Real>& passes;
  Index length;  ///< without Bluestein's padding
  int threads;
  Pack<Real>* tiles;
  Complex<Real>* spare;
  Complex<Real>* buffer;
  Line<Real> from;
  Line<Real> to;

  void load() {}

  /// `from` and `to` hold pairs, so their reals lie `imag` apart.
  void gather(const Cosines<Real>& cosines) {
    const auto read = [x = from](Index i) { return i < x.reals + x.imags ? x.data[i * x.imag] : 0; };
    in_ranges(cosines.inputs(), [&](Index begin, Index end) { cosines.gather(&buffer->re, begin, end, read); });
    from = buffered();
  }

  void scatter(const Cosines<Real>& cosines) const {
    const auto write = [y = to](Index i, Real value) { y.data[i * y.imag] = value * y.re_factor; };
    in_ranges(cosines.outputs(), [&](Index begin, Index end) { cosines.scatter(&buffer->re, begin, end, write); });
  }

  template <class Function>
  void each(Index count, Function function) {
    fill_buffer();
    in_ranges(count, [x = buffer, function](Index begin, Index end) {
      for (Index n = begin; n < end; ++n) function(x, n);
    });
  }

  void mix(Index half, const Roots<Real>& roots, Real sign) {
    const Index packs = half / 2 / kLanes<Real>;
    each(packs, [&roots, half, sign](Complex<Real>* x, Index i) { mix_packs(x, half, i * kLanes<Real>, roots, sign); });
    for (Index k = packs * kLanes<Real>; k <= half / 2; ++k) mix_mirrored(buffer[k], buffer[half - k], roots(k), sign);
  }

  void transform() {
    transform_into(buffered());
    from = buffered();
  }

  void store() { copy(to); }
  void transform_and_store() { transform_into(to); }

 private:
  [[nodiscard]] Line<Real> buffered() const { return Line<Real>::dense(buffer, length + 1); }

  /// The ranges do not depend on the threads, since a loop may fuse its multiplications otherwise at its ends.
  template <class Function>
  void in_ranges(Index count, Function function) const {
    parallel_for(count <= kRange ? 1 : threads, ceil_div(count, kRange), [&](int, Index begin, Index end) {
      for (Index i = begin; i < end; ++i) vectorised([=] { function(i * kRange, std::min((i + 1) * kRange, count)); });
    });
  }

  void copy(const Line<Real>& target) const {
    in_ranges(target.reals, [&](Index begin, Index end) { copy_points(from, target, begin, end); });
  }

  void fill_buffer() {
    if (from.data != buffered().data) copy(buffered());
    from = buffered();
  }

  void transform_into(const Line<Real>& target) {
    if ((passes.domain() == Domain::real ? from.reals : from.imags) < length) fill_buffer();
    passes.run(from, Line<Real>::dense(spare, length), target, threads, tiles);
  }
};

template <class Real>
class LongRunner final : public Runner<Real> {
 public:
  LongRunner(const Step& step, const Scheme& scheme, int threads)
      : recipe_(step, scheme, threads),
        points_(scheme.points),
        length_(scheme.transformed),
        passes_(length_, scheme.bluestein() ? Domain::complex : scheme.domain),
        loops_(scheme.loops) {
    if (length_ <= kMaxPrivateLength) teams_ = static_cast<int>(std::min<Index>(threads, count_of(loops_)));
    team_threads_ = reserve_threads(threads / teams_, length_);
    buffered_ =
        step.kind != Kind::complex || step.from.shape[step.axis] < length_ || step.to.port.trigonometry() != nullptr;
  }

  void run(const Line<Real>& from, const Line<Real>& to, Pack<Real>* scratch) const override {
    parallel_for(teams_, count_of(loops_), [&](int team, Index begin, Index end) {
      Pack<Real>* tiles = scratch + team * team_packs();
      auto* spare = reinterpret_cast<Complex<Real>*>(tiles + team_threads_ * passes_.tile_packs());
      for (Index i = begin; i < end; ++i) {
        const Offset offset = locate(loops_, i);
        LinePoints<Real> points = {passes_, points_,         team_threads_,           tiles,
                                   spare,   spare + length_, from.moved(offset.from), to.moved(offset.to)};
        recipe_.apply(points);
      }
    });
  }

  [[nodiscard]] Index scratch_packs() const override { return teams_ * team_packs(); }

  [[nodiscard]] std::string describe() const override {
    return concat(passes_.describe(), ", lines at a time: ", teams_, ", threads on each: ", team_threads_);
  }

 private:
  /// A tile for each thread, the spare line, and the buffer with its extra point.
  [[nodiscard]] Index team_packs() const {
    return team_threads_ * passes_.tile_packs() + ceil_div((buffered_ ? 2 : 1) * length_ + 1, kLanes<Real>);
  }

  Recipe<Real> recipe_;
  Index points_;
  Index length_;  ///< that the passes transform
  Passes<Real> passes_;
  std::vector<Loop> loops_;
  int teams_ = 1;
  int team_threads_;
  bool buffered_;
};

}  // namespace

template <class Real>
std::unique_ptr<Runner<Real>> make_long_runner(const Step& step, const Scheme& scheme, int threads) {
  return std::make_unique<LongRunner<Real>>(step, scheme, threads);
}

template std::unique_ptr<Runner<float>> make_long_runner(const Step&, const Scheme&, int);
template std::unique_ptr<Runner<double>> make_long_runner(const Step&, const Scheme&, int);

}  // namespace texfft::detail::cpu
