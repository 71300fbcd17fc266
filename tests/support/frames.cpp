#include <texfft/tests/support/frames.hpp>

#include <texfft/core/text.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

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

}  // namespace

std::string expect_stft(const StftProblem& problem, const Options& options) {
  const Stft stft(problem, options);
  const Data data(problem.frames, options.device);
  Values expected;
  for_each_frame(problem.frames, problem.centring, data.samples, [&](Index /*signal*/, const Values& frame) {
    const Values spectrum = windowed_spectrum(frame, data.weights, problem.frames.length);
    for (Index k = 0; k < stft.output_shape()[2]; ++k) {
      const Exact bin = spectrum[k] * static_cast<long double>(problem.scale);
      expected.push_back(problem.power > 0 ? std::pow(std::abs(bin), static_cast<long double>(problem.power)) : bin);
    }
  });
  const Precision precision = problem.frames.type.precision;
  const Array output(options.device,
                     {precision, problem.power > 0 ? Domain::real : Domain::complex, problem.output_format},
                     stft.output_shape());
  data.signals.write(data.samples);
  stft.execute(data.signals.data(), data.window.data(), output.data());
  EXPECT_LE(relative_error(output.read(), expected), tolerance_of(precision, problem.output_format))
      << text_of(problem.frames) << "\n"
      << stft.describe();
  EXPECT_TRUE(output.guards_intact());
  return stft.describe();
}

std::string expect_istft(const IstftProblem& problem, const Options& options, const Road& road) {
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
      << text_of(problem.frames) << "\n"
      << istft.describe();
  EXPECT_TRUE(data.signals.guards_intact());
  return istft.describe();
}

std::string expect_welch(WelchProblem problem, const Options& options, const Road& road) {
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
  EXPECT_LE(relative_error(first, expected), tolerance_of(data.real.precision)) << text_of(problem.frames) << "\n"
                                                                                << welch.describe();
  welch.execute(data.signals.data(), output.data());
  EXPECT_TRUE(output.read() == first && output.guards_intact());
  return welch.describe();
}

std::string text_of(const Frames& frames) {
  return detail::concat(frames.batch, " signals of ", frames.samples, " ", detail::name_of(frames.type), ", strides ",
                        detail::shape_text(frames.strides), ", frames of ", frames.length, ", hop ", frames.hop);
}

}  // namespace texfft::test
