#pragma once

namespace texfft::detail::multi {

/// Whether the MPI library that is loaded is known to take device pointers, or `$TEXFFT_CUDA_AWARE_MPI` says that it
/// does.
bool mpi_is_cuda_aware();

}  // namespace texfft::detail::multi
