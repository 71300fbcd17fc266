#pragma once

#include <optional>

#include <texfft/cli/io/files.hpp>
#include <texfft/cli/io/output_file.hpp>

namespace texfft::cli {

/// Writes an array as the kind of file that the output's name asks for: .npy, audio or an image.
class ResultWriter {
 public:
  /// Refuses a kind that cannot hold the array. Audio needs `audio`; an image is made like `image` unless that is null.
  ResultWriter(OutputFile& file, Shape shape, ElementType type, const std::optional<AudioFormat>& audio,
               const ImageFormat* image);

  [[nodiscard]] FileKind kind() const { return kind_of(file_.path()); }
  /// The largest magnitude of a sample that does not clip, for audio; 1 for an array.
  [[nodiscard]] double full_scale() const { return audio_ ? audio_->largest_sample() : 1; }

  /// An array takes any share, audio the next one along the last axis, and an image only the whole.
  void write(const Share& share, const Array& piece);

  /// Commits the file, and says how many samples clipped or are not finite.
  void finish();

 private:
  OutputFile& file_;
  Shape shape_;
  std::optional<ImageFormat> image_;
  std::optional<AudioWriter> audio_;
  Index not_finite_ = 0;
  Index clipped_ = 0;
};

}  // namespace texfft::cli
