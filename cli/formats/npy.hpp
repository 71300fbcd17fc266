#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include <texfft/cli/array.hpp>

/// NumPy's .npy files, versions 1 to 3, and files of raw samples, which are such data with no header.
namespace texfft::cli {

struct NpyHeader {
  Shape shape;
  char kind = 'f';         ///< NumPy's letter for one real number: b, i, u or f
  Index number_bytes = 0;  ///< as stored
  Index parts = 1;         ///< numbers in an element: 2 if it is complex
  bool scaled = false;     ///< an integer's full scale is read as 1, as in a recording
  bool big_endian = false;
  bool fortran_order = false;
  Index data_offset = 0;

  [[nodiscard]] Index element_bytes() const { return parts * number_bytes; }
  /// The type it is read as: single precision for floats of up to 32 bits and scaled integers of up to 16.
  [[nodiscard]] ElementType type() const;
};

/// Refuses a stream that is shorter than its header says.
NpyHeader read_npy_header(std::istream& stream);

/// "i16", and "ci16" for pairs of I and Q, and so on.
std::vector<std::string> raw_type_names();

/// Describes the whole samples in `file_bytes` of a little-endian type, which is one of those.
NpyHeader raw_header(std::string_view name, Index file_bytes);

/// The header of a file in C order. The elements follow it as they lie in memory.
std::string npy_header(const Shape& shape, ElementType type);

/// `count` indices of the first axis, from `first` on.
Array read_npy_rows(std::istream& stream, const NpyHeader& header, Index first, Index count);

/// As a vector. In Fortran order it reads the indices of the first axis that the share touches, and otherwise no more
/// than the share.
Array read_npy_share(std::istream& stream, const NpyHeader& header, const Share& share);

/// Writes a share of an array of `shape` where it belongs, after room for the header.
void write_npy_share(std::ostream& stream, const Shape& shape, const Share& share, const Array& part);

}  // namespace texfft::cli
