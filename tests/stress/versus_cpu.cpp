#include <texfft/tests/stress/versus_cpu.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include <texfft/fft/graph/layout.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/tests/support/causal.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/frames.hpp>
#include <texfft/tests/support/host_elements.hpp>
#include <texfft/tests/support/recipes.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

using Call = std::function<void(const void* input, void* output)>;

/// Where an array lies in its memory, counted in real numbers, with a margin on each side.
struct Span {
  ElementType number;
  Index origin;
  Index size;
};

Span span_of(ElementType type, Index batch, Shape shape, const Shape& strides, Index misalignment) {
  constexpr Index kMargin = 256;
  shape.insert(shape.begin(), batch);
  const detail::Reach reach =
      detail::reach_of(shape, strides.empty() ? detail::dense_strides(shape) : strides, "array");
  const Index parts = type.domain == Domain::complex ? 2 : 1;
  const Index origin = kMargin + misalignment - reach.begin;
  return {{type.precision, Domain::real, type.format}, origin * parts, (origin + reach.end + kMargin) * parts};
}

struct Trial {
  Span input;
  Span output;
  bool in_place;
  Call on_gpu;
  Call on_cpu;
  /// Whether a number of the output, counted from its origin, may hold anything.
  std::function<bool(Index)> is_padding = [](Index) { return false; };
};

using Bytes = std::vector<std::byte>;

Bytes noise(const Span& span, Dice& dice) {
  const auto store = detail::HostElements<double>::of(span.number).store;
  const double range = range_of(span.number.format);
  Bytes bytes(span.size * span.number.bytes());
  for (Index i = 0; i < span.size; ++i) {
    store(bytes.data(), i, {(static_cast<double>(dice.between(0, (1LL << 52) - 1)) * 0x1p-52 - 0.5) * range, 0});
  }
  return bytes;
}

std::vector<double> widened(const Span& span, const Bytes& bytes) {
  const auto load = detail::HostElements<double>::of(span.number).load;
  std::vector<double> values(span.size);
  for (Index i = 0; i < span.size; ++i) values[i] = load(bytes.data(), i).re;
  return values;
}

/// The output's whole memory. Out of place, what was not written holds NaN.
std::vector<double> run_on_gpu(const Trial& trial, const Bytes& input) {
  const Buffer from(Device::gpu(0), input.size());
  const Buffer apart(Device::gpu(0), trial.in_place ? 16 : trial.output.size * trial.output.number.bytes());
  const Buffer& to = trial.in_place ? from : apart;
  from.write(0, input.data(), from.size());
  apart.fill(std::byte{0xff});
  trial.on_gpu(from.data() + trial.input.origin * trial.input.number.bytes(),
               to.data() + trial.output.origin * trial.output.number.bytes());
  EXPECT_TRUE(trial.in_place || bytes_of(from) == input) << "the input was written";
  return widened(trial.output, bytes_of(to));
}

std::vector<double> run_on_cpu(const Trial& trial, std::vector<double> from) {
  std::vector<double> apart(trial.in_place ? 0 : trial.output.size, std::numeric_limits<double>::quiet_NaN());
  std::vector<double>& to = trial.in_place ? from : apart;
  trial.on_cpu(&from[trial.input.origin], &to[trial.output.origin]);
  return std::move(to);
}

/// Relative, in the L2 norm; NaN if only one of the two wrote some place.
double error_of(const Trial& trial, Dice& dice) {
  const Bytes bytes = noise(trial.input, dice);
  const std::vector<double> input = widened(trial.input, bytes);
  const std::vector<double> actual = run_on_gpu(trial, bytes);
  const std::vector<double> expected = run_on_cpu(trial, input);
  double error = 0;
  double size = 0;
  for (Index i = 0; i < std::ssize(actual); ++i) {
    const bool untouched = trial.in_place ? actual[i] == input[i] && expected[i] == input[i]
                                          : std::isnan(actual[i]) && std::isnan(expected[i]);
    if (untouched || trial.is_padding(i - trial.output.origin)) continue;
    error += (actual[i] - expected[i]) * (actual[i] - expected[i]);
    size += expected[i] * expected[i];
  }
  return std::sqrt(error / size);
}

/// Each engine may be off by the tolerance of its output.
void expect_within_tolerances(const Trial& trial, Dice& dice) {
  const ElementType number = trial.output.number;
  EXPECT_LE(error_of(trial, dice), tolerance_of(number.precision, number.format) + tolerance_of(Precision::f64));
}

Options on_gpu() { return {.device = Device::gpu(0)}; }
Options on_cpu() { return {.device = Device::cpu(), .threads = 1}; }

ElementType in_double(ElementType type) { return {Precision::f64, type.domain}; }

Problem in_double(Problem problem) {
  problem.precision = Precision::f64;
  problem.input_format = problem.output_format = ElementFormat::native;
  return problem;
}

Convolution in_double(Convolution convolution) {
  convolution.precision = Precision::f64;
  convolution.signal_format = convolution.filter_format = convolution.output_format = ElementFormat::native;
  return convolution;
}

/// A filter, a multiplier or a window: the same seeded values for the GPU, and in double for the CPU.
struct Operand {
  Operand(ElementType type, const Shape& shape, Dice& dice, long double offset = 0)
      : gpu(Device::gpu(0), type, shape), cpu(Device::cpu(), in_double(type), shape) {
    Values values = random_values(count_of(shape), type, dice.between(1, 1 << 30));
    for (Exact& value : values) value += offset;
    gpu.write(values);
    cpu.write(gpu.read());
  }

  Array gpu;
  Array cpu;
};

/// It is nowhere near 0.
Operand window_of(const Frames& frames, Dice& dice) {
  return {{frames.type.precision, Domain::real}, {frames.length}, dice, 1};
}

Span signals_of(const Frames& frames, Index shift) {
  return span_of(frames.type, frames.batch, {frames.samples}, frames.strides, shift);
}

Call call_of(const Plan& plan, Direction direction) {
  return [plan, direction](const void* from, void* to) {
    direction == Direction::forward ? plan.forward(from, to) : plan.inverse(from, to);
  };
}

/// Of a job that takes a multiplier or a window.
Call call_of(const auto& job, const Array& operand) {
  return [&job, &operand](const void* from, void* to) { job.execute(from, operand.data(), to); };
}

Call call_of(const auto& job) {
  return [&job](const void* from, void* to) { job.execute(from, to); };
}

/// A real transform in place is dense, and halves its last axis.
Trial trial_of(const Problem& problem, Index shift, const Call& gpu, const Call& cpu) {
  Trial trial = {
      span_of(detail::input_type(problem), problem.batch, problem.shape, problem.input_strides, shift),
      span_of(detail::output_type(problem), problem.batch, output_shape(problem), problem.output_strides, shift),
      problem.placement == Placement::in_place, gpu, cpu};
  if (trial.in_place && problem.kind == Kind::real_to_complex) trial.input = trial.output;
  if (trial.in_place && problem.kind == Kind::complex_to_real) {
    trial.output = trial.input;
    const Index row = 2 * problem.shape.back();
    const Index end = 2 * problem.batch * count_of(problem.shape);
    trial.is_padding = [row, end, length = output_shape(problem).back()](Index i) {
      return i >= 0 && i < end && i % row >= length;
    };
  }
  return trial;
}

constexpr const char* kWeighing = R"(
auto on_load(auto value, auto at) { return value * texfft::Real(1 + at.flat % 7); }
auto on_store(auto value, auto at) { return value * texfft::Real(1 + at.flat % 7); }
)";

/// What those hooks do, to `count` dense elements. `to` may be `from`.
void weigh(const double* from, double* to, Index count, Domain domain) {
  const Index parts = domain == Domain::complex ? 2 : 1;
  for (Index i = 0; i < count * parts; ++i) to[i] = from[i] * static_cast<double>(1 + i / parts % 7);
}

Values convolved_on_cpu(const Values& a, const Values& b, Index first, Index count) {
  const Convolution rows = {.signal = {std::ssize(a)}, .filter = {std::ssize(b)}, .precision = Precision::f64};
  const auto reals = [](const Values& values) {
    std::vector<double> parts(values.size());
    std::ranges::transform(values, parts.begin(), [](Exact value) { return static_cast<double>(value.real()); });
    return parts;
  };
  std::vector<double> full(a.size() + b.size() - 1);
  Convolver(rows, reals(b).data(), on_cpu()).execute(reals(a).data(), full.data());
  return {full.begin() + first, full.begin() + first + count};
}

}  // namespace

std::string expect_matches_cpu(const Problem& problem, Dice& dice) {
  const Plan gpu(problem, on_gpu());
  const Plan cpu(in_double(problem), on_cpu());
  const Direction direction =
      problem.kind == Kind::complex && !dice.one_in(2) ? Direction::inverse : direction_of(problem);
  SCOPED_TRACE(text_of(problem) + (direction == Direction::forward ? ", forward\n" : ", inverse\n") + gpu.describe());
  const Trial trial = trial_of(problem, dice.between(0, 3), call_of(gpu, direction), call_of(cpu, direction));
  if (detail::is_plain(problem)) {
    EXPECT_LE(error_of(trial, dice), error_bound(problem) + error_bound(cpu.problem()));
  } else {
    expect_within_tolerances(trial, dice);
  }
  return gpu.describe();
}

std::string expect_hooked_matches_cpu(const Problem& problem, Dice& dice) {
  Problem hooked = problem;
  hooked.load_hook = hooked.store_hook = {kWeighing};
  const Plan gpu(hooked, on_gpu());
  const Call cpu = call_of(Plan(in_double(problem), on_cpu()), direction_of(problem));
  SCOPED_TRACE(text_of(problem) + ", hooked\n" + gpu.describe());
  const auto weighing = [&](const void* from, void* to) {
    const Index count = problem.batch * count_of(problem.shape);
    std::vector<double> input(2 * count);
    weigh(static_cast<const double*>(from), input.data(), count, detail::input_type(problem).domain);
    cpu(input.data(), to);
    auto* output = static_cast<double*>(to);
    weigh(output, output, problem.batch * count_of(output_shape(problem)), detail::output_type(problem).domain);
  };
  expect_within_tolerances(trial_of(problem, dice.between(0, 3), call_of(gpu, direction_of(problem)), weighing), dice);
  return gpu.describe();
}

std::string expect_matches_cpu(const Convolution& convolution, Dice& dice) {
  const auto type = [&](ElementFormat format) {
    return ElementType{convolution.precision, convolution.domain, format};
  };
  const Operand filter(type(convolution.filter_format), convolution.filter, dice);
  const Convolver gpu(convolution, filter.gpu.data(), on_gpu());
  const Convolver cpu(in_double(convolution), filter.cpu.data(), on_cpu());
  SCOPED_TRACE(text_of(convolution) + "\n" + gpu.describe());
  const Index shift = dice.between(0, 3);
  expect_within_tolerances({span_of(type(convolution.signal_format), 1, convolution.signal, {}, shift),
                            span_of(type(convolution.output_format), 1, output_shape(convolution), {}, shift), false,
                            call_of(gpu), call_of(cpu)},
                           dice);
  return gpu.describe();
}

std::string expect_operator_matches_cpu(const Problem& problem, Domain domain, bool hooked, Dice& dice) {
  Problem apart = problem;
  apart.placement = Placement::out_of_place;
  const SpectralOperation operation = {output_shape(apart), domain};
  const Operand multiplier({problem.precision, domain}, operation.multiplier, dice);
  const Hook hook = {detail::concat("auto on_spectrum(auto z, auto at) { return z * texfft::array<",
                                    domain == Domain::real ? "texfft::Real" : "decltype(z)", ">(at, 0)[at.flat % ",
                                    count_of(operation.multiplier), "]; }")};
  const auto gpu = SpectralOperator(problem, hooked ? SpectralOperation{.hook = hook} : operation, on_gpu())
                       .with({{multiplier.gpu.data()}});
  const SpectralOperator cpu(in_double(problem), operation, on_cpu());
  SCOPED_TRACE(text_of(apart) + (hooked ? ", hooked\n" : "\n") + gpu.describe());
  const Span span = span_of(detail::input_type(problem), problem.batch, problem.shape, {}, dice.between(0, 3));
  expect_within_tolerances({span, span, problem.placement == Placement::in_place, call_of(gpu, multiplier.gpu),
                            call_of(cpu, multiplier.cpu)},
                           dice);
  return gpu.describe();
}

std::string expect_matches_cpu(const StftProblem& problem, Dice& dice) {
  StftProblem wide = problem;
  wide.frames.type = in_double(problem.frames.type);
  wide.output_format = ElementFormat::native;
  const Stft gpu(problem, on_gpu());
  SCOPED_TRACE(text_of(problem.frames) + "\n" + gpu.describe());
  const Operand window = window_of(problem.frames, dice);
  const ElementType bin = {problem.frames.type.precision, problem.power > 0 ? Domain::real : Domain::complex,
                           problem.output_format};
  const Index shift = dice.between(0, 3);
  expect_within_tolerances({signals_of(problem.frames, shift), span_of(bin, 1, gpu.output_shape(), {}, shift), false,
                            call_of(gpu, window.gpu), call_of(Stft(wide, on_cpu()), window.cpu)},
                           dice);
  return gpu.describe();
}

std::string expect_matches_cpu(const IstftProblem& problem, Dice& dice) {
  const Frames& frames = problem.frames;
  IstftProblem wide = problem;
  wide.frames.type = in_double(frames.type);
  const Istft gpu(problem, on_gpu());
  SCOPED_TRACE(text_of(frames) + "\n" + gpu.describe());
  const Operand window = window_of(frames, dice);
  const Index bins = frames.type.domain == Domain::real ? frames.length / 2 + 1 : frames.length;
  const Index shift = dice.between(0, 3);
  expect_within_tolerances(
      {span_of({frames.type.precision, Domain::complex}, frames.batch, {problem.count, bins}, {}, shift),
       signals_of(frames, shift), false, call_of(gpu, window.gpu), call_of(Istft(wide, on_cpu()), window.cpu)},
      dice);
  return gpu.describe();
}

std::string expect_matches_cpu(const WelchProblem& problem, Dice& dice) {
  WelchProblem wide = problem;
  wide.frames.type = in_double(problem.frames.type);
  const Welch gpu(problem, on_gpu());
  SCOPED_TRACE(text_of(problem.frames) + "\n" + gpu.describe());
  const Index shift = dice.between(0, 3);
  expect_within_tolerances({signals_of(problem.frames, shift),
                            span_of({problem.frames.type.precision, Domain::real}, 1, gpu.output_shape(), {}, shift),
                            false, call_of(gpu), call_of(Welch(wide, on_cpu()))},
                           dice);
  return gpu.describe();
}

std::string expect_matches_cpu(const detail::CausalProblem& problem) {
  const detail::Executable plan(graph_of(problem), on_gpu());
  expect_causal(problem, plan, convolved_on_cpu);
  return plan.describe();
}

}  // namespace texfft::test
