#include <gtest/gtest.h>
#ifdef TEXFFT_HAS_MPI
#include <mpi.h>
#endif

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
#ifdef TEXFFT_HAS_MPI
  MPI_Init(&argc, &argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
#else
  return RUN_ALL_TESTS();
#endif
}
