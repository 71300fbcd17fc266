#pragma once

#include <tiffio.h>

#include <texfft/core/types.hpp>

/// TIFF knows only a list of pages. Microscopes and their programs say what the pages mean in tags of their own.
namespace texfft::cli {

template <class Value = std::uint16_t>
Value tag(TIFF* tiff, std::uint32_t number, Value absent = 0) {
  TIFFGetFieldDefaulted(tiff, number, &absent);
  return absent;
}

/// Whether the file's `pages` are slices alone or times alone, as far as its first page tells. Refuses a file that has
/// more planes than pages. `tiff` must be at that first page, and is left at any.
bool pages_form_one_axis(TIFF* tiff, Index pages);

}  // namespace texfft::cli
