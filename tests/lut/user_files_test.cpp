// A user's source: what it includes, and its parameter.

#include <texfft/core/text_file.hpp>
#include <texfft/lut/table_reading.hpp>
#include <texfft/lut/user_files.hpp>
#include <texfft/tests/emulator/folder.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

using emulator::Folder;

/// Every twiddle is too long by `kExcess * N / 64`.
constexpr const char* kStretched = R"(
#include <texfft/lut/device/source.cuh>
  #  include "parts/first.cuh"  // with a remark
#include "excess.cuh"
#if 0
#include "absent.cuh"
#endif
template <class Real, int N = 1>
struct TwiddleSource {
  static constexpr texfft::Storage kStorage = texfft::Storage::none;
  static TEXFFT_DEVICE texfft::Complex<Real> lookup(const auto&, int stage, int i) {
    return texfft::exact_turn<Real>(i, 1 << stage) * (1 + Real{kExcess * N} / 64);
  }
};
)";

class UsersFiles : public GpuTest {
 protected:
  UsersFiles() {
    folder_.write("mine.cuh", kStretched);
    folder_.write("parts/first.cuh", "#pragma once\n#include \"../excess.cuh\"\n");
    write_excess(1);
  }

  /// It includes the file that includes it.
  void write_excess(int excess) const {
    folder_.write("excess.cuh",
                  detail::concat("#pragma once\n#include \"parts/first.cuh\"\nconstexpr int kExcess = ", excess, ";"));
  }

  [[nodiscard]] double excess_of(const std::string& name) const {
    return 64 * table_reading(detail::find_source(folder_.path(name)), Precision::f32, 3, 0).error;
  }

  const Folder folder_;
};

TEST_F(UsersFiles, AnEditToAnIncludedFileIsNoticed) {
  EXPECT_NEAR(excess_of("mine.cuh"), 1, 1e-4);
  write_excess(2);
  EXPECT_NEAR(excess_of("mine.cuh"), 2, 1e-4);
}

TEST_F(UsersFiles, AParameterIsADecimalTemplateArgument) { EXPECT_NEAR(excess_of("mine.cuh:010"), 10, 1e-4); }

TEST(UsersSources, AParameterIsAWholeNumberAndNothingElse) {
  for (const std::string parameter : {"", "x", "8>; int x", "8,9", "1.5", " 8", "2147483648"}) {
    EXPECT_TRUE(refuses([&] { detail::find_source("mine.cuh:" + parameter); }, "must be a whole number")) << parameter;
  }
  const Folder folder;
  folder.write("a.cuh:1/b.cuh", "");
  EXPECT_EQ(detail::find_source(folder.path("a.cuh:1/b.cuh")).type(Precision::f32), "::TwiddleSource<float>");
  EXPECT_EQ(detail::find_source(folder.path("a.cuh:1/b.cuh:-3")).type(Precision::f32), "::TwiddleSource<float, -3>");
}

TEST(UsersSources, AnEditToACudaHeaderChangesTheKeyOnlyIfItIsIncluded) {
  const Folder folder;
  folder.write("mine.cuh", "#include <std/outer>");
  folder.write("cuda/std/outer", "#include \"inner.h\"");
  folder.write("cuda/std/inner.h", "#include <std/outer>\n#include <last.h>");
  const auto key_after = [&](const std::string& name, const std::string& text) {
    folder.write(name, text);
    const detail::UserFiles files = detail::read_user_files(folder.path("mine.cuh"), {folder.path("cuda")});
    return detail::fingerprint({.extra_headers = files.headers, .disk_headers = files.cuda_headers}, 90);
  };
  const std::string first = key_after("cuda/last.h", "int a;");
  EXPECT_EQ(key_after("cuda/other.h", "int b;"), first);
  EXPECT_NE(key_after("cuda/last.h", "int b;"), first);
}

TEST(UsersSources, EveryIncludedFileIsFollowedOrRefused) {
  const Folder folder;
  folder.write("mine.cuh", "#include <" + folder.path("part.cuh") + ">");
  folder.write("part.cuh", "int part;");
  EXPECT_NE(detail::read_user_files(folder.path("mine.cuh"), {}).text().find("int part;"), std::string::npos);
  folder.write("part.cuh", "#include NAME");
  EXPECT_TRUE(refuses([&] { detail::read_user_files(folder.path("mine.cuh")); }, "part.cuh: write out the name"));
}

TEST(UsersSources, TheLibrarysHeadersAreNeverTakenFromACheckoutBesideTheSource) {
  const Folder folder;
  folder.write("mine.cuh", "#include \"texfft/lut/device/source.cuh\"");
  folder.write("texfft/lut/device/source.cuh", "");
  EXPECT_EQ(detail::read_user_files(folder.path("mine.cuh")).headers.size(), 1);
}

/// The emulator's compiler cannot read CUDA's header. This rounds to 11 bits and packs them in 16, as that does.
constexpr const char* kHalfStandIn = R"(
struct __half2 { short x, y; };
inline short to_half(float x) { return short((__builtin_bit_cast(unsigned, x * 0x1p-112F) + 0x1000 >> 13 & 0x7fff) | (x < 0) << 15); }
inline float from_half(short h) { return __builtin_bit_cast(float, (h & 0x7fff) << 13) * (h < 0 ? -0x1p112F : 0x1p112F); }
inline __half2 __floats2half2_rn(float x, float y) { return {to_half(x), to_half(y)}; }
inline float __low2float(__half2 h) { return from_half(h.x); }
inline float __high2float(__half2 h) { return from_half(h.y); }
)";

TEST_F(UsersFiles, TheFp16ExampleIsRightToHalfPrecision) {
  std::string path = TEXFFT_SOURCE_DIR "/docs/examples/fp16.cuh";
  if (emulated()) {
    const std::string include = "#include <cuda_fp16.h>";
    std::string text = detail::read_text_file(path);
    folder_.write("fp16.cuh", text.replace(text.find(include), include.size(), kHalfStandIn));
    path = folder_.path("fp16.cuh");
  }
  constexpr double kRounded16 = 3.46e-4;  // 2^-12 in each part
  EXPECT_LE(table_reading(detail::find_source(path), Precision::f32, 11, 0).error, kRounded16);
  expect_matches_reference({.shape = {2048}, .batch = 3}, {device(), path}, kRounded16 * 11 / 2);
}

}  // namespace
}  // namespace texfft::test
