#pragma once

#include <texfft/lut/table.hpp>
#include <texfft/lut/table_reading.hpp>
#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

/// Of the source's table for `stages` stages, on the current GPU. It reads the table there.
inline TableCosts table_costs(const detail::Source& source, Precision precision, int stages) {
  const int gpu = detail::current_gpu();
  const auto table = detail::Table::get(source, precision, stages, gpu);
  const detail::TableReading reading = detail::table_reading(source, precision, stages, gpu);
  return {.bytes = table->bytes(),
          .read_bytes = reading.bytes,
          .build_ms = table->build_milliseconds(),
          .error = reading.error};
}

}  // namespace texfft::perf
