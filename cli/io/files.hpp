#pragma once

#include <fstream>
#include <optional>
#include <string>
#include <utility>

#include <texfft/cli/formats/audio.hpp>
#include <texfft/cli/formats/image.hpp>
#include <texfft/cli/formats/npy.hpp>
#include <texfft/cli/formats/table.hpp>
#include <texfft/cli/io/source.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {

enum class FileKind { npy, audio, image, table, unknown };

inline FileKind kind_by(std::string_view extension) {
  if (extension == ".npy") return FileKind::npy;
  if (is_image_extension(extension)) return FileKind::image;
  if (extension == ".txt" || extension == ".csv" || extension == ".tsv" || extension == ".dat") return FileKind::table;
  return is_audio_extension(extension) ? FileKind::audio : FileKind::unknown;
}

/// By the extension. An input of unknown kind is given to libsndfile, which reads more than it writes.
inline FileKind kind_of(const std::string& path) { return kind_by(extension_of(path)); }

/// Arrays that people bring in containers that are not read.
inline void refuse_other_arrays(std::string_view extension) {
  if (extension == ".npz") {
    refuse("it is an archive of arrays; unzip it and name one of its .npy files, or save one array with numpy.save");
  }
  if (extension == ".mat") {
    refuse("it is a MATLAB file; save one array of it as .npy, with scipy.io.loadmat and numpy.save");
  }
  if (extension == ".h5" || extension == ".hdf5") {
    refuse("it is an HDF5 file; save one array of it as .npy, with h5py and numpy.save");
  }
}

/// A file or a pipe to read. Opening it reads only the header, except of a text table, which has none. Errors name the
/// file, and NaN or infinity gets a warning.
class InputFile {
 public:
  /// `raw` names the type of the samples in a file with no header.
  explicit InputFile(std::string path, std::string_view raw = {})
      : path_(std::move(path)), source_(about_file(path_, [&] { return Source(path_); })) {
    about_file(path_, [&] { raw.empty() ? open() : open_raw(raw); });
  }

  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] FileKind kind() const { return kind_by(source_.extension()); }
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
  void check_first_axis() const {
    if (!image() || image()->pages == 1) return;
    if (image()->mixed_pages) {
      refuse(path_,
             ": its pages hold channels, or more than one series of slices or times, which this would mix; save ",
             "each series as a stack of its own, or all as .npy with tifffile.imread and numpy.save, and give --axes");
    }
    if (image()->palette) {
      refuse(path_,
             ": its pages have a colour table, so it is unclear whether values or colours are meant; save it as ",
             "grey (in ImageJ, with the lookup table Grays) or as RGB");
    }
  }

  /// All of it, once. `type` must be complex if the file is.
  Array read(ElementType type) {
    return warned(about_file(path_, [&] { return converted(read_whole(type.precision), type); }));
  }

  /// A share of it, as a vector. Nothing else is read of a .npy file, nor of one that runs in time if the share is a
  /// stretch of time. Any other file is read whole and kept for the next share. A share of a .npy file in C order may
  /// start in a later run, with `first` past `extent`.
  Array read(const Share& share, ElementType type) {
    Array part = warned(about_file(path_, [&] { return converted(read_share(share, type.precision), type); }));
    part.reshape({part.size()});
    return part;
  }

  /// Lets all of it be read once more, without repeating a remark or a warning.
  void rewind() {
    if (npy_) return;  // each read seeks
    const Shape shape = shape_;
    rewound_ = true;
    recording_.reset();
    image_.reset();
    whole_.reset();
    about_file(path_, [&] {
      open();
      if (shape_ != shape) refuse("it changed while it was being read");
    });
  }

 private:
  template <class... Parts>
  void remark(const Parts&... parts) const {
    if (!rewound_) say(path_, ": ", parts...);
  }

  void open() {
    stream_ = source_.open();
    if (kind() == FileKind::npy) {
      npy_ = read_npy_header(stream_);
      if (npy_->shape.empty()) refuse("it holds one number, with no axis");
      shape_ = npy_->shape;
      type_ = npy_->type();
    } else if (kind() == FileKind::image) {
      shape_ = image_.emplace(stream_, source_.path()).shape();
      type_ = image_->type();
    } else {
      kind() == FileKind::table ? open_table() : open_recording();
    }
  }

  void open_raw(std::string_view type) {
    stream_ = source_.open();
    if (kind() != FileKind::table && kind() != FileKind::unknown) {
      refuse("a ", source_.extension(), " file has a header, which --raw would read as samples");
    }
    const Index bytes = stream_.seekg(0, std::ios::end).tellg();
    npy_ = raw_header(type, bytes);
    raw_ = true;
    shape_ = npy_->shape;
    type_ = npy_->type();
    if (const Index spare = bytes % npy_->element_bytes(); spare > 0) {
      say(path_, ": warning: its last ", spare, " bytes are not a whole sample of ", type, ", and are left out");
    }
  }

  void open_recording() {
    const std::string& extension = source_.extension();
    refuse_other_arrays(extension);
    try {
      shape_ = recording_.emplace(stream_, extension).shape();
    } catch (const InvalidArgument& error) {
      if (kind() == FileKind::audio || extension == ".mp3") throw;
      const std::string_view cause = error.what();
      refuse("its name does not end in .npy, .png, .jpg, .tif, .txt or .csv, and ", cause,
             cause.ends_with('.') ? " " : ". ", kAdviceOnRawSamples);
    }
    if (!recording_->doubt().empty()) remark(recording_->doubt());
  }

  void open_table() {
    Table table = read_table(stream_);
    for (const std::string& text : table.remarks) remark(text);
    whole_ = std::move(table.values);
    text_column_ = whole_->shape().back() == 1;
    if (text_column_ || whole_->shape().front() == 1) whole_->reshape({whole_->size()});
    shape_ = whole_->shape();
    type_ = whole_->type();
  }

  Array read_whole(Precision precision) {
    if (whole_) return *std::exchange(whole_, std::nullopt);
    if (npy_) return read_npy_rows(stream_, *npy_, 0, shape_.front());
    return image_ ? image_->read(precision) : recording_->read(0, shape_.back(), precision);
  }

  Array read_share(const Share& share, Precision precision) {
    if (share.elements() == element_count(shape_)) return read_whole(precision);
    // In Fortran order a share of the last axis touches every row, and each next share would read them all again.
    if (npy_ && (!npy_->fortran_order || share.inner != 1)) return read_npy_share(stream_, *npy_, share);
    const bool is_stretch = recording_ && share.inner == 1 && share.extent == shape_.back();
    if (is_stretch && !whole_ && (recording_->can_seek() || share.first == recording_->position())) {
      return recording_->read(share.first, share.count, precision);
    }
    if (!whole_) whole_ = read_whole(precision);
    return share_of(*whole_, 0, share);
  }

  Array warned(Array piece) {
    if (!warned_ && count_not_finite(piece) > 0) {
      say(path_, ": warning: NaN or infinity in it will spread to other values of the output");
      warned_ = true;
    }
    return piece;
  }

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
inline std::string describe(const Shape& shape, ElementType type) {
  return detail::concat(detail::shape_text(shape), ' ', detail::name_of(type));
}

}  // namespace texfft::cli
