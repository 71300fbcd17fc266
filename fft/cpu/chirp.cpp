#include <texfft/fft/cpu/chirp.hpp>

#include <texfft/fft/cpu/passes.hpp>
#include <texfft/fft/cpu/threads.hpp>

namespace texfft::detail::cpu {

template <class Real>
Chirp<Real>::Chirp(Index length, Index outputs, Index padded, int threads)
    : values(host_vector<Complex<Real>>(length)) {
  auto wrapped = host_vector<Complex<double>>(padded);
  const auto set = [&](Index m, Complex<double> c) {
    values[m] = converted<Complex<Real>>(c);
    if (m > 0) wrapped[padded - m] = conjugate(c);
    if (m < outputs) wrapped[m] = conjugate(c);
  };
  // (length - m)^2 = m^2 + length^2 modulo 2 length, so the second half mirrors the first, negated at odd lengths.
  parallel_for(reserve_threads(threads, length), length / 2 + 1, [&](int, Index begin, Index end) {
    for (Index m = begin; m < end; ++m) {
      const Complex<double> c = root_of<double>(m * m, 2 * length);
      set(m, c);
      if (m > 0) set(length - m, c * (length % 2 == 0 ? 1 : -1));
    }
  });
  transform_table(wrapped, threads);
  spectrum = rounded<Real>(wrapped, padded);
}

template struct Chirp<float>;
template struct Chirp<double>;

}  // namespace texfft::detail::cpu
