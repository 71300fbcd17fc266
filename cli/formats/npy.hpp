#pragma once

#include <iosfwd>
#include <string>

#include <texfft/cli/array.hpp>

/// NumPy's .npy files, versions 1 to 3.
namespace texfft::cli {

struct NpyHeader {
  Shape shape;
  char kind = 'f';          ///< NumPy's letter: b, i, u, f or c
  Index element_bytes = 0;  ///< as stored
  bool big_endian = false;
  bool fortran_order = false;
  Index data_offset = 0;

  /// The type it is read as: single precision for float16, float32 and complex64, and double for all others.
  [[nodiscard]] ElementType type() const;
};

/// Refuses a stream that is shorter than its header says.
NpyHeader read_npy_header(std::istream& stream);

/// The header of a file in C order. The elements follow it as they lie in memory.
std::string npy_header(const Shape& shape, ElementType type);

/// `count` indices of the first axis, from `first` on.
Array read_npy_rows(std::istream& stream, const NpyHeader& header, Index first, Index count);

/// As a vector. In Fortran order it reads the indices of the first axis that the share touches, and otherwise no more
/// than the share.
Array read_npy_share(std::istream& stream, const NpyHeader& header, const Share& share);

void write_npy(std::ostream& stream, const Array& array);

/// Writes a share of an array of `shape` where it belongs, after room for the header.
void write_npy_share(std::ostream& stream, const Shape& shape, const Share& share, const Array& part);

}  // namespace texfft::cli
