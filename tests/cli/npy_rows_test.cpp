#include <gtest/gtest.h>

#include <numeric>
#include <sstream>

#include <texfft/cli/formats/npy.hpp>
#include <texfft/core/error.hpp>

namespace texfft::cli {
namespace {

/// Rows of a file of shape (4, 3) that stores 0, 1, ... 11.
std::vector<float> rows_of(bool fortran_order, Index first, Index count) {
  const Array stored({4, 3}, kFloat32);
  std::iota(stored.as<float>().begin(), stored.as<float>().end(), 0.F);
  std::stringstream file;
  file << npy_header(stored.shape(), stored.type());
  write_npy_share(file, stored.shape(), all_of(stored.shape()), stored);
  NpyHeader header = read_npy_header(file);
  header.fortran_order = fortran_order;
  const Array rows = read_npy_rows(file, header, first, count);
  EXPECT_EQ(rows.shape(), (Shape{count, 3}));
  return {rows.as<float>().begin(), rows.as<float>().end()};
}

TEST(NpyRows, InCOrder) { EXPECT_EQ(rows_of(false, 1, 2), (std::vector<float>{3, 4, 5, 6, 7, 8})); }

TEST(NpyRows, InFortranOrder) { EXPECT_EQ(rows_of(true, 1, 2), (std::vector<float>{1, 5, 9, 2, 6, 10})); }

TEST(NpyRows, None) {
  EXPECT_TRUE(rows_of(false, 4, 0).empty());
  EXPECT_TRUE(rows_of(true, 4, 0).empty());
}

TEST(NpyRows, PastTheEnd) { EXPECT_THROW(rows_of(false, 3, 2), InvalidArgument); }

}  // namespace
}  // namespace texfft::cli
