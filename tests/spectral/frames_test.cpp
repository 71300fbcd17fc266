#include <texfft/spectral/stft.hpp>
#include <texfft/spectral/welch.hpp>

#include <texfft/tests/support/transform.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

constexpr ElementType kFloat = {Precision::f32, Domain::real};
constexpr ElementType kDouble = {Precision::f64, Domain::real};
constexpr ElementType kComplex = {Precision::f32, Domain::complex};
constexpr ElementType kRadio = {Precision::f32, Domain::complex, ElementFormat::i16};

/// Seeded signals, and a seeded window that is nowhere near 0.
struct Data {
  Data(const Frames& frames, Device device)
      : real({frames.type.precision, Domain::real}),
        signals(device, frames.type, {frames.batch, frames.samples}, frames.strides),
        window(device, real, {frames.length}),
        samples(random_values(frames.batch * frames.samples, frames.type)),
        weights(random_values(frames.length, real, 2)) {
    for (Exact& weight : weights) weight += 1;
    window.write(weights);
    weights = window.read();
  }

  ElementType real;
  Array signals;
  Array window;
  Values samples;
  Values weights;
};

Exact sample_of(const Exact* signal, Index samples, Index i, Centring centring) {
  if (i >= 0 && i < samples) return signal[i];
  if (centring == Centring::constant) return 0;
  if (centring == Centring::circular) return signal[(i + samples) % samples];
  if (centring == Centring::replicate) return signal[i < 0 ? 0 : samples - 1];
  return signal[i < 0 ? -i : 2 * (samples - 1) - i];
}

/// Calls `action(signal, frame's samples)` for each frame, in order.
void for_each_frame(const Frames& frames, Centring centring, const Values& samples, const auto& action) {
  const Index margin = centring == Centring::none ? 0 : frames.length / 2;
  for (Index signal = 0; signal < frames.batch; ++signal) {
    for (Index first = -margin; first + frames.length <= frames.samples + margin; first += frames.hop) {
      Values frame;
      for (Index j = 0; j < frames.length; ++j) {
        frame.push_back(sample_of(&samples[signal * frames.samples], frames.samples, first + j, centring));
      }
      action(signal, frame);
    }
  }
}

Values windowed_spectrum(Values frame, const Values& weights, Index length) {
  for (std::size_t j = 0; j < frame.size(); ++j) frame[j] *= weights[j];
  frame.resize(length);
  return reference_dft(frame);
}

TEXFFT_DEVICE_SUITE(Framed);

TEST_P(Framed, StftMatchesItsDefinition) {
  std::vector<StftProblem> problems = {
      {{200, 2, 64, 16}},
      {.frames = {91, 2, 30, 7, kDouble, {1, 2}}, .centring = Centring::circular, .scale = 0.5, .power = 1},
      {.frames = {100, 1, 37, 40, kRadio}, .centring = Centring::constant, .power = 1.5},
  };
  if (!emulated()) {
    problems.insert(problems.end(), {{.frames = {48000, 3, 400, 160}, .power = 2},
                                     {.frames = {5, 1, 9, 1}, .centring = Centring::replicate, .one_sided = false},
                                     {.frames = {1000, 2, 225, 100}, .centring = Centring::none},
                                     {.frames = {3000, 2, 74, 10}, .output_format = ElementFormat::f16},
                                     {{300000, 1, 65536, 30001}}});
  }
  for (const StftProblem& problem : problems) {
    const Stft stft(problem, options());
    const Data data(problem.frames, device());
    Values expected;
    for_each_frame(problem.frames, problem.centring, data.samples, [&](Index /*signal*/, const Values& frame) {
      const Values spectrum = windowed_spectrum(frame, data.weights, problem.frames.length);
      for (Index k = 0; k < stft.output_shape()[2]; ++k) {
        const Exact bin = spectrum[k] * static_cast<long double>(problem.scale);
        expected.push_back(problem.power > 0 ? std::pow(std::abs(bin), static_cast<long double>(problem.power)) : bin);
      }
    });
    const Precision precision = problem.frames.type.precision;
    const Array output(device(), {precision, problem.power > 0 ? Domain::real : Domain::complex, problem.output_format},
                       stft.output_shape());
    data.signals.write(data.samples);
    stft.execute(data.signals.data(), data.window.data(), output.data());
    EXPECT_LE(relative_error(output.read(), expected), tolerance_of(precision, problem.output_format))
        << stft.describe();
    EXPECT_TRUE(output.guards_intact());
  }
}

/// The spectrum is noise, so that a frame which is lost or added twice shows.
void expect_inverse(const IstftProblem& problem, const Options& options, const Road& road) {
  const Frames& frames = problem.frames;
  const Istft istft = road.take(options, [&](const Options& tuned) { return Istft(problem, tuned); });
  const Data data(frames, options.device);
  const bool real = frames.type.domain == Domain::real;
  const Problem rows = {.shape = {real ? frames.length / 2 + 1 : frames.length},
                        .batch = frames.batch * problem.count,
                        .kind = real ? Kind::complex_to_real : Kind::complex,
                        .lengths = {frames.length}};
  const ElementType type = {frames.type.precision, Domain::complex};
  const Values bins = random_values(rows.batch * rows.shape[0], type);
  const Values pieces = reference_transform(rows, Direction::inverse, bins);
  Values expected(data.samples.size());
  Values squares(data.samples.size());
  for (Index i = 0; i < std::ssize(pieces); ++i) {
    const Index row = i / frames.length;
    const Index sample =
        row % problem.count * frames.hop + i % frames.length - (problem.centred ? frames.length / 2 : 0);
    if (sample < 0 || sample >= frames.samples) continue;
    const Exact weight = data.weights[i % frames.length];
    expected[row / problem.count * frames.samples + sample] += pieces[i] * weight;
    squares[row / problem.count * frames.samples + sample] += weight * weight;
  }
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] /= squares[i] == Exact{} ? 1 : squares[i];

  const Array spectrum(options.device, type, {frames.batch, problem.count, rows.shape[0]}, problem.spectrum_strides);
  spectrum.write(bins);
  istft.execute(spectrum.data(), data.window.data(), data.signals.data());
  EXPECT_LE(relative_error(data.signals.read(), expected), tolerance_of(type.precision, frames.type.format))
      << istft.describe();
  EXPECT_TRUE(data.signals.guards_intact());
}

TEST_P(Framed, IstftMatchesItsDefinition) {
  // One line to a block, and one block to a multiprocessor, make runs of several frames.
  const auto in_runs = [](const std::string& signature, const std::string& method) {
    return Road{"f32 summed " + signature + " | 0 | " + method, "on chip"};
  };
  expect_inverse({{2001, 2, 32, 8}, 249}, options(), in_runs("c2r rows 4", "4.4/1 t32 r1 ahead8"));
  expect_inverse({{1500, 1, 15, 4}, 380, false}, options(), in_runs("odd-c2r rows n15", "3.5/1 t32 r1 coalesce-store"));
  expect_inverse({.frames = {90, 2, 16, 3, kComplex, {1, 2}}, .count = 30, .spectrum_strides = {480, 1, 30}}, options(),
                 {"", "from the workspace"});
  if (emulated()) return;
  expect_inverse({{by_device(20000, 0, 1000000), 3, 1024, 256}, by_device(79, 0, 3907)}, options(), {"", "on chip"});
  expect_inverse({{48000, 9, 400, 160, {Precision::f32, Domain::real, ElementFormat::f16}}, 301}, options(),
                 {"", "on chip"});
  expect_inverse({{9000, 2, 74, 37, kDouble}, 240}, options(), {"", "on chip"});
  expect_inverse({{9000, 2, 37, 37, kComplex}, 240}, options(), {"", "on chip"});
  expect_inverse({{70000, 1, 65536, 32768}, 3}, options(), {"", "from the workspace"});
}

Values detrended(Values frame, Detrend detrend) {
  const long double middle = (static_cast<long double>(frame.size()) - 1) / 2;
  Exact sum;
  Exact moment;
  long double squares = 0;
  for (std::size_t j = 0; j < frame.size() && detrend != Detrend::none; ++j) {
    sum += frame[j];
    moment += frame[j] * (j - middle);
    squares += (j - middle) * (j - middle);
  }
  const Exact slope = detrend == Detrend::linear ? moment / squares : 0;
  for (std::size_t j = 0; j < frame.size(); ++j)
    frame[j] -= sum / static_cast<long double>(frame.size()) + slope * (j - middle);
  return frame;
}

void expect_welch(WelchProblem problem, const Options& options, const Road& road = {}) {
  const Frames& frames = problem.frames;
  const Data data(frames, options.device);
  long double sum = 0;
  long double squares = 0;
  for (const Exact& weight : data.weights) {
    problem.window.push_back(static_cast<double>(weight.real()));
    sum += weight.real();
    squares += std::norm(weight);
  }
  const Welch welch = road.take(options, [&](const Options& tuned) { return Welch(problem, tuned); });
  const Index length = std::max(problem.transform_length, frames.length);
  const Index bins = welch.output_shape().back();
  const Index terms = problem.averaged ? (frames.samples - frames.length) / frames.hop + 1 : 1;
  const long double divisor = terms * (problem.scaling == Scaling::density ? squares * problem.sample_rate : sum * sum);
  Values expected(count_of(welch.output_shape()));
  Index segment = 0;
  for_each_frame(frames, Centring::none, data.samples, [&](Index signal, const Values& frame) {
    const Values spectrum = windowed_spectrum(detrended(frame, problem.detrend), data.weights, length);
    const Index row = problem.averaged ? signal : segment++;
    for (Index k = 0; k < length; ++k)
      expected[row * bins + (k < bins ? k : length - k)] += std::norm(spectrum[k]) / divisor;
  });

  const Array output(options.device, data.real, welch.output_shape());
  data.signals.write(data.samples);
  welch.execute(data.signals.data(), output.data());
  const Values first = output.read();
  EXPECT_LE(relative_error(first, expected), tolerance_of(data.real.precision)) << welch.describe();
  welch.execute(data.signals.data(), output.data());
  EXPECT_TRUE(output.read() == first && output.guards_intact());
}

TEST_P(Framed, WelchMatchesItsDefinitionWithTheSameBitsAgain) {
  expect_welch({.frames = {3000, 1, 16, 7, kRadio}, .detrend = Detrend::none, .sample_rate = 48}, options(),
               {"f32 summed complex rows 4 | 0 | 4.4/1 t32 r1 ahead8", "4.4/1"});
  expect_welch({.frames = {2000, 3, 50, 25, kFloat, {1, 3}}, .transform_length = 60, .detrend = Detrend::linear},
               options(), {"f32 summed r2c columns n30 | 0 | 5.6/1 t32 r1", "5.6/1"});
  if (emulated()) return;
  expect_welch({.frames = {300, 2, 33, 11, kDouble}, .scaling = Scaling::spectrum, .averaged = false}, options());
  expect_welch({.frames = {1 << 20, 1, 256, 128}}, options());
  expect_welch({.frames = {by_device(1 << 15, 0, 1 << 21), 2, 4096, 2048, kComplex}}, options());
  expect_welch({.frames = {50000, 2, 37, 20}, .one_sided = false}, options());
  expect_welch({.frames = {50000, 2, 225, 100}}, options());
  expect_welch({.frames = {400000, 1, 65536, 32768}}, options());
}

TEST(CpuFramed, BadProblemsAreRefused) {
  const Options cpu = {.device = Device::cpu()};
  EXPECT_TRUE(refuses([&] { Stft({{100, 1, 16, 0}}, cpu); }, "its hop 0"));
  EXPECT_TRUE(refuses([&] { Stft({{8, 1, 16, 4}}, cpu); }, "too short to reflect 8"));
  EXPECT_TRUE(refuses([&] { Welch({{8, 1, 16, 4}}, cpu); }, "shorter than a frame of 16"));
  EXPECT_TRUE(refuses([&] { Welch({{80, 1, 16, 4}, {1, 2}}, cpu); }, "the window has 2 values"));
  EXPECT_TRUE(refuses([&] { Istft({{80, 1, 16, 17}, 3}, cpu); }, "leaves gaps"));
}

}  // namespace
}  // namespace texfft::test
