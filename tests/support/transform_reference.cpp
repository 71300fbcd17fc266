#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include <texfft/core/factors.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

/// Transforms `length` points, `stride` apart, by splitting them into even and odd. `roots[length / 2 + k]` is
/// unit_root(k, length).
void split_even_odd(const Exact* from, Index stride, Exact* to, Index length, const Values& roots) {
  if (length == 1) {
    *to = *from;
    return;
  }
  const Index half = length / 2;
  split_even_odd(from, 2 * stride, to, half, roots);
  split_even_odd(from + stride, 2 * stride, to + half, half, roots);
  for (Index k = 0; k < half; ++k) {
    const Exact odd = to[half + k] * roots[half + k];
    to[half + k] = to[k] - odd;
    to[k] += odd;
  }
}

Values power_of_two_dft(const Values& points) {
  thread_local Values roots = {0, 1};
  for (Index half = std::ssize(roots); half < std::ssize(points); half *= 2) {
    for (Index k = 0; k < half; ++k) roots.push_back(k % 2 == 0 ? roots[(half + k) / 2] : unit_root(k, 2 * half));
  }
  Values spectrum(points.size());
  split_even_odd(points.data(), 1, spectrum.data(), std::ssize(points), roots);
  return spectrum;
}

/// Transforms `length` points, `stride` apart, as interleaved parts whose number is its least prime factor. `roots` are
/// those of the whole transform, of length * stride points.
void split_by_primes(const Exact* from, Index stride, Exact* to, Index length, const Values& roots) {
  if (length == 1) {
    *to = *from;
    return;
  }
  Index parts = 2;
  while (length % parts != 0) ++parts;
  const Index part = length / parts;
  for (Index p = 0; p < parts; ++p) split_by_primes(from + p * stride, parts * stride, to + p * part, part, roots);
  Values terms(parts);
  for (Index k = 0; k < part; ++k) {
    for (Index p = 0; p < parts; ++p) terms[p] = to[p * part + k] * roots[p * k * stride];
    for (Index q = 0; q < parts; ++q) {
      Exact sum = terms[0];
      for (Index p = 1, turn = q; p < parts; ++p, turn += turn + q < parts ? q : q - parts) {
        sum += terms[p] * roots[turn * part * stride];
      }
      to[q * part + k] = sum;
    }
  }
}

/// The roots of the latest length are kept.
Values factored_dft(const Values& points) {
  const Index length = std::ssize(points);
  thread_local Values roots;
  if (std::ssize(roots) != length) {
    roots.resize(length);
    for (Index k = 0; k < length; ++k) roots[k] = 2 * k <= length ? unit_root(k, length) : std::conj(roots[length - k]);
  }
  Values spectrum(length);
  split_by_primes(points.data(), 1, spectrum.data(), length, roots);
  return spectrum;
}

/// As a cyclic convolution with a chirp. The chirp of the latest length is kept.
Values chirp_dft(Values points) {
  const Index length = std::ssize(points);
  const auto padded = static_cast<Index>(std::bit_ceil(2 * points.size()));
  thread_local Values chirp;
  thread_local Values kernel;
  if (std::ssize(chirp) != length) {
    chirp.resize(length);
    kernel.assign(padded, 0);
    for (Index m = 0; m < length; ++m) {
      chirp[m] = unit_root(m * m, 2 * length);
      kernel[m] = kernel[(padded - m) % padded] = std::conj(chirp[m]) / static_cast<long double>(padded);
    }
    kernel = power_of_two_dft(kernel);
  }
  for (Index m = 0; m < length; ++m) points[m] *= chirp[m];
  points.resize(padded);
  points = power_of_two_dft(points);
  for (Index k = 0; k < padded; ++k) points[k] = std::conj(points[k] * kernel[k]);
  points = power_of_two_dft(points);
  points.resize(length);
  for (Index k = 0; k < length; ++k) points[k] = std::conj(points[k]) * chirp[k];
  return points;
}

/// One line of NumPy's `fft`, `rfft` or, but for conjugation and scale, `irfft`.
Values transform_line(Values line, Kind kind, Index length) {
  line.resize(length);
  if (kind == Kind::complex_to_real) {
    for (Index k = length / 2 + 1; k < length; ++k) line[k] = std::conj(line[length - k]);
  }
  line = reference_dft(line);
  if (kind == Kind::real_to_complex) line.resize(length / 2 + 1);
  if (kind == Kind::complex_to_real) {
    for (Exact& value : line) value.imag(0);
  }
  return line;
}

/// Transforms every line along `axis`, and updates `shape`.
Values transform_axis(const Values& values, Shape& shape, int axis, Kind kind, Index length) {
  const Index outer = count_of({shape.begin(), shape.begin() + axis});
  const Index inner = count_of({shape.begin() + axis + 1, shape.end()});
  const Index extent = shape[axis];
  shape[axis] = kind == Kind::real_to_complex ? length / 2 + 1 : length;
  Values result(count_of(shape));
  for (Index row = 0; row < outer; ++row) {
    for (Index column = 0; column < inner; ++column) {
      Values line(extent);
      for (Index n = 0; n < extent; ++n) line[n] = values[(row * extent + n) * inner + column];
      line = transform_line(line, kind, length);
      for (Index k = 0; k < shape[axis]; ++k) result[(row * shape[axis] + k) * inner + column] = line[k];
    }
  }
  return result;
}

}  // namespace

Exact unit_root(Index k, Index length) {
  // Whole quarter turns are taken out exactly, which leaves an angle of at most pi / 4.
  const Index quarters = (4 * (k % length) + length / 2) / length;
  const long double angle = std::numbers::pi_v<long double> * (4 * (k % length) - quarters * length) / (2 * length);
  Exact root = {std::cos(angle), -std::sin(angle)};
  for (Index turn = 0; turn < quarters; ++turn) root = {root.imag(), -root.real()};
  return root;
}

Values reference_dft(Values points) {
  constexpr Index kLargestSummedPrime = 40;  // beyond it the chirp is about as quick
  if (std::has_single_bit(points.size())) return power_of_two_dft(points);
  if (detail::is_smooth(std::ssize(points), kLargestSummedPrime)) return factored_dft(points);
  return chirp_dft(std::move(points));
}

Values reference_transform(const Problem& problem, Direction direction, const Values& input) {
  const int rank = static_cast<int>(problem.shape.size());
  const int count = problem.axes.empty() ? rank : static_cast<int>(problem.axes.size());
  const bool inverse = direction == Direction::inverse;
  Shape shape = problem.shape;
  shape.insert(shape.begin(), problem.batch);
  Values values = input;
  for (Exact& value : values) value = inverse ? std::conj(value) : value;

  long double points = 1;
  for (int turn = 0; turn < count; ++turn) {
    const int i = problem.kind == Kind::real_to_complex ? count - 1 - turn : turn;
    const int axis = 1 + (problem.axes.empty() ? i : (problem.axes[i] + rank) % rank);
    const Kind kind = i == count - 1 ? problem.kind : Kind::complex;
    const Index natural = kind == Kind::complex_to_real ? 2 * (shape[axis] - 1) : shape[axis];
    const Index length = problem.lengths.empty() ? natural : problem.lengths[i];
    values = transform_axis(values, shape, axis, kind, length);
    points *= length;
  }

  long double divisor = problem.norm == (inverse ? Norm::backward : Norm::forward) ? points : 1;
  if (problem.norm == Norm::none) divisor = 1;
  if (problem.norm == Norm::ortho) divisor = std::sqrt(points);
  for (Exact& value : values) value = (inverse ? std::conj(value) : value) / divisor;
  return values;
}

}  // namespace texfft::test
