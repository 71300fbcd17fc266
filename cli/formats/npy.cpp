#include <texfft/cli/formats/npy.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <istream>
#include <ostream>
#include <utility>

#include <texfft/cli/messages.hpp>
#include <texfft/core/device/narrow.cuh>

namespace texfft::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

void read_bytes(std::istream& stream, void* target, Index bytes) {
  if (!stream.read(static_cast<char*>(target), bytes)) refuse("its data could not be read to the end");
}

/// Reads `count` numbers: straight into place if they are stored as they are wanted, else through a small buffer.
template <class Stored, class Real>
void read_numbers(std::istream& stream, bool big_endian, void* target, Index count) {
  if (std::is_same_v<Stored, Real> && !big_endian) return read_bytes(stream, target, count * sizeof(Real));
  constexpr Index kChunk = Index{1} << 14;
  std::vector<std::array<char, sizeof(Stored)>> chunk;
  Real* next = static_cast<Real*>(target);
  for (Index left = count; left > 0; left -= kChunk) {
    chunk.resize(std::min(left, kChunk));
    read_bytes(stream, chunk.data(), chunk.size() * sizeof(Stored));
    for (auto& bytes : chunk) {
      if (big_endian) std::ranges::reverse(bytes);
      *next++ = detail::converted<Real>(std::bit_cast<Stored>(bytes));
    }
  }
}

template <class Real>
auto number_reader(char kind, Index bytes) {
  if (kind == 'f') {
    if (bytes == 2) return read_numbers<detail::Float16, float>;
    if (bytes == 4) return read_numbers<float, float>;
    return bytes == 8 ? read_numbers<double, double> : read_numbers<long double, double>;
  }
  const bool sign = kind == 'i';
  if (bytes == 1) return sign ? read_numbers<std::int8_t, Real> : read_numbers<std::uint8_t, Real>;
  if (bytes == 2) return sign ? read_numbers<std::int16_t, Real> : read_numbers<std::uint16_t, Real>;
  if (bytes == 4) return sign ? read_numbers<std::int32_t, Real> : read_numbers<std::uint32_t, Real>;
  return sign ? read_numbers<std::int64_t, Real> : read_numbers<std::uint64_t, Real>;
}

/// Fills `array` from runs of `run` stored elements, which start at element `first` and lie `step` apart.
void read_runs(std::istream& stream, const NpyHeader& header, Index first, Index run, Index step, const Array& array) {
  if (run == step) run = array.size();
  visit_numbers(array, [&]<class Real>(std::span<Real> numbers) {
    const auto read = number_reader<Real>(header.kind, header.number_bytes);
    for (Index done = 0; done < array.size(); done += run, first += step) {
      stream.seekg(header.data_offset + first * header.element_bytes());
      read(stream, header.big_endian, &numbers[done * header.parts], run * header.parts);
    }
    if (!header.scaled) return;
    // An unsigned integer has its zero in the middle of its range, as in an 8-bit WAV file.
    const Real unit = std::ldexp(Real{1}, static_cast<int>(1 - 8 * header.number_bytes));
    for (Real& number : numbers) number = number * unit - (header.kind == 'u' ? 1 : 0);
  });
}

}  // namespace

Array read_npy_rows(std::istream& stream, const NpyHeader& header, Index first, Index count) {
  Shape shape = header.shape;
  if (shape.empty()) refuse("it holds one number, with no axis");
  const Index rows = std::exchange(shape.front(), count);
  if (first < 0 || count < 0 || count > rows - first) {
    refuse(count, " rows from row ", first, " lie outside its ", rows);
  }
  if (header.fortran_order) {
    const Array stored(Shape(shape.rbegin(), shape.rend()), header.type());
    read_runs(stream, header, first, count, rows, stored);
    return transposed(stored);
  }
  Array array(shape, header.type());
  if (count > 0) read_runs(stream, header, first * (array.size() / count), array.size(), array.size(), array);
  return array;
}

Array read_npy_share(std::istream& stream, const NpyHeader& header, const Share& share) {
  const Index run = share.count * share.inner;
  if (header.fortran_order && share.elements() > 0) {
    const Index row = share.outer * share.extent * share.inner / header.shape.front();
    const Index first = share.start_of_run(0) / row;
    const Index last = (share.start_of_run(share.outer - 1) + run - 1) / row;
    return share_of(read_npy_rows(stream, header, first, last + 1 - first), first * row, share);
  }
  Array part({share.elements()}, header.type());
  read_runs(stream, header, share.start_of_run(0), run, share.extent * share.inner, part);
  return part;
}

void write_npy_share(std::ostream& stream, const Shape& shape, const Share& share, const Array& part) {
  const Index header_bytes = std::ssize(npy_header(shape, part.type()));
  for_each_run(share, part, [&](Index start, const char* run, Index bytes) {
    stream.seekp(header_bytes + start).write(run, bytes);
  });
}

}  // namespace texfft::cli
