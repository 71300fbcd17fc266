#include <png.h>

#include <algorithm>
#include <array>
#include <istream>
#include <ostream>
#include <vector>

#include <texfft/cli/formats/image_codecs.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

/// The exception unwinds through libpng, in place of its longjmp.
[[noreturn]] void on_error(png_structp /*png*/, const char* message) { refuse("PNG: ", message); }

/// Warnings concern metadata.
void on_warning(png_structp /*png*/, const char* /*message*/) {}

struct Decoder {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct Encoder {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  ~Encoder() { png_destroy_write_struct(&png, &info); }
};

void take_bytes(png_structp png, png_bytep target, std::size_t count) {
  auto& stream = *static_cast<std::istream*>(png_get_io_ptr(png));
  if (!stream.read(reinterpret_cast<char*>(target), static_cast<Index>(count))) refuse("the image is cut short");
}

void put_bytes(png_structp png, png_bytep source, std::size_t count) {
  static_cast<std::ostream*>(png_get_io_ptr(png))->write(reinterpret_cast<char*>(source), static_cast<Index>(count));
}

/// libpng's own limit is a million pixels a side.
void allow_any_size(png_structp png) { png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); }

/// libpng gives only the first frame of an animation, whose chunk acTL starts with the number of frames.
void read_header_of_still(png_structp png, png_infop info) {
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, reinterpret_cast<png_const_bytep>("acTL"), 1);
  png_read_info(png, info);
  png_unknown_chunkp chunk = nullptr;
  if (png_get_unknown_chunks(png, info, &chunk) > 0 && chunk->size >= 4 && png_get_uint_32(chunk->data) > 1) {
    refuse("it is an animation of ", png_get_uint_32(chunk->data), " frames; save them as a TIFF stack");
  }
}

class PngDecoder final : public ImageDecoder {
 public:
  explicit PngDecoder(std::istream& stream) {
    const auto& [png, info] = decoder_;
    allow_any_size(png);
    png_set_read_fn(png, &stream, take_bytes);
    read_header_of_still(png, info);
    // A palette becomes colours, and a transparent colour an alpha channel.
    const int type = png_get_color_type(png, info);
    const bool transparent_colour = png_get_valid(png, info, PNG_INFO_tRNS) != 0;
    const bool expands = type == PNG_COLOR_TYPE_PALETTE || transparent_colour;
    expands ? png_set_expand(png) : png_set_packing(png);
    png_set_swap(png);
    const bool alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 || transparent_colour;
    format = {.height = png_get_image_height(png, info),
              .width = png_get_image_width(png, info),
              .channels = ((type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1) + (alpha ? 1 : 0),
              .alpha = alpha,
              .bits = std::max<int>(png_get_bit_depth(png, info), expands ? 8 : 1)};

    png_uint_32 size = 0;
    png_bytep exif = nullptr;
    if (png_get_eXIf_1(png, info, &size, &exif) == 0) return;
    std::vector<std::uint8_t> block = {'E', 'x', 'i', 'f', 0, 0};
    std::copy_n(exif, size, std::back_inserter(block));
    orientation = exif_orientation(block);
  }

  void decode(Index /*page*/, const Raster& raster) override {
    const auto& [png, info] = decoder_;
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; ++pass) {
      for (Index y = 0; y < format.height; ++y) png_read_row(png, raster.row(y), nullptr);
    }
  }

 private:
  Decoder decoder_;
};

}  // namespace

std::unique_ptr<ImageDecoder> open_png(std::istream& stream) { return std::make_unique<PngDecoder>(stream); }

void encode_png(std::ostream& stream, const ImageFormat& format, const Raster& raster) {
  constexpr std::array kColourTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  const Encoder encoder;
  const auto& [png, info] = encoder;
  allow_any_size(png);
  png_set_write_fn(png, &stream, put_bytes, [](png_structp) {});
  png_set_IHDR(png, info, format.width, format.height, format.bits, kColourTypes.at(format.channels - 1),
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  png_set_packing(png);
  png_set_swap(png);
  for (Index y = 0; y < format.height; ++y) png_write_row(png, raster.row(y));
  png_write_end(png, nullptr);
}

}  // namespace texfft::cli
