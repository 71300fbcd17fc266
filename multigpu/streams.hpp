#pragma once

#include <string_view>

#include <texfft/core/cuda.hpp>
#include <texfft/core/types.hpp>

namespace texfft::detail::multi {

/// Refuses a caller's stream that is being captured, or is not of `gpu`, which is current.
void check_stream(Stream stream, int gpu, std::string_view name);

/// What `later` gets from now on waits for all that `earlier` has. Both are of the current GPU, as is `mark`.
void order(Stream earlier, Stream later, const Event& mark);

void record(const Event& event, const OwnedStream& stream);
void await(const OwnedStream& stream, const Event& event);

}  // namespace texfft::detail::multi
