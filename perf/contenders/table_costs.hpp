#pragma once

#include <texfft/lut/table.hpp>
#include <texfft/lut/table_error.hpp>
#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

/// Of the source's table for `stages` stages, on the current GPU. It reads the table there to find its error.
inline TableCosts table_costs(const detail::Source& source, Precision precision, int stages) {
  const int gpu = detail::current_gpu();
  const auto table = detail::Table::get(source, precision, stages, gpu);
  return {.bytes = static_cast<std::size_t>(table->bytes()),
          .build_ms = table->build_milliseconds(),
          .error = detail::table_error(source, precision, stages, gpu).largest};
}

}  // namespace texfft::perf
