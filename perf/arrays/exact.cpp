#include <texfft/perf/arrays/exact.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include <texfft/fft/device/conv/border.cuh>
#include <texfft/perf/arrays/data.hpp>

namespace texfft::perf {
namespace {

using Exact = Complex<long double>;

constexpr Index kOutputs = 4096;
/// Multiplications that a sample may cost, roughly: a fifth of a second.
constexpr Index kBudget = Index{1} << 24;
/// The error of fewer real numbers is a matter of luck.
constexpr std::size_t kLeastScalars = 8;
/// Multiplications that a sine and a cosine cost, roughly. This many roots in a row follow from one by products.
constexpr Index kTurnCost = 16;

/// exp(-2 pi j turns)
Exact turn(long double turns) {
  const long double angle = -2 * std::numbers::pi_v<long double> * (turns - std::round(turns));
  return {std::cos(angle), std::sin(angle)};
}

/// a b / length, less its whole part.
long double fraction(Index a, Index b, Index length) { return static_cast<long double>(a * b % length) / length; }

Exact element(const Noise& noise, Domain domain, Index i) {
  return domain == Domain::real ? Exact{noise(i), 0} : Exact{noise(2 * i), noise(2 * i + 1)};
}

void append(ExactSample& sample, Domain domain, Index position, Exact value) {
  sample.positions.push_back(domain == Domain::real ? position : 2 * position);
  sample.values.push_back(value.re);
  if (domain == Domain::real) return;
  sample.positions.push_back(2 * position + 1);
  sample.values.push_back(value.im);
}

/// Evenly spaced bins of one line of a transform: `first`, `first + length / teeth`, and so on. Their roots of unity
/// agree on inputs `teeth` apart, so one pass over the input serves them all. A line runs along the last axis.
class Comb {
 public:
  explicit Comb(const Case& subject)
      : subject_(subject),
        noise_(input_noise(subject)),
        length_(subject.shape.back()),
        lines_(product(subject.shape) / length_) {
    while (length_ % teeth_ != 0) --teeth_;
  }

  [[nodiscard]] Index teeth() const { return teeth_; }
  [[nodiscard]] Index cost() const { return lines_ * (length_ + kTurnCost + 2 * length_ / teeth_) + teeth_ * teeth_; }

  /// Adds a comb at a random place in array `array` of the batch.
  void draw(Index array, std::mt19937_64& random, ExactSample& sample) const {
    const auto line = static_cast<Index>(random() % lines_);
    const auto first = static_cast<Index>(random() % (length_ / teeth_));
    const std::vector<Exact> sums = fold(array, line, first);
    std::vector<Exact> roots(teeth_);
    for (Index m = 0; m < teeth_; ++m) roots[m] = turn(fraction(m, 1, teeth_));

    const Index width = subject_.op == Op::r2c ? length_ / 2 + 1 : length_;
    for (Index tooth = 0, bin = first; bin < width; ++tooth, bin += length_ / teeth_) {
      Exact value{};
      for (Index m = 0; m < teeth_; ++m) value = value + sums[m] * roots[m * tooth % teeth_];
      append(sample, output_of(subject_).type.domain, position(array, line, bin, width), value);
    }
  }

 private:
  /// Of element `n` of a line of `width`.
  [[nodiscard]] Index position(Index array, Index line, Index n, Index width) const {
    return subject_.interleaved ? (line * width + n) * subject_.batch + array : (array * lines_ + line) * width + n;
  }

  /// The inverse real transform is the real part of the forward transform of what this returns for it.
  [[nodiscard]] Exact input(Index array, Index line, Index n) const {
    if (subject_.op != Op::c2r) {
      return element(noise_, subject_.op == Op::r2c ? Domain::real : Domain::complex,
                     position(array, line, n, length_));
    }
    if (2 * n > length_) return {};
    const long double copies = n == 0 || 2 * n == length_ ? 1 : 2;
    return conjugate(element(noise_, Domain::complex, position(array, line, n, length_ / 2 + 1))) * copies;
  }

  /// The phase, in turns, that the axes before the last put between an input line and an output line.
  [[nodiscard]] long double phase(Index from, Index to) const {
    long double turns = 0;
    for (auto extent = subject_.shape.rbegin() + 1; extent != subject_.shape.rend(); ++extent) {
      turns += fraction(from % *extent, to % *extent, *extent);
      from /= *extent;
      to /= *extent;
    }
    return turns;
  }

  /// Sum `m` holds the terms of bin `first` from inputs m, m + teeth, and so on, of every line.
  [[nodiscard]] std::vector<Exact> fold(Index array, Index line, Index first) const {
    std::vector<Exact> sums(teeth_);
    const Exact step = turn(fraction(teeth_, first, length_));
    for (Index from = 0; from < lines_; ++from) {
      Exact root{};
      for (Index start = 0; start < length_; start += teeth_) {
        const bool afresh = start / teeth_ % kTurnCost == 0;
        root = afresh ? turn(phase(from, line) + fraction(start, first, length_)) : root * step;
        for (Index m = 0; m < teeth_; ++m) sums[m] = sums[m] + input(array, from, start + m) * root;
      }
    }
    for (Index m = 0; m < teeth_; ++m) sums[m] = sums[m] * turn(fraction(m, first, length_));
    return sums;
  }

  Case subject_;
  Noise noise_;
  Index length_;
  Index lines_;
  Index teeth_ = 256;
};

ExactSample transform_sample(const Case& subject, std::mt19937_64& random) {
  const Comb comb(subject);
  ExactSample sample;
  const Index combs = std::clamp<Index>(kBudget / comb.cost(), 2, kOutputs / comb.teeth());
  for (Index i = 0; i < combs || sample.values.size() < kLeastScalars; ++i) {
    comb.draw(i == 0 ? subject.batch - 1 : static_cast<Index>(random() % subject.batch), random, sample);
  }
  return sample;
}

Exact convolved(const Case& subject, Index position) {
  const Domain domain = input_of(subject).type.domain;
  const Noise signal = input_noise(subject);
  const Noise filter = filter_noise(subject);
  const auto border = static_cast<detail::Border>(convolution_of(subject).boundary);
  Exact sum{};
  for (Index tap = 0; tap < product(subject.filter); ++tap) {
    Index sample = 0;
    bool exists = true;
    for (Index axis = std::ssize(subject.shape) - 1, stride = 1, tap_stride = 1; axis >= 0; --axis) {
      const Index extent = subject.shape[axis];
      const Index taps = subject.filter[axis];
      const Index at =
          detail::fold(border, position / stride % extent + (taps - 1) / 2 - tap / tap_stride % taps, extent);
      exists &= at >= 0;
      sample += at * stride;
      stride *= extent;
      tap_stride *= taps;
    }
    if (exists) sum = sum + element(filter, domain, tap) * element(signal, domain, sample);
  }
  return sum;
}

ExactSample convolution_sample(const Case& subject, std::mt19937_64& random) {
  const Index points = points_of(subject);
  ExactSample sample;
  for (Index i = 0; i < std::clamp<Index>(kBudget / product(subject.filter), 4, kOutputs); ++i) {
    const Index position = i < 2 ? i * (points - 1) : static_cast<Index>(random() % points);  // both ends first
    append(sample, output_of(subject).type.domain, position, convolved(subject, position));
  }
  return sample;
}

}  // namespace

ExactSample exact_sample(const Case& subject) {
  std::mt19937_64 random(subject.seed);
  ExactSample sample = (is_convolution(subject.op) ? convolution_sample : transform_sample)(subject, random);
  for (long double& value : sample.values) value *= gain_of(subject);
  return sample;
}

Accuracy accuracy_against(const ExactSample& sample, const std::vector<double>& picked, double limit) {
  long double error = 0;
  long double expected = 0;
  for (std::size_t i = 0; i < picked.size(); ++i) {
    error += (picked[i] - sample.values[i]) * (picked[i] - sample.values[i]);
    expected += sample.values[i] * sample.values[i];
  }
  return {.l2 = error == 0 ? 0 : static_cast<double>(std::sqrt(error / expected)),
          .limit = limit,
          .reference = "long-double-sums",
          .scalars = static_cast<Index>(picked.size())};
}

}  // namespace texfft::perf
