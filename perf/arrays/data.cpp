#include <texfft/perf/arrays/data.hpp>

#include <limits>

namespace texfft::perf {
namespace {

int bits_of(Precision precision) {
  return precision == Precision::f32 ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
}

template <class Real>
void fill(HostArray& array, const Noise& noise, double scale) {
  auto* scalars = reinterpret_cast<Real*>(array.data());
  for (Index i = 0; i < static_cast<Index>(array.size() / sizeof(Real)); ++i) {
    scalars[i] = static_cast<Real>(scale * noise(i));
  }
}

}  // namespace

Noise input_noise(const Case& subject) {
  Noise noise{.seed = subject.seed, .bits = bits_of(subject.precision)};
  if (subject.op == Op::c2r) {
    noise.row = 2 * halved(subject.shape).back();
    // In several dimensions these bins are the conjugates of other rows', which zeros satisfy too.
    noise.zeroed = subject.shape.size() == 1 ? 1 : 2;
    noise.even = subject.shape.back() % 2 == 0;
    if (subject.interleaved) noise.interleaved = subject.batch;
  }
  return noise;
}

Noise filter_noise(const Case& subject) { return {.seed = ~subject.seed, .bits = bits_of(subject.precision)}; }

HostArray host_array(ArraySize size, const Noise& noise, double scale) {
  HostArray array(size.bytes());
  (size.type.precision == Precision::f32 ? fill<float> : fill<double>)(array, noise, scale);
  return array;
}

std::vector<double> pick(const HostArray& array, Precision precision, const std::vector<Index>& positions) {
  std::vector<double> picked;
  picked.reserve(positions.size());
  for (const Index i : positions) {
    picked.push_back(precision == Precision::f32 ? reinterpret_cast<const float*>(array.data())[i]
                                                 : reinterpret_cast<const double*>(array.data())[i]);
  }
  return picked;
}

HostArray filter_of(const Case& subject, Precision precision, double scale) {
  return host_array({{precision, input_of(subject).type.domain}, product(subject.filter)}, filter_noise(subject),
                    scale);
}

}  // namespace texfft::perf
