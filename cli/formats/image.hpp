#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string_view>

#include <texfft/cli/array.hpp>

/// PNG, JPEG and TIFF images. In memory one has shape (pages, channels, height, width), without the first two where
/// they are 1, and its values as stored.
namespace texfft::cli {

enum class SampleKind { natural, integer, floating };

/// What a file holds, as its header tells.
struct ImageFormat {
  Index pages = 1;
  Index height = 0;
  Index width = 0;
  int channels = 1;
  bool alpha = false;  ///< the last channel is
  int bits = 8;        ///< of a sample
  SampleKind kind = SampleKind::natural;
  bool palette = false;      ///< the colours come from a table
  bool mixed_pages = false;  ///< the pages are not slices alone or times alone

  /// The value of white, and of an alpha that hides nothing.
  [[nodiscard]] double white() const;
  /// 0, or the lowest signed integer.
  [[nodiscard]] double black() const { return kind == SampleKind::integer ? -white() - 1 : 0; }
  bool operator==(const ImageFormat&) const = default;
};

class ImageDecoder;

class ImageReader {
 public:
  /// Reads the header alone, and refuses a page of more than 2^30 pixels. `stream` reads `path`, and must outlive the
  /// reader.
  ImageReader(std::istream& stream, const std::filesystem::path& path);

  /// Of the image turned upright, as its EXIF or TIFF orientation asks.
  [[nodiscard]] const ImageFormat& format() const { return format_; }
  [[nodiscard]] Shape shape() const;
  /// float32, unless that cannot hold the samples.
  [[nodiscard]] ElementType type() const;

  /// All of it, once.
  Array read(Precision precision);

 private:
  std::shared_ptr<ImageDecoder> decoder_;
  ImageFormat format_;
};

bool is_image_extension(std::string_view extension);

/// How a file with this extension holds a real array: as like `source`, if there is one, as it can. Refuses an array
/// that it cannot hold.
ImageFormat image_format_for(std::string_view extension, const Shape& shape, Precision precision,
                             const ImageFormat* source);

/// `stream` writes `path`. Returns how many samples clipped.
Index write_image(std::ostream& stream, const std::filesystem::path& path, std::string_view extension,
                  const Array& array, const ImageFormat& format);

}  // namespace texfft::cli
