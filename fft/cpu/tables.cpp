#include <texfft/fft/cpu/tables.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/lanes.hpp>
#include <texfft/lut/device/staged.cuh>

namespace texfft::detail::cpu {
namespace {

template <class Real, class Entry>
Table<Real> shared_table(const std::string& name, Index size, Entry entry) {
  static SharedPool<std::vector<Complex<Real>>> tables;
  return tables.get(concat(name, " ", size), [&] {
    auto table = std::make_shared<std::vector<Complex<Real>>>(size);
    vectorised([&] {
      for (Index i = 0; i < size; ++i) (*table)[i] = entry(i);
    });
    return table;
  });
}

/// Entry i is exp(-2 j pi i step / order).
template <class Real>
Table<Real> root_table(Index order, Index step, Index size) {
  return shared_table<Real>(concat("roots ", step, "/", order), size,
                            [&](Index i) { return exact_turn<Real>(2 * i * step, order); });
}

}  // namespace

template <class Real>
Table<Real> staged_table(int stages) {
  return shared_table<Real>("staged", power_of_two(stages), [](Index entry) {
    const int stage = std::max(ceil_log2(entry + 1) - 1, 0);
    return exact_twiddle<Real>(stage, entry % power_of_two(stage));
  });
}

template <class Real>
Table<Real> power_table(Index order, Index rows, Index columns) {
  return shared_table<Real>(concat("powers ", columns, "/", order), rows * columns, [&](Index entry) {
    return exact_turn<Real>(2 * (entry / columns + 1) * (entry % columns + 1), order);
  });
}

template <class Real>
Roots<Real>::Roots(Index order, Index count)
    : fine_bits_(std::max(kTwiddleColumnBits, ceil_log2(count) / 2)),
      fine_(root_table<Real>(order, 1, std::min(count, power_of_two(fine_bits_)))),
      coarse_(root_table<Real>(order, power_of_two(fine_bits_), ceil_div(count, power_of_two(fine_bits_)))) {}

template Table<float> staged_table(int);
template Table<double> staged_table(int);
template Table<float> power_table(Index, Index, Index);
template Table<double> power_table(Index, Index, Index);
template class Roots<float>;
template class Roots<double>;

}  // namespace texfft::detail::cpu
