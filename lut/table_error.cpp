#include <texfft/lut/table_error.hpp>

#include <cmath>
#include <numbers>

#include <texfft/core/text.hpp>
#include <texfft/lut/table.hpp>

namespace texfft::detail {

TableError table_error(const Source& source, Precision precision, int stages, int gpu) {
  const auto table = Table::get(source, precision, stages, gpu);
  const auto kernel = table->load_reader(source.added_to(
      {{"texfft/lut/device/kernels.cuh"},
       concat("read_table<", twiddles_type(source, precision, stages), ", ", real_type(precision), ">")}));
  const ElementType type = {precision, Domain::complex};
  std::vector<std::byte> values(staged_row(stages) * type.bytes());
  const DeviceBuffer staged = allocate(gpu, values.size());
  run_now(gpu, "reading a twiddle table", [&](Stream stream) {
    kernel->launch({stages, kTableThreads, table->shared_bytes()}, stream, table->handle(), staged.get());
  });
  copy_now(gpu, values.data(), staged.get(), values.size());

  const auto part = [&](int i) {
    const void* parts = values.data();
    return precision == Precision::f32 ? static_cast<const float*>(parts)[i] : static_cast<const double*>(parts)[i];
  };
  TableError error;
  for (int stage = 0; stage < stages; ++stage) {
    for (int entry = staged_row(stage); entry < staged_row(stage + 1); ++entry) {
      const long double angle = std::ldexp(-std::numbers::pi_v<long double> * (entry - staged_row(stage)), -stage);
      const auto distance =
          static_cast<double>(std::hypot(part(2 * entry) - std::cos(angle), part(2 * entry + 1) - std::sin(angle)));
      error.largest = std::max(error.largest, distance);
      error.root_mean_square += distance * distance;
    }
  }
  error.root_mean_square = std::sqrt(error.root_mean_square / (staged_row(stages) - 1));
  return error;
}

}  // namespace texfft::detail
