#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ostream>

// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include <texfft/cli/formats/image_codecs.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

constexpr int kQuality = 95;

/// The exception unwinds through libjpeg, in place of its exit.
[[noreturn]] void on_error(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  refuse("JPEG: ", message.data());
}

/// libjpeg only warns of lost pixels, and paints them grey. Cameras do leave stray bytes between segments.
void on_message(j_common_ptr codec, int level) {
  const int code = codec->err->msg_code;
  if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) {
    on_error(codec);
  }
}

template <class State>
struct Codec : State {
  jpeg_error_mgr errors{};

  Codec() : State{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    errors.emit_message = on_message;
  }
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(this)); }
};

class JpegDecoder final : public ImageDecoder {
 public:
  explicit JpegDecoder(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rb"), std::fclose) {
    if (!file_) refuse(std::strerror(errno));
    jpeg_create_decompress(&codec_);
    jpeg_stdio_src(&codec_, file_.get());
    jpeg_save_markers(&codec_, JPEG_APP0 + 1, UINT16_MAX);  // EXIF, and XMP
    jpeg_read_header(&codec_, TRUE);
    if (codec_.out_color_space != JCS_GRAYSCALE && codec_.out_color_space != JCS_RGB) {
      refuse("it has ", codec_.num_components, " channels, and only grey and RGB JPEG images are read, not CMYK");
    }
    format = {.height = codec_.image_height, .width = codec_.image_width, .channels = codec_.num_components};
    for (jpeg_saved_marker_ptr marker = codec_.marker_list; marker != nullptr; marker = marker->next) {
      if (const int found = exif_orientation({marker->data, marker->data_length}); found != 0) orientation = found;
    }
  }

  void decode(Index /*page*/, const Raster& raster) override {
    jpeg_start_decompress(&codec_);
    for (Index y = 0; y < format.height; ++y) {
      JSAMPROW row = raster.row(y);
      jpeg_read_scanlines(&codec_, &row, 1);
    }
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Codec<jpeg_decompress_struct> codec_;
};

}  // namespace

std::unique_ptr<ImageDecoder> open_jpeg(const std::filesystem::path& path) {
  return std::make_unique<JpegDecoder>(path);
}

void encode_jpeg(std::ostream& stream, const ImageFormat& format, const Raster& raster) {
  Codec<jpeg_compress_struct> codec;
  jpeg_create_compress(&codec);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&codec, &bytes, &size);
  codec.image_height = format.height;
  codec.image_width = format.width;
  codec.input_components = format.channels;
  codec.in_color_space = format.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, kQuality, TRUE);
  jpeg_start_compress(&codec, TRUE);
  for (Index y = 0; y < format.height; ++y) {
    JSAMPROW row = raster.row(y);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  stream.write(reinterpret_cast<char*>(bytes), static_cast<Index>(size));
  std::free(bytes);
}

}  // namespace texfft::cli
