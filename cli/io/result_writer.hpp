#pragma once

#include <optional>

#include <texfft/cli/formats/npy.hpp>
#include <texfft/cli/io/files.hpp>
#include <texfft/cli/io/output_file.hpp>

namespace texfft::cli {

/// Writes an array as the kind of file that the output's name asks for: .npy, audio or an image.
class ResultWriter {
 public:
  /// Refuses a kind that cannot hold the array. Audio needs `audio`; an image is made like `image` unless that is null.
  ResultWriter(OutputFile& file, Shape shape, ElementType type, const std::optional<AudioFormat>& audio,
               const ImageFormat* image)
      : file_(file), shape_(std::move(shape)) {
    const FileKind kind = kind_of(file.path());
    file.write([&](std::ostream& stream) {
      if (kind == FileKind::table || kind == FileKind::unknown) {
        refuse("its name does not end in .npy, .wav, .flac, .aiff, .caf, .w64, .au, .ogg, .png, .jpg or .tif");
      }
      if (kind != FileKind::npy && type.domain == Domain::complex) refuse("the result is complex; write .npy");
      if (kind == FileKind::npy) stream << npy_header(shape_, type);
      if (kind == FileKind::image) image_ = image_format_for(extension_of(file.path()), shape_, type.precision, image);
      if (kind != FileKind::audio) return;
      if (!audio) refuse("no input is a recording, so there is no sample rate; write .npy");
      audio_.emplace(stream, extension_of(file.path()), *audio, shape_);
    });
  }

  [[nodiscard]] FileKind kind() const { return kind_of(file_.path()); }
  /// The largest magnitude of a sample that does not clip, for audio; 1 for an array.
  [[nodiscard]] double full_scale() const { return audio_ ? audio_->largest_sample() : 1; }

  /// An array takes any share, audio the next one along the last axis, and an image only the whole.
  void write(const Share& share, const Array& piece) {
    file_.write([&](std::ostream& stream) {
      if (audio_) {
        clipped_ += audio_->write(piece);
      } else if (image_) {
        clipped_ += write_image(stream, file_.draft(), extension_of(file_.path()), piece, *image_);
      } else {
        write_npy_share(stream, shape_, share, piece);
      }
    });
    const bool narrow_image = image_ && image_->kind == SampleKind::floating && image_->bits == 32;
    not_finite_ += count_not_finite(piece, audio_         ? audio_->precision()
                                           : narrow_image ? Precision::f32
                                                          : Precision::f64);
  }

  /// Commits the file, and says how many samples clipped or are not finite.
  void finish() {
    audio_.reset();
    file_.commit();
    warn_of_not_finite(file_.path(), not_finite_);
    if (clipped_ == 0) return;
    say(file_.path(), ": warning: ", clipped_, " samples clipped; ",
        image_ ? "scale the filter down" : "give --normalize", ", or write .npy");
  }

 private:
  OutputFile& file_;
  Shape shape_;
  std::optional<ImageFormat> image_;
  std::optional<AudioWriter> audio_;
  Index not_finite_ = 0;
  Index clipped_ = 0;
};

}  // namespace texfft::cli
