#include <texfft/conv/padding.hpp>

#include <texfft/conv/graph_of.hpp>
#include <texfft/fft/cpu/memory.hpp>
#include <texfft/fft/device/conv/border.cuh>
#include <texfft/fft/graph/layout.hpp>

namespace texfft {
namespace {

using detail::concat;
using detail::ConvAxis;
using detail::shape_text;

std::vector<ConvAxis> axes_of(const Padding& padding) {
  if (padding.filter.size() != padding.signal.size() || padding.padded.size() != padding.signal.size()) {
    throw InvalidArgument(concat("signal ", shape_text(padding.signal), ", filter ", shape_text(padding.filter),
                                 " and padded shape ", shape_text(padding.padded), " must have equally many axes"));
  }
  const Convolution same = {
      .signal = padding.signal, .filter = padding.filter, .mode = Mode::same, .anchor = padding.anchor};
  std::vector<ConvAxis> axes = detail::geometry_of(same).convolved;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Index least = axes[i].signal + axes[i].filter - 1;
    if (padding.padded[i] < least) {
      throw InvalidArgument(
          concat("the padded extent ", padding.padded[i], " is less than signal + filter - 1 = ", least));
    }
  }
  return axes;
}

/// `source_of(axis, position, padded extent)` is the position in `values` along that axis, or -1 for a zero.
template <class T, class SourceOf>
std::vector<T> pad(const Padding& padding, const std::vector<T>& values, const Shape& shape, SourceOf source_of) {
  const std::vector<ConvAxis> axes = axes_of(padding);
  if (std::ssize(values) != detail::element_count(shape)) {
    throw InvalidArgument(concat(values.size(), " values do not fill the shape ", shape_text(shape)));
  }
  const Shape strides = detail::dense_strides(shape);
  auto padded = detail::cpu::host_vector<T>(detail::element_count(padding.padded, "padded array"));
  for (Index i = 0; i < std::ssize(padded); ++i) {
    Index rest = i;
    Index offset = 0;
    for (std::size_t axis = axes.size(); axis-- > 0 && offset >= 0; rest /= padding.padded[axis]) {
      const Index source = source_of(axes[axis], rest % padding.padded[axis], padding.padded[axis]);
      offset = source < 0 ? -1 : offset + source * strides[axis];
    }
    if (offset >= 0) padded[i] = values[offset];
  }
  return padded;
}

}  // namespace

template <class T>
std::vector<T> pad_filter(const Padding& padding, const std::vector<T>& filter) {
  return pad(padding, filter, padding.filter, [](const ConvAxis& axis, Index position, Index padded) {
    const Index tap = (position + axis.shift) % padded;
    return tap < axis.filter ? tap : -1;
  });
}

template <class T>
std::vector<T> pad_signal(const Padding& padding, const std::vector<T>& signal) {
  return pad(padding, signal, padding.signal, [&](const ConvAxis& axis, Index position, Index padded) {
    const bool before_start = position >= axis.signal + axis.shift;
    return fold(static_cast<detail::Border>(padding.boundary), before_start ? position - padded : position,
                axis.signal);
  });
}

template std::vector<float> pad_filter(const Padding&, const std::vector<float>&);
template std::vector<double> pad_filter(const Padding&, const std::vector<double>&);
template std::vector<std::complex<float>> pad_filter(const Padding&, const std::vector<std::complex<float>>&);
template std::vector<std::complex<double>> pad_filter(const Padding&, const std::vector<std::complex<double>>&);
template std::vector<float> pad_signal(const Padding&, const std::vector<float>&);
template std::vector<double> pad_signal(const Padding&, const std::vector<double>&);
template std::vector<std::complex<float>> pad_signal(const Padding&, const std::vector<std::complex<float>>&);
template std::vector<std::complex<double>> pad_signal(const Padding&, const std::vector<std::complex<double>>&);

}  // namespace texfft
