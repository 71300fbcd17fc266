#include <texfft/perf/record/case.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <sstream>
#include <utility>

#include <texfft/core/integers.hpp>
#include <texfft/perf/record/names.hpp>

namespace texfft::perf {
namespace {

using detail::concat;

/// Far beyond any memory, and small enough that no product of sizes overflows.
constexpr int kLargestExponent = 40;

[[noreturn]] void refuse(std::string_view word) {
  throw InvalidArgument(concat("'", word, "' is not a size of 1 to 2^", kLargestExponent,
                               " points, written as 1000, 2^10, 2^4..2^20 or 512x512"));
}

/// `text` is one number of `word`.
Index parse_extent(std::string_view text, std::string_view word) {
  const bool power = text.starts_with("2^");
  if (power) text.remove_prefix(2);
  const Index value = detail::integer_in<Index>(text).value_or(-1);
  if (value < (power ? 0 : 1) || (power && value > kLargestExponent)) refuse(word);
  return power ? detail::power_of_two(static_cast<int>(value)) : value;
}

Shape parse_shape(std::string_view word) {
  Shape shape;
  for (const std::string_view part : detail::split(word, 'x')) {
    const Index extent = parse_extent(part, word);
    if (extent > detail::power_of_two(kLargestExponent) / product(shape)) refuse(word);
    shape.push_back(extent);
  }
  return shape;
}

ArraySize real_array(const Case& subject) { return {{subject.precision, Domain::real}, points_of(subject)}; }

ArraySize complex_array(const Case& subject) {
  const bool half = subject.op == Op::r2c || subject.op == Op::c2r;
  return {{subject.precision, Domain::complex}, subject.batch * product(half ? halved(subject.shape) : subject.shape)};
}

}  // namespace

Index product(const Shape& shape) { return detail::product_of(shape); }

Shape halved(Shape shape) {
  shape.back() = shape.back() / 2 + 1;
  return shape;
}

bool is_convolution(Op op) { return op == Op::conv_real || op == Op::conv_complex; }

Index points_of(const Case& subject) { return subject.batch * product(subject.shape); }

ArraySize input_of(const Case& subject) {
  return subject.op == Op::r2c || subject.op == Op::conv_real ? real_array(subject) : complex_array(subject);
}

ArraySize output_of(const Case& subject) {
  return subject.op == Op::c2r || subject.op == Op::conv_real ? real_array(subject) : complex_array(subject);
}

Index arrays_within(const Case& subject, Index bytes) {
  const ElementType type{subject.precision, subject.op == Op::c2c ? Domain::complex : Domain::real};
  return std::max<Index>(1, bytes / static_cast<Index>(ArraySize{type, product(subject.shape)}.bytes()));
}

bool consumes_input(const Case& subject) { return subject.placement == Placement::in_place || subject.op == Op::c2r; }

double gain_of(const Case& subject) {
  if (subject.regime != Regime::on_chip) return 1;
  return std::pow(static_cast<double>(product(subject.shape)), (kOnChipTransforms - 1) / 2);
}

Problem problem_of(const Case& subject) {
  Problem problem{
      .shape = subject.shape, .batch = subject.batch, .precision = subject.precision, .placement = subject.placement};
  if (subject.op == Op::r2c) problem.kind = Kind::real_to_complex;
  if (subject.op == Op::c2r) {
    problem.kind = Kind::complex_to_real;
    problem.shape = halved(subject.shape);
    problem.lengths = subject.shape;
    problem.norm = Norm::forward;  // leaves the inverse unscaled, as cuFFT does
  }
  if (subject.interleaved) {
    problem.axes.resize(subject.shape.size());
    std::iota(problem.axes.begin(), problem.axes.end(), 0);
    problem.shape.push_back(std::exchange(problem.batch, 1));
  }
  return problem;
}

Convolution convolution_of(const Case& subject) {
  return {.signal = subject.shape,
          .filter = subject.filter,
          .precision = subject.precision,
          .domain = input_of(subject).type.domain,
          .mode = Mode::same,
          .boundary = subject.shape.size() == 1 ? Boundary::zero : Boundary::nearest};
}

std::vector<Shape> parse_shapes(std::string_view text) {
  std::vector<Shape> shapes;
  std::istringstream stream{std::string(text)};
  for (std::string word; stream >> word;) {
    const std::size_t dots = word.find("..");
    if (dots == std::string::npos) {
      shapes.push_back(parse_shape(word));
      continue;
    }
    const Index first = parse_extent(word.substr(0, dots), word);
    const Index last = parse_extent(word.substr(dots + 2), word);
    if (first > last || last > detail::power_of_two(kLargestExponent)) refuse(word);
    for (Index length = first; length <= last; length *= 2) shapes.push_back({length});
  }
  return shapes;
}

std::string size_text(const Shape& shape) {
  if (shape.size() == 1 && detail::is_power_of_two(shape[0])) return concat("2^", detail::ceil_log2(shape[0]));
  return detail::join(shape, "x");
}

std::string describe(const Case& subject) {
  std::string text = concat(word_for(subject.op), " ", word_for(subject.precision), " ", size_text(subject.shape));
  if (subject.batch != 1) text += concat(" x", subject.batch);
  if (subject.interleaved) text += " interleaved";
  if (!subject.filter.empty()) text += concat(" * ", detail::join(subject.filter, "x"));
  if (subject.placement == Placement::in_place) text += concat(" ", word_for(subject.placement));
  if (subject.regime != Regime::streaming) text += concat(" ", word_for(subject.regime));
  return subject.name.empty() ? text : concat(subject.name, ": ", text);
}

}  // namespace texfft::perf
