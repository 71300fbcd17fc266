#include <texfft/cli/result_writer.hpp>

#include <texfft/cli/files.hpp>
#include <texfft/cli/formats/npy.hpp>

namespace texfft::cli {

ResultWriter::ResultWriter(OutputFile& file, Shape shape, ElementType type, const std::optional<AudioFormat>& audio,
                           const ImageFormat* image)
    : file_(file), shape_(std::move(shape)) {
  const FileKind kind = kind_of(file.path());
  file.write([&](std::ostream& stream) {
    if (kind == FileKind::table || kind == FileKind::unknown) {
      refuse("its name does not end in .npy, .wav, .flac, .aiff, .caf, .w64, .au, .ogg, .png, .jpg or .tif");
    }
    if (kind != FileKind::npy && type.domain == Domain::complex) refuse("the result is complex; write .npy");
    if (kind == FileKind::image) image_ = image_format_for(extension_of(file.path()), shape_, type.precision, image);
    if (kind != FileKind::audio) return;
    if (!audio) refuse("no input is a recording, so there is no sample rate; write .npy");
    audio_.emplace(stream, extension_of(file.path()), *audio, shape_);
  });
}

void ResultWriter::write(const Array& piece) {
  file_.write([&](std::ostream& stream) {
    if (audio_) {
      clipped_ += audio_->write(piece);
    } else if (image_) {
      clipped_ += write_image(stream, file_.draft(), extension_of(file_.path()), piece, *image_);
    } else {
      write_npy_columns(stream, shape_, written_, piece);
    }
  });
  written_ += piece.shape().back();
}

void ResultWriter::finish() {
  audio_.reset();
  file_.commit();
  if (clipped_ == 0) return;
  say(file_.path(), ": warning: ", clipped_, " samples clipped; ",
      image_ ? "scale the filter down" : "give --normalize", ", or write .npy");
}

}  // namespace texfft::cli
