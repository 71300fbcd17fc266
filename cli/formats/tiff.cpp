#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <vector>

#include <texfft/cli/formats/image_codecs.hpp>
#include <texfft/cli/formats/tiff_stack.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

using Tiff = std::unique_ptr<TIFF, void (*)(TIFF*)>;

/// libtiff's calls fail by their result, and give the cause to a handler.
std::array<char, 256> last_error{};

void check_tiff(bool succeeded) {
  if (!succeeded) refuse("TIFF: ", last_error.data());
}

Tiff open_with_libtiff(const std::filesystem::path& path, const char* mode) {
  TIFFSetWarningHandler(nullptr);  // warnings concern tags that are not read
  TIFFSetErrorHandler([](const char*, const char* format, va_list values) {
    std::vsnprintf(last_error.data(), last_error.size(), format, values);
  });
  Tiff tiff(TIFFOpen(path.c_str(), mode), TIFFClose);
  check_tiff(tiff != nullptr);
  return tiff;
}

/// How one page is stored.
struct Page {
  ImageFormat format;
  int photometric = 0;
  int extra = 0;  ///< what the last channel is, if it is no colour
  int orientation = 1;
  /// Palettes, YCbCr and grey of under 8 bits are left to libtiff to render, in 8 bits.
  bool rendered = false;

  bool operator==(const Page&) const = default;
};

bool is_alpha(int extra) { return extra == EXTRASAMPLE_ASSOCALPHA || extra == EXTRASAMPLE_UNASSALPHA; }

/// What the last channel is. Alpha must come last, and TIFF does not say if it premultiplies other extra channels.
int last_extra_sample(TIFF* tiff) {
  std::uint16_t count = 0;
  const std::uint16_t* extras = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &extras) == 0 || count == 0) return EXTRASAMPLE_UNSPECIFIED;
  const int last = extras[count - 1];
  if (std::any_of(extras, extras + count - 1, is_alpha) || (count > 1 && last == EXTRASAMPLE_ASSOCALPHA)) {
    refuse("it has other extra channels beside its alpha; save it as grey or RGB with alpha alone, or as .npy");
  }
  return last;
}

Page current_page(TIFF* tiff) {
  const int sample_format = tag(tiff, TIFFTAG_SAMPLEFORMAT);
  Page page{.format = {.height = tag<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH),
                       .width = tag<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
                       .channels = tag(tiff, TIFFTAG_SAMPLESPERPIXEL),
                       .bits = tag(tiff, TIFFTAG_BITSPERSAMPLE)},
            .photometric = tag<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK),
            .orientation = tag(tiff, TIFFTAG_ORIENTATION)};
  ImageFormat& format = page.format;
  const bool grey = page.photometric == PHOTOMETRIC_MINISBLACK || page.photometric == PHOTOMETRIC_MINISWHITE;
  const bool indirect = page.photometric == PHOTOMETRIC_PALETTE || page.photometric == PHOTOMETRIC_YCBCR;
  if (!grey && !indirect && page.photometric != PHOTOMETRIC_RGB) {
    refuse("only grey, palette and RGB TIFF images are read, not CMYK, Lab or a camera's raw data");
  }
  if (tag<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH) > 1) refuse("it holds a volume in one page; save it as a stack");
  if (format.bits <= 8 && (indirect || (grey && format.bits < 8))) {
    if (format.channels > (page.photometric == PHOTOMETRIC_YCBCR ? 3 : 1)) {
      refuse("alpha and extra channels are not read beside a palette, YCbCr or grey of under 8 bits; save it as RGBA");
    }
    if (sample_format == SAMPLEFORMAT_INT) refuse("its signed samples are not read; save it as 8-bit grey or RGB");
    page.rendered = true;
    format.palette = page.photometric == PHOTOMETRIC_PALETTE;
    format.channels = grey ? 1 : 3;
    format.bits = 8;
    return page;
  }

  const bool integer = sample_format == SAMPLEFORMAT_UINT || sample_format == SAMPLEFORMAT_INT;
  const bool readable = integer ? format.bits == 8 || format.bits == 16 || format.bits == 32
                                : sample_format == SAMPLEFORMAT_IEEEFP && (format.bits == 32 || format.bits == 64);
  if (indirect || !readable) {
    refuse("its kind of ", format.bits,
           "-bit sample is not read; save it as grey or RGB, with integers of 8, 16 or 32 ",
           "bits or real floats of 32 or 64");
  }
  if (sample_format != SAMPLEFORMAT_UINT) format.kind = integer ? SampleKind::integer : SampleKind::floating;
  page.extra = last_extra_sample(tiff);
  format.alpha = is_alpha(page.extra);
  return page;
}

class TiffDecoder final : public ImageDecoder {
 public:
  /// The file is not mapped, so that it does not count as the process's memory.
  explicit TiffDecoder(const std::filesystem::path& path) : tiff_(open_with_libtiff(path, "rm")) {
    list_pages();
    format = page_.format;
    format.pages = std::ssize(offsets_);
    check_tiff(TIFFSetSubDirectory(tiff_.get(), offsets_.front()) != 0);
    format.mixed_pages = !pages_form_one_axis(tiff_.get(), format.pages);
    orientation = page_.orientation;
    zero_is_white = page_.photometric == PHOTOMETRIC_MINISWHITE && !page_.rendered;
    premultiplied = page_.extra == EXTRASAMPLE_ASSOCALPHA;
  }

  void decode(Index page, const Raster& raster) override {
    check_tiff(TIFFSetSubDirectory(tiff_.get(), offsets_[page]) != 0);
    page_.rendered ? render(raster) : copy_blocks(raster);
  }

 private:
  /// Thumbnails and masks are no pages.
  void list_pages() {
    for (TIFF* tiff = tiff_.get();; check_tiff(TIFFReadDirectory(tiff) != 0)) {
      if ((tag<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
        if (offsets_.empty()) page_ = current_page(tiff);
        offsets_.push_back(TIFFCurrentDirOffset(tiff));
        if (current_page(tiff) != page_)
          refuse("its page ", offsets_.size(), " differs from the first in size or type");
      }
      if (TIFFLastDirectory(tiff) != 0) break;
    }
    if (offsets_.empty()) refuse("it holds only a thumbnail");
  }

  void render(const Raster& raster) const {
    const Array storage({format.height, format.width}, kFloat32);
    const std::span pixels = storage.as<std::uint32_t>();
    // Asked for the file's own orientation, libtiff turns nothing.
    check_tiff(TIFFReadRGBAImageOriented(tiff_.get(), format.width, format.height, pixels.data(), orientation, 1) != 0);
    std::uint8_t* sample = raster.row(0);
    for (const std::uint32_t pixel : pixels) {
      for (int channel = 0; channel < format.channels; ++channel) *sample++ = pixel >> (8 * channel) & 255;
    }
  }

  /// A block is a strip or a tile, of all channels or of one.
  void copy_blocks(const Raster& raster) const {
    TIFF* tiff = tiff_.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const Index rows = tag<std::uint32_t>(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    const Index columns = tag<std::uint32_t>(tiff, tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH);
    const int planes = tag(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? format.channels : 1;
    const Index pixel_bytes = Index{format.channels} * raster.sample_bytes();
    const Index part_bytes = pixel_bytes / planes;
    const Index block_bytes = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    check_tiff(block_bytes > 0 && rows > 0 && columns > 0);
    const Array block({block_bytes / 4 + 1}, kFloat32);
    for (int plane = 0; plane < planes; ++plane) {
      for (Index top = 0; top < format.height; top += rows) {
        for (Index left = 0; left < format.width; left += columns) {
          const Index height = std::min(rows, format.height - top);
          const Index width = std::min(columns, format.width - left);
          const Index found = tiled ? TIFFReadTile(tiff, block.data(), left, top, 0, plane)
                                    : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.data(), -1);
          check_tiff(found >= height * columns * part_bytes);
          const Index run = planes == 1 ? width : 1;
          for (Index y = 0; y < height; ++y) {
            for (Index x = 0; x < width; x += run) {
              std::memcpy(raster.row(top + y) + (left + x) * pixel_bytes + plane * part_bytes,
                          block.data() + (y * columns + x) * part_bytes, run * part_bytes);
            }
          }
        }
      }
    }
  }

  Tiff tiff_;
  Page page_;
  std::vector<std::uint64_t> offsets_;
};

void describe_page(TIFF* tiff, const ImageFormat& format) {
  constexpr std::array kSampleFormats = {SAMPLEFORMAT_UINT, SAMPLEFORMAT_INT, SAMPLEFORMAT_IEEEFP};
  const int colours = format.channels - (format.alpha ? 1 : 0) == 3 ? 3 : 1;
  std::vector<std::uint16_t> extras(format.channels - colours, EXTRASAMPLE_UNSPECIFIED);
  if (format.alpha && !extras.empty()) extras.back() = EXTRASAMPLE_UNASSALPHA;
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(format.height));
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(format.width));
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, format.channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, format.bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, kSampleFormats.at(static_cast<int>(format.kind)));
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, colours == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  if (!extras.empty()) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
}

}  // namespace

std::unique_ptr<ImageDecoder> open_tiff(const std::filesystem::path& path) {
  return std::make_unique<TiffDecoder>(path);
}

void encode_tiff(const std::filesystem::path& path, const ImageFormat& format,
                 const std::function<const Raster&(Index page)>& page_at) {
  // Plain TIFF counts its bytes in 32 bits, and BigTIFF in 64. The rest of the 4 GiB is for the pages' tags.
  constexpr Index kSmallFileBytes = Index{7} << 29;
  constexpr Index kTagBytes = 256;
  const Index bytes = format.pages * (format.height * format.width * format.channels * format.bits / 8 + kTagBytes);
  const Tiff tiff = open_with_libtiff(path, bytes < kSmallFileBytes ? "wm" : "w8m");
  errno = 0;
  const auto check_written = [](bool written) {
    if (!written && errno != 0) refuse(std::strerror(errno));
    check_tiff(written);
  };
  for (Index page = 0; page < format.pages; ++page) {
    describe_page(tiff.get(), format);
    const Raster& raster = page_at(page);
    for (Index y = 0; y < format.height; ++y) check_written(TIFFWriteScanline(tiff.get(), raster.row(y), y, 0) == 1);
    check_written(TIFFWriteDirectory(tiff.get()) != 0);
  }
}

}  // namespace texfft::cli
