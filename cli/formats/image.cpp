#include <texfft/cli/formats/image.hpp>

#include <algorithm>
#include <array>
#include <istream>

#include <texfft/cli/formats/image_codecs.hpp>
#include <texfft/cli/formats/quantiser.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

bool is_tiff(std::string_view extension) { return extension == ".tif" || extension == ".tiff"; }

void check_size(const ImageFormat& format) {
  constexpr Index kMaxPixels = Index{1} << 30;
  if (format.pages < 1 || format.channels < 1) refuse("an image needs a page and a channel");
  if (format.height < 1 || format.width < 1 || format.height > kMaxPixels / format.width) {
    refuse("an image of ", format.height, " by ", format.width, " pixels lies outside the limits of 1 to 2^30 pixels");
  }
}

/// Calls `visit` with a pointer to the raster's samples, in their own type.
template <class Visit>
void visit_samples(const ImageFormat& format, const Raster& raster, Visit visit) {
  const auto as = [&]<class Sample>(Sample) { visit(reinterpret_cast<Sample*>(raster.row(0))); };
  const bool sign = format.kind == SampleKind::integer;
  if (format.kind == SampleKind::floating) return format.bits == 32 ? as(float{}) : as(double{});
  if (format.bits <= 8) return sign ? as(std::int8_t{}) : as(std::uint8_t{});
  if (format.bits == 16) return sign ? as(std::int16_t{}) : as(std::uint16_t{});
  sign ? as(std::int32_t{}) : as(std::uint32_t{});
}

/// Stored pixel (y, x) is pixel `origin + y * down + x * across` of the upright image.
struct Turn {
  Index origin = 0;
  Index down = 0;
  Index across = 1;
};

/// Orientations 5 to 8 store the upright image's columns as rows.
bool is_sideways(int orientation) { return orientation >= 5 && orientation <= 8; }

Turn turn_of(const ImageFormat& stored, int orientation) {
  Turn turn = is_sideways(orientation) ? Turn{0, 1, stored.height} : Turn{0, stored.width, 1};
  const auto flip = [&](Index& stride, Index extent) {
    turn.origin += stride * (extent - 1);
    stride = -stride;
  };
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) flip(turn.down, stored.height);
  if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) flip(turn.across, stored.width);
  return turn;
}

/// Calls `visit(sample, number)` with each sample of a raster and its place in one page of an array.
template <class Visit>
void for_each_sample(const ImageFormat& format, const Raster& raster, const Turn& turn, const Array& array, Index page,
                     Visit visit) {
  const Index pixels = format.height * format.width;
  visit_numbers(array, [&](auto numbers) {
    visit_samples(format, raster, [&](auto* sample) {
      for (Index y = 0; y < format.height; ++y) {
        for (Index x = 0; x < format.width; ++x) {
          auto* pixel = &numbers[page * format.channels * pixels + turn.origin + y * turn.down + x * turn.across];
          for (int channel = 0; channel < format.channels; ++channel) visit(*sample++, pixel[channel * pixels]);
        }
      }
    });
  });
}

/// Turns TIFF's other conventions into PNG's: zero is black, and colours are not multiplied by alpha.
void normalise(const ImageDecoder& decoder, const Array& array, Index page) {
  const ImageFormat& format = decoder.format;
  const Index pixels = format.height * format.width;
  const double white = format.white();
  visit_numbers(array, [&](auto numbers) {
    const auto values = numbers.subspan(page * format.channels * pixels, format.channels * pixels);
    for (Index i = 0; decoder.premultiplied && i < (format.channels - 1) * pixels; ++i) {
      const double alpha = values.last(pixels)[i % pixels];
      if (alpha > 0) values[i] *= white / alpha;
    }
    for (Index i = 0; decoder.zero_is_white && i < pixels; ++i) values[i] = white + format.black() - values[i];
  });
}

std::unique_ptr<ImageDecoder> open_image(std::istream& stream, const std::filesystem::path& path) {
  std::array<char, 4> bytes{};
  stream.read(bytes.data(), bytes.size());
  stream.clear();
  const std::string_view start(bytes.data(), bytes.size());
  if (start == "\x89PNG") return open_png(stream.seekg(0));
  if (start.starts_with("\xff\xd8")) return open_jpeg(path);
  if (start.starts_with("II") || start.starts_with("MM")) return open_tiff(path);
  refuse("it is not a PNG, JPEG or TIFF image");
}

/// Of three axes, the first counts pages in a TIFF file, unless it counted the source's channels.
void lay_out_tiff(ImageFormat& format, const Shape& shape, const ImageFormat* source) {
  const bool coloured = shape.size() == 4 || (shape.size() == 3 && source != nullptr && source->channels > 1);
  const Index channels = coloured ? shape.end()[-3] : 1;
  const bool channels_last = source == nullptr && shape.size() > 2 && shape.back() <= 4 && shape.front() > 4;
  if (shape.size() < 2 || shape.size() > 4 || channels > UINT16_MAX || channels_last) {
    refuse("shape ", detail::shape_text(shape), " is not ([pages,] [channels,] height, width)");
  }
  if (format.bits < 8) refuse("TIFF is written with 8 bits or more, not ", format.bits, "; write .png");
  format.pages = shape.size() > (coloured ? 3U : 2U) ? shape.front() : 1;
  format.alpha = format.alpha && channels == format.channels;
  format.channels = static_cast<int>(channels);
}

void lay_out_png_or_jpeg(ImageFormat& format, const Shape& shape, bool png) {
  constexpr Index kMaxJpegSide = 65500;
  const char* name = png ? "PNG" : "JPEG";
  const Index channels = shape.size() == 3 ? shape.front() : 1;
  if (format.pages > 1) refuse(name, " cannot hold a stack of ", format.pages, " pages; write .tif");
  if (shape.size() < 2 || shape.size() > 3 || channels > 4) {
    refuse("shape ", detail::shape_text(shape), " is not (height, width) or (1 to 4 channels, height, width)");
  }
  if (format.kind != SampleKind::natural || format.bits > 16) {
    refuse(name, " cannot hold ", format.bits, "-bit ", format.kind == SampleKind::floating ? "floating-point " : "",
           format.kind == SampleKind::integer ? "signed " : "", "samples; write .tif");
  }
  if (channels % 2 == 0 && channels == format.channels && !format.alpha) {
    refuse(name, " would take the last of these ", channels, " channels for alpha; write .tif");
  }
  format.channels = static_cast<int>(channels);
  format.alpha = channels % 2 == 0;
  if (png && format.bits < 8 && channels > 1)
    refuse("PNG cannot hold ", channels, " channels of ", format.bits, " bits");
  if (png) return;
  if (format.bits != 8) refuse("JPEG cannot hold ", format.bits, "-bit samples; write .png");
  if (format.alpha) refuse("JPEG cannot hold an alpha channel; write .png");
  if (std::max(shape.end()[-2], shape.back()) > kMaxJpegSide) {
    refuse("JPEG cannot hold more than ", kMaxJpegSide, " pixels a side; write .png");
  }
}

}  // namespace

double ImageFormat::white() const {
  return kind == SampleKind::floating ? 1 : std::ldexp(1, kind == SampleKind::integer ? bits - 1 : bits) - 1;
}

ImageReader::ImageReader(std::istream& stream, const std::filesystem::path& path)
    : decoder_(open_image(stream, path)), format_(decoder_->format) {
  if (is_sideways(decoder_->orientation)) std::swap(format_.height, format_.width);
  check_size(format_);
}

Shape ImageReader::shape() const {
  Shape shape{format_.height, format_.width};
  if (format_.channels > 1) shape.insert(shape.begin(), format_.channels);
  if (format_.pages > 1) shape.insert(shape.begin(), format_.pages);
  return shape;
}

ElementType ImageReader::type() const {
  return format_.bits <= (format_.kind == SampleKind::floating ? 32 : 16) ? kFloat32 : kFloat64;
}

Array ImageReader::read(Precision precision) {
  const ImageFormat& stored = decoder_->format;
  Array array(shape(), {precision, Domain::real});
  const Raster raster(stored);
  for (Index page = 0; page < stored.pages; ++page) {
    decoder_->decode(page, raster);
    for_each_sample(stored, raster, turn_of(stored, decoder_->orientation), array, page,
                    [](auto sample, auto& number) { number = sample; });
    normalise(*decoder_, array, page);
  }
  decoder_.reset();
  return array;
}

bool is_image_extension(std::string_view extension) {
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg" || is_tiff(extension);
}

ImageFormat image_format_for(std::string_view extension, const Shape& shape, Precision precision,
                             const ImageFormat* source) {
  ImageFormat format = source != nullptr ? *source : ImageFormat();
  if (source == nullptr && is_tiff(extension)) {
    format = {.bits = precision == Precision::f32 ? 32 : 64, .kind = SampleKind::floating};
  }
  is_tiff(extension) ? lay_out_tiff(format, shape, source) : lay_out_png_or_jpeg(format, shape, extension == ".png");
  format.height = shape.end()[-2];
  format.width = shape.back();
  check_size(format);
  return format;
}

Index write_image(std::ostream& stream, const std::filesystem::path& path, std::string_view extension,
                  const Array& array, const ImageFormat& format) {
  const Raster raster(format);
  Quantiser quantiser{.lowest = format.black(), .highest = format.white()};
  const auto page_at = [&](Index page) -> const Raster& {
    for_each_sample(format, raster, turn_of(format, 1), array, page, [&]<class Sample>(Sample& sample, double number) {
      sample = static_cast<Sample>(std::is_integral_v<Sample> ? quantiser(number) : number);
    });
    return raster;
  };
  if (is_tiff(extension)) {
    encode_tiff(path, format, page_at);
  } else {
    (extension == ".png" ? encode_png : encode_jpeg)(stream, format, page_at(0));
  }
  return quantiser.clipped;
}

}  // namespace texfft::cli
