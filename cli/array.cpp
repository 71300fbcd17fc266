#include <texfft/cli/array.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::cli {
namespace {

/// Where the element at `index` of a C-order array of `shape` lies once the axes are reversed.
Index reversed_index(Index index, std::span<const Index> shape) {
  Index reversed = 0;
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
    reversed = reversed * *extent + index % *extent;
    index /= *extent;
  }
  return reversed;
}

/// The first and last axes change places a band of rows at a time, so that both sides stay in the cache.
template <class Element>
void transpose(const Array& from, const Array& to) {
  constexpr Index kBand = 16;
  const Index rows = from.shape().front();
  const Index columns = from.shape().back();
  const Index planes = from.size() / (rows * columns);
  for (Index plane = 0; plane < planes; ++plane) {
    const Element* source = from.as<Element>().data() + plane * columns;
    Element* target =
        to.as<Element>().data() + reversed_index(plane, std::span(from.shape()).subspan(1, from.rank() - 2)) * rows;
    for (Index band = 0; band < rows; band += kBand) {
      for (Index column = 0; column < columns; ++column) {
        for (Index row = band; row < std::min(band + kBand, rows); ++row) {
          target[column * planes * rows + row] = source[row * planes * columns + column];
        }
      }
    }
  }
}

}  // namespace

Array::Array(Shape shape, ElementType type)
    : shape_(std::move(shape)),
      type_(type),
      bytes_(element_count(shape_) * static_cast<Index>(type.bytes())),
      data_(new (std::nothrow) char[bytes_]) {
  if (!data_) {
    throw OutOfMemory(detail::concat("an array of shape ", detail::shape_text(shape_), " needs ", bytes_,
                                     " bytes, more host memory than there is"));
  }
}

Array converted(Array array, ElementType type) {
  if (array.type() == type) return array;
  Array result(array.shape(), type);
  const bool add_imaginary = array.type().domain != type.domain;
  visit_numbers(array, [&](auto from) {
    visit_numbers(result, [&]<class Real>(std::span<Real> to) {
      Real* next = to.data();
      for (const auto number : from) {
        *next++ = static_cast<Real>(number);
        if (add_imaginary) *next++ = 0;
      }
    });
  });
  return result;
}

Array transposed(const Array& array) {
  Array result(Shape(array.shape().rbegin(), array.shape().rend()), array.type());
  if (array.rank() < 2 || array.size() == 0) {
    std::copy_n(array.data(), array.bytes(), result.data());
    return result;
  }
  visit_numbers(array, [&]<class Real>(std::span<Real>) {
    array.type().domain == Domain::real ? transpose<Real>(array, result) : transpose<std::complex<Real>>(array, result);
  });
  return result;
}

Array share_of(const Array& array, Index offset, const Share& share) {
  Array part({share.elements()}, array.type());
  const Index before = offset * static_cast<Index>(array.type().bytes());
  for_each_run(share, part,
               [&](Index start, char* run, Index bytes) { std::copy_n(array.data() + (start - before), bytes, run); });
  return part;
}

Index count_not_finite(const Array& array, Precision precision) {
  const std::size_t parts = array.type().domain == Domain::complex ? 2 : 1;
  return visit_numbers(array, [&]<class Real>(std::span<Real> numbers) {
    const Real largest =
        precision == Precision::f32 ? std::numeric_limits<float>::max() : std::numeric_limits<Real>::max();
    Index count = 0;
    for (std::size_t i = 0; i < numbers.size(); i += parts) {
      count += std::abs(numbers[i]) <= largest && std::abs(numbers[i + parts - 1]) <= largest ? 0 : 1;
    }
    return count;
  });
}

}  // namespace texfft::cli
