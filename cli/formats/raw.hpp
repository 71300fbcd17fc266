#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include <texfft/cli/array.hpp>

/// Files that hold little-endian samples and nothing else. Full scale is 1, as in a recording.
namespace texfft::cli {

/// "i16", and "ci16" for pairs of I and Q, and so on.
std::vector<std::string> raw_type_names();

class RawReader {
 public:
  /// The stream must outlive the reader. `name` is one of `raw_type_names`.
  RawReader(std::istream& stream, std::string_view name);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] Index samples() const { return samples_; }
  /// The bytes after the last whole sample.
  [[nodiscard]] Index spare_bytes() const { return spare_bytes_; }

  /// `count` samples, from `first` on.
  Array read(Index first, Index count);

 private:
  std::istream& stream_;
  void (*read_numbers_)(std::istream&, const Array&);
  ElementType type_;
  Index sample_bytes_;
  Index samples_;
  Index spare_bytes_;
};

}  // namespace texfft::cli
