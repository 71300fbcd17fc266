#include <cmath>
#include <complex>
#include <iostream>
#include <vector>

#include <texfft/conv/convolver.hpp>
#include <texfft/conv/padding.hpp>
#include <texfft/conv/streaming.hpp>
#include <texfft/fft/fast_length.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/lut/twiddle_table.hpp>
#include <texfft/multigpu/multi_convolver.hpp>
#include <texfft/multigpu/multi_plan.hpp>

static_assert(texfft::Device::cpu() != texfft::Device::automatic());

int main() {
  const texfft::Options on_cpu = {.device = texfft::Device::cpu()};
  const std::vector<float> signal = {1, 2, 3, 4};
  const std::vector<float> taps = {1, 10};

  std::vector<std::complex<float>> spectrum(3);
  texfft::Plan({.shape = {4}, .kind = texfft::Kind::real_to_complex}, on_cpu).forward(signal.data(), spectrum.data());
  for (const auto value : spectrum) std::cout << std::lround(value.real()) << ' ';

  std::vector<float> convolved(5);
  texfft::Convolver({.signal = {4}, .filter = {2}}, taps.data(), on_cpu).execute(signal.data(), convolved.data());
  for (const float value : convolved) std::cout << std::lround(value) << ' ';
}
