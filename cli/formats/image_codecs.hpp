#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include <texfft/cli/formats/image.hpp>

/// The thin layers over libpng, libjpeg, libtiff and libexif.
namespace texfft::cli {

/// One page as the codecs hold it: row by row, channels interleaved, each sample in whole bytes of the machine's order.
class Raster {
 public:
  /// The samples are uninitialised.
  explicit Raster(const ImageFormat& format)
      : sample_bytes_((format.bits + 7) / 8),
        row_bytes_(format.width * format.channels * sample_bytes_),
        storage_({format.height * row_bytes_ / 4 + 1}, kFloat32) {}

  [[nodiscard]] int sample_bytes() const { return sample_bytes_; }
  [[nodiscard]] std::uint8_t* row(Index y) const { return storage_.as<std::uint8_t>().data() + y * row_bytes_; }

 private:
  int sample_bytes_;
  Index row_bytes_;
  Array storage_;
};

/// A file whose header has been read.
class ImageDecoder {
 public:
  virtual ~ImageDecoder() = default;

  /// Pages are asked for once each, in order.
  virtual void decode(Index page, const Raster& raster) = 0;

  ImageFormat format;          ///< as stored
  int orientation = 1;         ///< EXIF's and TIFF's number, 1 to 8
  bool zero_is_white = false;  ///< and the largest value is black
  bool premultiplied = false;  ///< colours are stored multiplied by alpha
};

/// A palette becomes 8-bit RGB or RGBA.
std::unique_ptr<ImageDecoder> open_png(std::istream& stream);
std::unique_ptr<ImageDecoder> open_jpeg(const std::filesystem::path& path);
std::unique_ptr<ImageDecoder> open_tiff(const std::filesystem::path& path);

/// The orientation in a block that starts with "Exif", or 0.
int exif_orientation(std::span<const std::uint8_t> block);

void encode_png(std::ostream& stream, const ImageFormat& format, const Raster& raster);
void encode_jpeg(std::ostream& stream, const ImageFormat& format, const Raster& raster);
void encode_tiff(const std::filesystem::path& path, const ImageFormat& format,
                 const std::function<const Raster&(Index page)>& page_at);

}  // namespace texfft::cli
