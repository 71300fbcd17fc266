#include <texfft/cli/formats/raw.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <istream>
#include <type_traits>

#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

/// An unsigned integer has its zero in the middle of its range, as in an 8-bit WAV file.
template <class Real, class Stored>
Real scaled(Stored number) {
  if constexpr (std::is_floating_point_v<Stored>) return number;
  constexpr auto kFullScale = static_cast<Real>(std::uint64_t{1} << (8 * sizeof(Stored) - 1));
  return static_cast<Real>(number) / kFullScale - (std::is_unsigned_v<Stored> ? 1 : 0);
}

template <class Stored, class Real>
void fill_with_samples(std::istream& stream, const Array& array) {
  constexpr std::size_t kChunk = 1 << 14;
  std::vector<Stored> chunk;
  for (std::span left = array.as<Real>(); !left.empty(); left = left.subspan(chunk.size())) {
    chunk.resize(std::min(left.size(), kChunk));
    if (!stream.read(reinterpret_cast<char*>(chunk.data()), std::span(chunk).size_bytes())) {
      refuse("its samples could not be read to the end");
    }
    std::ranges::transform(chunk, left.begin(), scaled<Real, Stored>);
  }
}

struct Number {
  std::string_view name;
  Index bytes;
  Precision precision;
  void (*read)(std::istream&, const Array&);
};

template <class Stored, class Real>
constexpr Number number(std::string_view name) {
  return {name, sizeof(Stored), sizeof(Real) == 4 ? Precision::f32 : Precision::f64, fill_with_samples<Stored, Real>};
}

constexpr std::array kNumbers = {number<std::int8_t, float>("i8"),   number<std::uint8_t, float>("u8"),
                                 number<std::int16_t, float>("i16"), number<std::int32_t, double>("i32"),
                                 number<float, float>("f32"),        number<double, double>("f64")};

}  // namespace

std::vector<std::string> raw_type_names() {
  std::vector<std::string> names;
  for (const char* prefix : {"", "c"}) {
    for (const Number& number : kNumbers) names.push_back(detail::concat(prefix, number.name));
  }
  return names;
}

RawReader::RawReader(std::istream& stream, std::string_view name) : stream_(stream) {
  const bool pairs = name.starts_with('c');
  const Number& number = *std::ranges::find(kNumbers, name.substr(pairs ? 1 : 0), &Number::name);
  read_numbers_ = number.read;
  type_ = {number.precision, pairs ? Domain::complex : Domain::real};
  sample_bytes_ = number.bytes * (pairs ? 2 : 1);
  const Index bytes = stream.seekg(0, std::ios::end).tellg();
  if (bytes < sample_bytes_) refuse("it has ", bytes, " bytes, and one sample of ", name, " takes ", sample_bytes_);
  samples_ = bytes / sample_bytes_;
  spare_bytes_ = bytes % sample_bytes_;
}

Array RawReader::read(Index first, Index count) {
  Array piece({count}, type_);
  read_numbers_(stream_.seekg(first * sample_bytes_), piece);
  return piece;
}

}  // namespace texfft::cli
