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
  Index length;
  int threads;
  Pack<Real>* tiles;
  Complex<Real>* spare;
  Complex<Real>* buffer;
  Line<Real> from;
  Line<Real> to;

  template <class Function>
  void each(Index count, Function function) {
    load();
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

  template <class Function>
  void in_ranges(Index count, Function function) const {
    parallel_for(count == 1 ? 1 : threads, count,
                 [&](int, Index begin, Index end) { vectorised([=] { function(begin, end); }); });
  }

  void copy(const Line<Real>& target) const {
    in_ranges(target.reals, [&](Index begin, Index end) { copy_points(from, target, begin, end); });
  }

  void load() {
    if (from.data != buffered().data) copy(buffered());
    from = buffered();
  }

  void transform_into(const Line<Real>& target) {
    if ((passes.domain() == Domain::real ? from.reals : from.imags) < length) load();
    passes.run(from, Line<Real>::dense(spare, length), target, threads, tiles);
  }
};

template <class Real>
class LongRunner final : public Runner<Real> {
 public:
  LongRunner(const Step& step, const Scheme& scheme, int threads)
      : recipe_(step, scheme, threads),
        length_(scheme.transformed),
        passes_(length_, scheme.domain),
        loops_(loops_of(step)) {
    if (length_ <= kMaxPrivateLength) teams_ = static_cast<int>(std::min<Index>(threads, count_of(loops_)));
    team_threads_ = reserve_threads(threads / teams_, length_);
    buffered_ = step.kind != Kind::complex || step.from.shape[step.axis] < length_;
  }

  void run(const Line<Real>& from, const Line<Real>& to, Pack<Real>* scratch) const override {
    parallel_for(teams_, count_of(loops_), [&](int team, Index begin, Index end) {
      Pack<Real>* tiles = scratch + team * team_packs();
      auto* spare = reinterpret_cast<Complex<Real>*>(tiles + team_threads_ * passes_.tile_packs());
      for (Index i = begin; i < end; ++i) {
        const Offset offset = locate(loops_, i);
        LinePoints<Real> points = {passes_, length_,         team_threads_,           tiles,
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
