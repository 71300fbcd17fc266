#include <texfft/fft/cpu/chirp.hpp>

#include <texfft/fft/cpu/lanes.hpp>
#include <texfft/fft/cpu/memory.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/runtime/executable.hpp>
#include <texfft/lut/device/roots.cuh>

namespace texfft::detail {
namespace {

template <class Real>
void fill_chirp(Complex<Real>* values, Index length, int threads) {
  cpu::parallel_for(cpu::reserve_threads(threads, length), length / 2 + 1, [=](int, Index begin, Index end) {
    cpu::vectorised([=] {
      for (Index m = begin; m < end; ++m) values[m] = exact_turn<Real>(m * m, length);
    });
  });
  // (length - m)^2 = m^2 + length^2 modulo 2 length, so the second half mirrors the first, negated at odd lengths.
  const Real sign = length % 2 == 0 ? 1 : -1;
  for (Index m = length / 2 + 1; m < length; ++m) values[m] = values[length - m] * sign;
}

}  // namespace

template <class Real>
Chirp<Real>::Chirp(Index length, Index padded, int threads)
    : values(cpu::host_vector<Complex<Real>>(length)), spectrum(cpu::host_vector<Complex<Real>>(padded)) {
  fill_chirp(values.data(), length, threads);
  Graph graph = dense_transform(Kind::complex, {padded}, 1, Precision::f64, 1 / static_cast<double>(padded));
  graph.in_place = true;
  const Executable transform(graph, {.device = Device::cpu(), .threads = threads});
  auto wrapped = cpu::host_vector<Complex<double>>(padded);
  fill_chirp(wrapped.data(), length, threads);
  for (Index m = 0; m < length; ++m) wrapped[m] = wrapped[(padded - m) % padded] = conjugate(wrapped[m]);
  transform.run({{wrapped.data(), wrapped.data()}}, {});
  std::ranges::transform(wrapped, spectrum.begin(), [](Complex<double> z) { return converted<Complex<Real>>(z); });
}

template struct Chirp<float>;
template struct Chirp<double>;

}  // namespace texfft::detail
