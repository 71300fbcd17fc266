#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <texfft/cli/array.hpp>

/// Recordings, through libsndfile. In memory one has shape (samples) or (channels, samples), and full scale is 1.
namespace texfft::cli {

/// Which speaker each channel is for. Channels are never reordered.
struct ChannelLayout {
  std::vector<int> speakers;  ///< libsndfile's channel map, if a file of more than two channels has one
  int own_order = 0;          ///< libsndfile's code for the container if the order is not WAV's; else 0
};

struct AudioFormat {
  int rate = 0;
  int bits = 16;  ///< of a sample; 16 for a lossy one
  bool floating = false;
  ChannelLayout layout;
};

class SoundFile;

class AudioReader {
 public:
  /// The stream must outlive the reader. `extension` is that of the file's name.
  AudioReader(std::istream& stream, std::string_view extension);

  [[nodiscard]] const AudioFormat& format() const { return format_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// Why some of the recording may be missing; empty if none is.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }
  /// Whether `read` may start anywhere, and not only at `position()`.
  [[nodiscard]] bool can_seek() const { return can_seek_; }
  [[nodiscard]] Index position() const { return position_; }

  /// `count` samples of every channel, from `first` on.
  Array read(Index first, Index count, Precision precision);

 private:
  /// For a file whose header only estimates its length, or gives none.
  Index count_by_decoding(std::istream& stream, Index estimate);

  std::shared_ptr<SoundFile> file_;
  AudioFormat format_;
  Shape shape_;
  std::string doubt_;
  bool can_seek_ = false;
  Index position_ = 0;
};

/// Whether AudioWriter knows an extension such as ".wav".
bool is_audio_extension(std::string_view extension);

class AudioWriter {
 public:
  /// Starts a recording of `shape`, with samples as like `format`'s as the kind of file allows. It is complete once
  /// the writer is destroyed; the stream's state then says whether all of it was written.
  AudioWriter(std::ostream& stream, std::string_view extension, const AudioFormat& format, const Shape& shape);

  /// 1, or one step less for integers, which reach -1 but not 1.
  [[nodiscard]] double largest_sample() const;

  /// That of its floats. Integers saturate, and count as double.
  [[nodiscard]] Precision precision() const { return precision_; }

  /// Appends real samples to every channel, and returns how many clipped.
  Index write(const Array& piece);

 private:
  std::shared_ptr<SoundFile> file_;
  int integer_bits_ = 0;  ///< 0 when samples go in as floating point
  Precision precision_ = Precision::f64;
};

}  // namespace texfft::cli
