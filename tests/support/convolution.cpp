#include <texfft/tests/support/convolution.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include <texfft/conv/graph_of.hpp>
#include <texfft/core/text.hpp>

namespace texfft::test {
namespace {

/// The reference's budget of multiplications: about a tenth of a second.
constexpr Index kMostProducts = 1 << 22;

}  // namespace

double error_bound(const Convolution& convolution) { return convolution.precision == Precision::f32 ? 1e-6 : 2e-15; }

Convolver make_convolver(const Convolution& convolution, const Values& filter, const Options& options) {
  const Array taps(Device::cpu(), type_of(convolution), convolution.filter);
  taps.write(filter);
  return {convolution, taps.data(), options};
}

Values convolved(const Convolver& convolver, const Values& signal, Index misalignment) {
  const Convolution& convolution = convolver.convolution();
  const Array from(convolver.device(), type_of(convolution), convolution.signal, {}, misalignment);
  const Array to(convolver.device(), type_of(convolution), output_shape(convolution), {}, misalignment);
  from.write(signal);
  const Values before = from.read();
  convolver.execute(from.data(), to.data());
  const auto same = [](Exact a, Exact b) { return a == b || (std::isnan(a.real()) && std::isnan(b.real())); };
  EXPECT_TRUE(std::ranges::equal(from.read(), before, same) && from.guards_intact()) << "the signal was written";
  EXPECT_TRUE(to.guards_intact()) << "memory around the output was written";
  return to.read();
}

void expect_matches_reference(const Convolution& convolution, const Options& options, double tolerance,
                              Index misalignment) {
  const Values signal = random_values(count_of(convolution.signal), type_of(convolution), 1);
  const Values filter = random_values(count_of(convolution.filter), type_of(convolution), 2);
  expect_matches_reference(make_convolver(convolution, filter, options), filter, signal, tolerance, misalignment);
}

void expect_matches_reference(const Convolver& convolver, const Values& filter, const Values& signal, double tolerance,
                              Index misalignment) {
  const Convolution& convolution = convolver.convolution();
  SCOPED_TRACE(text_of(convolution));
  const Values output = convolved(convolver, signal, misalignment);
  EXPECT_TRUE(std::ranges::all_of(output, [](Exact z) { return std::isfinite(z.real() + z.imag()); })) << convolver;

  Index taps = 1;
  for (const detail::ConvAxis& axis : detail::geometry_of(convolution).convolved) taps *= axis.filter;
  // An odd step does not keep to one place in a tile.
  const Index every = std::ssize(output) * taps / kMostProducts | 1;
  Values sample;
  for (Index i = 0; i < std::ssize(output); i += every) sample.push_back(output[i]);
  EXPECT_LE(relative_error(sample, reference_convolution(convolution, signal, filter, every)),
            tolerance > 0 ? tolerance : error_bound(convolution))
      << convolver;
}

void randomise_mode(Dice& dice, Convolution& convolution) {
  convolution.mode = Mode::full;
  convolution.anchor.clear();
  const std::vector<detail::ConvAxis> axes = detail::geometry_of(convolution).convolved;
  const bool nested = std::ranges::all_of(axes, [](const auto& axis) { return axis.signal >= axis.filter; }) ||
                      std::ranges::all_of(axes, [](const auto& axis) { return axis.signal <= axis.filter; });
  convolution.mode = dice.pick({Mode::full, Mode::same, nested ? Mode::valid : Mode::same, Mode::circular});
  convolution.boundary =
      dice.pick({Boundary::zero, Boundary::nearest, Boundary::reflect, Boundary::mirror, Boundary::wrap});
  convolution.operation = dice.pick({Operation::convolve, Operation::correlate});
  if (convolution.mode == Mode::full || convolution.mode == Mode::valid || dice.one_in(3)) return;

  const auto rank = static_cast<int>(std::max(convolution.signal.size(), convolution.filter.size()));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Index from_end = convolution.axes.empty() ? std::ssize(axes) - static_cast<Index>(i)
                                                    : rank - (convolution.axes[i] + rank) % rank;
    const Index taps = from_end > std::ssize(convolution.filter) ? 1 : convolution.filter.end()[-from_end];
    convolution.anchor.push_back(dice.between(0, taps - 1));
  }
}

Convolution random_convolution(Dice& dice, Index most_points, Index most_taps) {
  const int convolved_axes = dice.pick({1, 1, 2, 2, 3});
  const int rank = convolved_axes + dice.pick({0, 1, 2});
  Convolution convolution = {.signal = Shape(rank),
                             .filter = Shape(rank),
                             .precision = dice.pick({Precision::f32, Precision::f64}),
                             .domain = dice.pick({Domain::real, Domain::complex}),
                             .axes = dice.permutation(rank)};
  for (int i = 0; i < rank; ++i) {
    const int axis = convolution.axes[i];
    if (i < convolved_axes) {
      most_points /= convolution.signal[axis] = dice.extent(most_points);
      most_taps /= convolution.filter[axis] = dice.extent(most_taps);
    } else {
      const Index extent = dice.between(2, 3);
      convolution.signal[axis] = dice.pick({Index{1}, extent});
      convolution.filter[axis] = dice.pick({Index{1}, extent});
    }
    convolution.axes[i] -= dice.pick({0, rank});
  }
  convolution.axes.resize(convolved_axes);
  Shape& shorter = dice.one_in(2) ? convolution.signal : convolution.filter;
  if (rank > 1 && shorter[0] == 1) shorter.erase(shorter.begin());
  randomise_mode(dice, convolution);
  return convolution;
}

std::string text_of(const Convolution& convolution) {
  using detail::shape_text;
  return detail::concat(detail::name_of(type_of(convolution)), " signal ", shape_text(convolution.signal), ", filter ",
                        shape_text(convolution.filter), ", axes (", detail::join(convolution.axes), "), mode ",
                        static_cast<int>(convolution.mode), ", boundary ", static_cast<int>(convolution.boundary),
                        ", anchor ", shape_text(convolution.anchor),
                        convolution.operation == Operation::correlate ? ", correlated" : "");
}

}  // namespace texfft::test
