// Which pointers reach MPI. This program replaces three of MPI's functions, as its profiling interface allows, to pose
// as other builds and to count the sends from a GPU's memory.

#include <mpi.h>

#include <cstdlib>

#include <texfft/multigpu/mpi/mpi_plan.hpp>
#include <texfft/tests/multigpu/checks.hpp>

namespace {

struct Pose {
  std::string version = "Open MPI v4.1.6, package: Open MPI conda";
  int answer = 0;  ///< to the query for CUDA support
};

Pose pose;
int sends_from_gpus = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are MPI's
extern "C" int MPIX_Query_cuda_support() { return pose.answer; }

int MPI_Get_library_version(char* version, int* resultlen) {
  *resultlen = static_cast<int>(pose.version.size());
  std::copy_n(pose.version.c_str(), *resultlen + 1, version);
  return MPI_SUCCESS;
}

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  sends_from_gpus += texfft::detail::memory_of(buf) >= 0 ? 1 : 0;
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
// NOLINTEND(readability-identifier-naming)

namespace texfft::test {
namespace {

constexpr const char* kOverride = "TEXFFT_CUDA_AWARE_MPI";

class CudaAware : public testing::Test {
 protected:
  void SetUp() override { unsetenv(kOverride); }
  void TearDown() override {
    unsetenv(kOverride);
    pose = {};
  }

  static bool sends_device_pointers(const Pose& as) {
    pose = as;
    sends_from_gpus = 0;
    const MpiPlan plan({.shape = {16, 16}}, MPI_COMM_WORLD);
    const Array input(plan.device(), {Precision::f32, Domain::complex}, {plan.input_share().elements()});
    const Array output(plan.device(), {Precision::f32, Domain::complex}, {plan.output_share().elements()});
    plan.forward(input.data(), output.data());
    return sends_from_gpus > 0;
  }
};

TEST_F(CudaAware, OpenMpi4IsNotBelieved) { EXPECT_FALSE(sends_device_pointers({.answer = 1})); }

#ifdef OPEN_MPI  // whose header always declares the query
TEST_F(CudaAware, OpenMpi5IsBelieved) {
  EXPECT_TRUE(sends_device_pointers({"Open MPI v5.0.3, package: Open MPI conda", 1}));
  EXPECT_FALSE(sends_device_pointers({"Open MPI v5.0.3, package: Open MPI conda", 0}));
}
#endif

TEST_F(CudaAware, TheUserHasTheLastWord) {
  setenv(kOverride, "1", 1);
  EXPECT_TRUE(sends_device_pointers({}));
  setenv(kOverride, "0", 1);
  EXPECT_FALSE(sends_device_pointers({"Open MPI v5.0.3", 1}));
  setenv(kOverride, "yes", 1);
  EXPECT_TRUE(refuses<Error>([] { sends_device_pointers({}); }, "TEXFFT_CUDA_AWARE_MPI is 'yes', not 0 or 1"));
}

}  // namespace
}  // namespace texfft::test
