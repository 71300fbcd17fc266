#pragma once

#include <texfft/core/device/narrow.cuh>
#include <texfft/core/types.hpp>

namespace texfft::detail {

/// Calls `action` with a value of the type in which one real number of `type` is stored.
template <class Action>
auto with_number_type(ElementType type, const Action& action) {
  if (type.format == ElementFormat::f16) return action(Float16{});
  if (type.format == ElementFormat::bf16) return action(BFloat16{});
  if (type.format == ElementFormat::i8) return action(Int8{});
  if (type.format == ElementFormat::i16) return action(Int16{});
  return type.precision == Precision::f32 ? action(float{}) : action(double{});
}

}  // namespace texfft::detail
