#pragma once

// The kernels around the transform that gives the spectrum of Bluestein's chirp: see fft/runtime/chirp_table.cpp.

#include <texfft/core/device/hardware.cuh>
#include <texfft/fft/device/chirp_piece.cuh>
#include <texfft/lut/device/storage.cuh>

namespace texfft::detail {

/// The signal whose transform is the piece: the wrapped conjugate chirp, shifted in frequency and summed over its
/// parts.
template <class Wide>
TEXFFT_KERNEL(kTableThreads, 1)
fold_chirp(Complex<Wide>* signal, const ChirpPiece piece) {
  const Index point = Index{block_index()} * kTableThreads + thread_index();
  if (point >= piece.points) return;
  const Index padded = piece.points * piece.pieces;
  Complex<Wide> sum = {0, 0};
  for (Index n = point; n < padded; n += piece.points) {
    const Index m = n < piece.outputs ? n : padded - n;
    if (m >= piece.length) continue;
    const Complex<Wide> value = conjugate(exact_turn<Wide>(m * m, piece.length));
    sum = sum + (piece.number == 0 ? value : value * exact_turn<Wide>(2 * n * piece.number, padded));
  }
  signal[point] = sum;
}

/// Rounds each frequency of the piece, and stores it where the round trip reads it.
template <class Real>
TEXFFT_KERNEL(kTableThreads, 1)
place_chirp_spectrum(Complex<Real>* table, const Complex<double>* spectrum, const ChirpPiece piece) {
  const Index point = Index{block_index()} * kTableThreads + thread_index();
  if (point >= piece.points) return;
  Index rest = point * piece.pieces + piece.number;
  Index place = 0;
  for (int digit = 0; rest > 0; rest /= piece.extents[digit++])
    place += rest % piece.extents[digit] * piece.weights[digit];
  table[place] = {static_cast<Real>(spectrum[point].re), static_cast<Real>(spectrum[point].im)};
}

}  // namespace texfft::detail
