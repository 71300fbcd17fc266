#include <texfft/tests/support/narrow_convolution.hpp>

namespace texfft::test {

void expect_rounded_once(const Convolution& convolution, Device device, const ConvolveStored& run) {
  const auto array = [&](ElementFormat format, const Shape& shape) {
    return Stored(device, {convolution.precision, convolution.domain, format}, count_of(shape));
  };
  const Stored signal = array(convolution.signal_format, convolution.signal);
  const Stored filter = array(convolution.filter_format, convolution.filter);
  const Stored output = array(convolution.output_format, output_shape(convolution));
  const Values exact = reference_convolution(convolution, signal.randomise(1, 40), filter.randomise(2, 40));
  run(filter, signal, output);
  EXPECT_TRUE(output.holds_rounded(exact, exact)) << text_of(convolution);
}

std::string expect_convolves(const Convolution& convolution, const Options& options) {
  std::string description;
  expect_rounded_once(convolution, options.device,
                      [&](const Stored& filter, const Stored& signal, const Stored& output) {
                        const Convolver convolver(convolution, filter.data(), options);
                        convolver.execute(signal.data(), output.data());
                        description = convolver.describe();
                      });
  return description;
}

}  // namespace texfft::test
