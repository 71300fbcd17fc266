#pragma once

#include <fstream>
#include <optional>
#include <string>

#include <texfft/cli/formats/audio.hpp>
#include <texfft/cli/formats/image.hpp>
#include <texfft/cli/formats/npy.hpp>
#include <texfft/cli/io/source.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {

enum class FileKind { npy, audio, image, table, unknown };

/// By the extension. An input of unknown kind is given to libsndfile, which reads more than it writes.
FileKind kind_of(const std::string& path);

/// A file or a pipe to read. Opening it reads only the header, except of a text table, which has none. Errors name the
/// file, and NaN or infinity gets a warning.
class InputFile {
 public:
  /// `raw` names the type of the samples in a file with no header.
  explicit InputFile(std::string path, std::string_view raw = {});
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] FileKind kind() const;
  /// A text table of one row or one column is a vector.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] bool is_text_column() const { return text_column_; }
  /// Null for another kind of file.
  [[nodiscard]] const AudioFormat* audio() const { return recording_ ? &recording_->format() : nullptr; }
  [[nodiscard]] const ImageFormat* image() const { return image_ ? &image_->format() : nullptr; }
  /// Whether its last axis is known to be time: it is a recording, or raw samples.
  [[nodiscard]] bool runs_in_time() const { return recording_ || raw_; }
  /// Whether it runs in time, or is a .npy file in C order.
  [[nodiscard]] bool reads_in_pieces() const { return runs_in_time() || (npy_ && !npy_->fortran_order); }

  /// For a job that combines the values along its first axis. Refuses a stack of pages for which that has no meaning.
  void check_first_axis() const;

  /// All of it, once. `type` must be complex if the file is.
  Array read(ElementType type);
  /// A share of it, as a vector. Nothing else is read of a .npy file, nor of one that runs in time if the share is a
  /// stretch of time. Any other file is read whole and kept for the next share. A share of a .npy file in C order may
  /// start in a later run, with `first` past `extent`.
  Array read(const Share& share, ElementType type);
  /// Lets all of it be read once more, without repeating a remark or a warning.
  void rewind();

 private:
  template <class... Parts>
  void remark(const Parts&... parts) const {
    if (!rewound_) say(path_, ": ", parts...);
  }

  void open();
  void open_raw(std::string_view type);
  void open_recording();
  void open_table();
  Array read_whole(Precision precision);
  Array read_share(const Share& share, Precision precision);
  Array warned(Array piece);

  std::string path_;
  Source source_;
  std::ifstream stream_;
  std::optional<AudioReader> recording_;
  std::optional<ImageReader> image_;
  std::optional<NpyHeader> npy_;
  std::optional<Array> whole_;
  Shape shape_;
  ElementType type_ = kFloat32;
  bool raw_ = false;
  bool text_column_ = false;
  bool warned_ = false;
  bool rewound_ = false;
};

/// "(2, 44100) float32"
std::string describe(const Shape& shape, ElementType type);

}  // namespace texfft::cli
