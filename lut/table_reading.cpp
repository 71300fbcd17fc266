#include <texfft/lut/table_reading.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include <texfft/core/text.hpp>
#include <texfft/lut/table.hpp>

namespace texfft::detail {

TableReading table_reading(const Source& source, Precision precision, int stages, int gpu) {
  const auto table = Table::get(source, precision, stages, gpu);
  const auto kernel = table->load_reader(source.added_to(
      {{"texfft/lut/device/kernels.cuh"},
       concat("read_table<", source.type(precision), ", ", std::max(stages, 1), ", ", real_type(precision), ">")}));
  const ElementType type = {precision, Domain::complex};
  std::vector<std::byte> values(staged_row(stages) * type.bytes());
  const DeviceBuffer staged = allocate(gpu, values.size());
  std::vector<unsigned> reads(table->bytes() / kTableSectorBytes + 1);
  const DeviceBuffer counted = upload(gpu, reads.data(), reads.size() * sizeof(unsigned));
  run_now(gpu, "reading a twiddle table", [&](Stream stream) {
    kernel->launch({stages, kTableThreads, table->shared_bytes()}, stream, table->handle(), staged.get(),
                   counted.get());
  });
  copy_now(gpu, values.data(), staged.get(), values.size());
  copy_now(gpu, reads.data(), counted.get(), reads.size() * sizeof(unsigned));

  const auto part = [&](int i) {
    const void* parts = values.data();
    return precision == Precision::f32 ? static_cast<const float*>(parts)[i] : static_cast<const double*>(parts)[i];
  };
  TableReading reading = {.bytes = kTableSectorBytes * (std::ssize(reads) - std::ranges::count(reads, 0U))};
  for (int stage = 0; stage < stages; ++stage) {
    for (int entry = staged_row(stage); entry < staged_row(stage + 1); ++entry) {
      const long double angle = std::ldexp(-std::numbers::pi_v<long double> * (entry - staged_row(stage)), -stage);
      const auto distance =
          static_cast<double>(std::hypot(part(2 * entry) - std::cos(angle), part(2 * entry + 1) - std::sin(angle)));
      reading.error = std::max(reading.error, distance);
    }
  }
  return reading;
}

}  // namespace texfft::detail
