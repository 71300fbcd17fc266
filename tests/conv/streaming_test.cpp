#include <texfft/conv/streaming.hpp>

#include <texfft/conv/rows.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/device_test.hpp>

namespace texfft::test {
namespace {

TEXFFT_DEVICE_SUITE(Streaming);

/// Streams the signal of `whole` in random pieces of up to `longest`, and joins the outputs.
Values streamed(StreamingConvolver& convolver, const Convolution& whole, const Values& signal, Dice& dice,
                Index longest) {
  const Index length = whole.signal.back();
  const Index signal_rows = count_of(whole.signal) / length;
  std::vector<Values> rows(count_of(output_shape(whole)) / output_shape(whole).back());
  const auto collect = [&](Index count, auto call) {
    const Array output(convolver.device(), type_of(whole), {std::ssize(rows), count});
    EXPECT_EQ(call(output.data()), count);
    EXPECT_TRUE(output.guards_intact());
    const Values values = output.read();
    for (Index i = 0; i < std::ssize(values); ++i) rows[i / count].push_back(values[i]);
  };

  for (Index start = 0, samples = 0; start < length; start += samples) {
    samples = std::min(dice.between(0, longest), length - start);
    Values values;
    for (Index i = 0; i < signal_rows * samples; ++i)
      values.push_back(signal[i / samples * length + start + i % samples]);
    const Array piece(convolver.device(), type_of(whole), {signal_rows, samples});
    piece.write(values);
    collect(convolver.push_count(samples), [&](void* output) { return convolver.push(piece.data(), samples, output); });
  }
  collect(convolver.finish_count(), [&](void* output) { return convolver.finish(output); });

  Values joined;
  for (const Values& row : rows) joined.insert(joined.end(), row.begin(), row.end());
  return joined;
}

/// Streams signals of these lengths, one after another, through one convolver.
void expect_streams(Convolution convolution, const Shape& lengths, Dice& dice, const Options& options) {
  // Positive taps: the border of a very short signal is constant, and would otherwise sum to nearly nothing.
  Values filter = random_values(count_of(convolution.filter), type_of(convolution), 2);
  for (Exact& tap : filter) tap.real(std::abs(tap.real()));
  const Array taps(Device::cpu(), type_of(convolution), convolution.filter);
  taps.write(filter);
  StreamingConvolver convolver(convolution, taps.data(), options);
  for (const Index length : lengths) {
    convolution.signal.back() = length;
    const Values signal = random_values(count_of(convolution.signal), type_of(convolution), length);
    const Values output = streamed(convolver, convolution, signal, dice, dice.pick<Index>({length / 16 + 1, length}));
    ASSERT_LE(relative_error(output, reference_convolution(convolution, signal, filter)), error_bound(convolution))
        << text_of(convolution);
  }
}

TEST_P(Streaming, GivesWhatOneCallWould) {
  Dice dice(1);
  for (int i = 0; i < by_device(400, 16, 60); ++i) {
    const Index taps = on_gpu() ? 6 : dice.between(1, 12);
    Convolution convolution = {.signal = {16, dice.between(1, 40)}, .filter = {taps}};
    randomise_mode(dice, convolution);
    if (convolution.mode == Mode::circular || convolution.boundary == Boundary::wrap) continue;
    expect_streams(convolution, {dice.between(1, taps), dice.between(taps, 2 * taps), 90}, dice, options());
  }
}

TEST_P(Streaming, FeedsChannelsToABankOfFilters) {
  Dice dice(2);
  expect_streams(
      {.signal = {2, 1, 1000}, .filter = {3, 65}, .precision = Precision::f64, .domain = Domain::complex, .axes = {-1}},
      {3456}, dice, options());
}

TEST_P(Streaming, AnswersAtOnceInFullMode) {
  const std::vector<float> filter = {1, 10};
  StreamingConvolver convolver({.signal = {8}, .filter = {2}}, filter.data(), options());
  EXPECT_EQ(convolver.push_count(1), 1);
  EXPECT_EQ(convolver.finish(static_cast<float*>(nullptr)), 0);
}

TEST_P(Streaming, MovesColumnsOfAPieceWiderThanTheLargestPitch) {
  const Index width = Index{1} << 29;  // 2 GiB, of which each row's first columns alone are touched
  const auto piece = std::make_unique_for_overwrite<float[]>(width + 4);
  for (int i = 0; i < 4; ++i) std::tie(piece[i], piece[width + i]) = std::pair(i + 1.0F, i + 5.0F);
  std::vector<float> output(8);
  const auto window = detail::Rows::allocate(device(), {2, 3}, {Precision::f32, Domain::real});
  window.copy(0, window.like(piece.get(), width), 1, 3, nullptr);
  window.like(output.data(), 4).copy(1, window, 0, 3, nullptr);
  EXPECT_EQ(output, (std::vector<float>{0, 2, 3, 4, 0, 6, 7, 8}));
}

TEST_P(Streaming, RefusesWhatCannotStream) {
  const std::vector<float> filter(4);
  const auto making = [&](const Convolution& convolution) {
    return [&filter, convolution] { const StreamingConvolver convolver(convolution, filter.data(), options()); };
  };
  EXPECT_TRUE(refuses<Unsupported>(making({.signal = {8}, .filter = {4}, .mode = Mode::circular}), "signal's end"));
  EXPECT_TRUE(refuses<Unsupported>(making({.signal = {8}, .filter = {4}, .boundary = Boundary::wrap}), "signal's end"));
  EXPECT_TRUE(refuses<Unsupported>(making({.signal = {8, 8}, .filter = {2, 2}}), "last axis"));
  EXPECT_TRUE(refuses<Unsupported>(making({.signal = {8, 2}, .filter = {2, 2}, .axes = {0}}), "last axis"));

  StreamingConvolver convolver({.signal = {8}, .filter = {2}}, filter.data(), options());
  const Array array(device(), {Precision::f32, Domain::real}, {8});
  EXPECT_TRUE(refuses([&] { convolver.push(array.data(), -1, array.data(4)); }, "-1 samples"));
  EXPECT_TRUE(refuses([&] { convolver.push(array.data(), 4, array.data(3)); }, "overlaps"));
}

}  // namespace
}  // namespace texfft::test
