#pragma once

#include <texfft/core/limits.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/temporary_file.hpp>

namespace texfft::test {

/// A tuning entry that sends a small problem down a road that the planner keeps for large ones.
struct Road {
  std::string entry;
  std::string words;  ///< that the description must then hold

  /// What `make(options)` gives with the entry. The CPU, and a GPU without clusters, may go their own way.
  template <class Make>
  [[nodiscard]] auto take(Options options, const Make& make) const {
    const TemporaryFile file("road", entry);
    options.tuning = file.path();
    auto made = make(options);
    if (options.device.is_gpu() && (!words.starts_with("cluster") || detail::limits_of(0).cluster_blocks > 1)) {
      EXPECT_NE(made.describe().find(words), std::string::npos) << made.describe();
      EXPECT_TRUE(words.empty() || made.describe().find("was not used") == std::string::npos) << made.describe();
    }
    return made;
  }
};

/// Of a relative L2 error, after a few transforms and a rounding to `format`.
inline double tolerance_of(Precision precision, ElementFormat format = ElementFormat::native) {
  if (format == ElementFormat::f16) return 0x1p-11;
  if (format == ElementFormat::bf16) return 0x1p-8;
  return precision == Precision::f32 ? 1e-6 : 2e-15;
}

}  // namespace texfft::test
