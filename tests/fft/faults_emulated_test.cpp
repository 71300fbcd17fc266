#include <gtest/gtest-spi.h>

#include <algorithm>

#include <texfft/tests/emulator/emulator.hpp>
#include <texfft/tests/fft/methods.hpp>
#include <texfft/tests/support/device_test.hpp>

// Proof that the suite bites: each fault planted in the real kernel source must fail a case that passes without it.

namespace texfft::test {
namespace {

struct Fault {
  std::string name;
  std::string method;  ///< of `forced_methods`
  std::string header;
  std::string old_text;
  std::string new_text;
};

bool fails(const ForcedMethod& forced) {
  testing::TestPartResultArray failures;
  const testing::ScopedFakeTestPartResultReporter intercept(&failures);
  try {
    expect_matches_reference(forced.plan({.device = Device::gpu(0)}));
  } catch (const DeviceError&) {
    return true;
  }
  return failures.size() > 0;
}

using PlantedFaults = testing::TestWithParam<Fault>;

TEST_P(PlantedFaults, AreCaught) {
  const Fault& fault = GetParam();
  const std::vector<ForcedMethod> methods = forced_methods();
  const ForcedMethod& forced = *std::ranges::find(methods, fault.method, &ForcedMethod::name);
  const emulator::ScopedMachine machine;
  ASSERT_FALSE(fails(forced));
  const auto planted = emulator::plant("texfft/fft/device/" + fault.header, fault.old_text, fault.new_text);
  EXPECT_TRUE(fails(forced));
}

INSTANTIATE_TEST_SUITE_P(
    , PlantedFaults,
    testing::Values(
        Fault{"WrongIndex", "Block", "block_fft.cuh", "slot(r * kDone)", "slot(r)"},
        Fault{"NoBarrierBeforeReading", "Block", "block_fft.cuh", "    block_barrier();", ""},
        Fault{"NoBarrierBeforeWriting", "Block", "block_fft.cuh", "if (in_use) block_barrier();", ""},
        Fault{"NoClusterBarrier", "Cluster", "handover.cuh", "cluster_barrier();  //", "block_barrier();  //"},
        Fault{"NoWaitForTheMbarrier", "Cluster", "handover.cuh", "await_stores(mbarrier, round, ", "(void)(round, "},
        Fault{"NoWaitForTheLegBefore", "Trailing", "pace.cuh", "drawn.exists && drawn.leg > 0", "false"},
        Fault{"NoWaitForTheRing", "Ring", "pace.cuh", "earlier >= 0", "false"}),
    [](const auto& fault) { return fault.param.name; });

}  // namespace
}  // namespace texfft::test
