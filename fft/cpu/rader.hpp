#pragma once

#include <optional>
#include <vector>

#include <texfft/core/elements.hpp>
#include <texfft/core/factors.hpp>
#include <texfft/fft/cpu/passes.hpp>
#include <texfft/fft/cpu/scheme.hpp>
#include <texfft/fft/cpu/tile_stages.hpp>

namespace texfft::detail::cpu {

/// Direct sums that grow side by side: eight vectors, which hide the latency of a multiply-add.
inline constexpr int kSumsAtOnce = 4;
/// As `cost_of` counts: one term of a direct sum, and all that a point needs besides its two transforms.
inline constexpr double kTermCost = 0.75;
inline constexpr double kOtherCost = 4;

/// If h is odd, then g^h = 1, so that w has the period h.
inline std::vector<int> order_of(Index radix) {
  for (Index g = 2;; ++g) {
    std::vector<int> order = {1};
    Index power = g;
    for (; power != 1 && power != radix - 1; power = power * g % radix) order.push_back(static_cast<int>(power));
    if (std::ssize(order) == radix / 2 && (order.size() % 2 == 0 || power == 1)) return order;
  }
}

/// The weighted sums within a butterfly of any odd prime radix R, in Rader's order.
///
/// With h = R / 2, the powers g^t for t < h and their negatives are all the residues of R but 0. In that order, the
/// weight of point t in result u is w[u + t] = exp(-2 j pi g^(u + t) / R), so the sums are a correlation. It is summed
/// directly or by two transforms, whichever is cheaper.
template <class Real>
class Rader {
 public:
  explicit Rader(Index radix) : order_(order_of(radix)), length_(padded_length(radix - 2)) {
    const Index half = radix / 2;
    const auto price = [](Index length) { return 2 * cost_of(length) + kOtherCost * static_cast<double>(length); };
    if (half % 2 != 0 && is_smooth(half, kLargestUnrolled) && price(half) < price(length_)) length_ = half;
    const bool direct = kTermCost * static_cast<double>(half * half) < price(length_);
    if (direct) length_ = half + kSumsAtOnce;

    Table<double> w(direct ? half + length_ : length_);
    for (Index i = 0; i < std::ssize(w); ++i) {
      w[i] = i < half ? root_of<double>(order_[i], radix) : half % 2 == 0 ? conjugate(w[i - half]) : w[i - half];
    }
    if (direct) {
      weights_ = rounded<Real>(w, 1);
      return;
    }
    stages_.emplace(length_, Domain::complex);
    transform_table(w, 1);
    Table<double> factors;
    for (Index k = 0; k <= length_ / 2; ++k) {
      const Complex<double> mirror = conjugate(w[(length_ - k) % length_]);
      factors.insert(factors.end(), {conjugate(w[k] + mirror), conjugate(quarter_turn(w[k] - mirror))});
    }
    weights_ = rounded<Real>(factors, 4 * length_);
  }

  /// g^t for t < h.
  [[nodiscard]] const std::vector<int>& order() const { return order_; }
  /// A tile of `groups` sequences z of h packs.
  [[nodiscard]] Tile<Real> tile(Pack<Real>* packs, int groups) const { return {packs, length_, groups * kLanes<Real>}; }

  /// Correlates Re z with Re w, and Im z with Im w, in place. Re z[h] becomes the total of Re z. It stays out of the
  /// vectorised sweeps that call it, each of which would take a copy.
  [[gnu::noinline]] void correlate(const Tile<Real>& tile) const {
    const auto each_group = [&](const auto& function) {
      vectorised([&] {
        for (Index g = 0; g < tile.groups(); ++g) function(tile.group(g), g);
      });
    };
    if (!stages_) return each_group([&](Pack<Real>* z, Index) { sum_directly(z, tile.group(tile.groups())); });
    const Index half = std::ssize(order_);
    Vector<Real> totals[2];
    each_group([&](Pack<Real>* z, Index) { std::fill(z + half, z + length_, Pack<Real>{}); });
    stages_->run(tile);
    each_group([&](Pack<Real>* z, Index g) {
      totals[g] = z[0].re;
      multiply_spectrum(z);
    });
    stages_->run(tile);
    each_group([&](Pack<Real>* z, Index g) { z[half].re = totals[g]; });
  }

 private:
  void sum_directly(Pack<Real>* z, Pack<Real>* spare) const {
    const Index half = std::ssize(order_);
    Vector<Real> total = {};
    for (Index t = 0; t < half; ++t) {
      put(spare[t], z[t]);
      total += z[t].re;
    }
    for (Index u = 0; u < half; u += kSumsAtOnce) {
      Pack<Real> sums[kSumsAtOnce] = {};
      for (Index t = 0; t < half; ++t) {
#pragma GCC unroll 4
        for (int i = 0; i < kSumsAtOnce; ++i) {
          sums[i].re += spare[t].re * weights_[u + t + i].re;
          sums[i].im += spare[t].im * weights_[u + t + i].im;
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < kSumsAtOnce; ++i) put(z[u + i], sums[i]);
    }
    z[half].re = total;
  }

  /// The spectra of Re z and Im z are the parts of z's that are Hermitian and that are not.
  void multiply_spectrum(Pack<Real>* z) const {
    for (Index k = 0; k <= length_ / 2; ++k) {
      Pack<Real>& mirror = z[k == 0 ? 0 : length_ - k];
      const Pack<Real> of_real = times(z[k] + conjugate(mirror), weights_[2 * k]);
      const Pack<Real> of_imag = times(z[k] - conjugate(mirror), weights_[2 * k + 1]);
      put(z[k], of_real + of_imag);
      put(mirror, conjugate(of_real - of_imag));
    }
  }

  std::vector<int> order_;
  Index length_;
  std::optional<TileStages<Real>> stages_;
  /// w itself; or with `stages_`, the factors for bin k of Re z at 2 k, and of Im z at 2 k + 1.
  Table<Real> weights_;
};

}  // namespace texfft::detail::cpu
