#pragma once

#include <string_view>

#include <texfft/core/cuda.hpp>
#include <texfft/core/types.hpp>

namespace texfft::detail::multi {

/// Refuses a caller's stream that is being captured, or is not of `gpu`, which is current.
void check_stream(Stream stream, int gpu, std::string_view name);

void record(const Event& event, const OwnedStream& stream);
void await(const OwnedStream& stream, const Event& event);

}  // namespace texfft::detail::multi
