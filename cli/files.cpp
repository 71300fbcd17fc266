#include <texfft/cli/files.hpp>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include <texfft/cli/formats/table.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

std::ifstream open_stream(const std::string& path) {
  std::error_code error;
  const bool regular = std::filesystem::is_regular_file(path, error);
  if (!regular) refuse(error ? error.message() : "it is not a regular file");
  if (std::filesystem::is_empty(path)) refuse("it is empty");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) refuse(std::strerror(errno));
  return stream;
}

/// Arrays that people bring in containers that are not read.
void refuse_other_arrays(std::string_view extension) {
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

}  // namespace

std::string extension_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& letter : extension) letter = std::tolower(letter, std::locale::classic());
  return extension;
}

FileKind kind_of(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return FileKind::npy;
  if (is_image_extension(extension)) return FileKind::image;
  if (extension == ".txt" || extension == ".csv" || extension == ".tsv" || extension == ".dat") return FileKind::table;
  return is_audio_extension(extension) ? FileKind::audio : FileKind::unknown;
}

InputFile::InputFile(std::string path, std::string_view raw) : path_(std::move(path)) {
  about_file(path_, [&] { raw.empty() ? open() : open_raw(raw); });
}

void InputFile::open() {
  stream_ = open_stream(path_);
  const FileKind kind = kind_of(path_);
  if (kind == FileKind::npy) {
    npy_ = read_npy_header(stream_);
    if (npy_->shape.empty()) refuse("it holds one number, with no axis");
    shape_ = npy_->shape;
    type_ = npy_->type();
  } else if (kind == FileKind::image) {
    shape_ = image_.emplace(stream_, path_).shape();
    type_ = image_->type();
  } else {
    kind == FileKind::table ? open_table() : open_recording();
  }
}

void InputFile::open_raw(std::string_view type) {
  stream_ = open_stream(path_);
  if (const FileKind kind = kind_of(path_); kind != FileKind::table && kind != FileKind::unknown) {
    refuse("a ", extension_of(path_), " file has a header, which --raw would read as samples");
  }
  shape_ = {raw_.emplace(stream_, type).samples()};
  type_ = raw_->type();
  if (raw_->spare_bytes() > 0) {
    say(path_, ": warning: its last ", raw_->spare_bytes(), " bytes are not a whole sample of ", type,
        ", and are left out");
  }
}

void InputFile::open_table() {
  Table table = read_table(stream_);
  for (const std::string& text : table.remarks) remark(text);
  whole_ = std::move(table.values);
  text_column_ = whole_->shape().back() == 1;
  if (text_column_ || whole_->shape().front() == 1) whole_->reshape({whole_->size()});
  shape_ = whole_->shape();
  type_ = whole_->type();
}

void InputFile::open_recording() {
  const std::string extension = extension_of(path_);
  refuse_other_arrays(extension);
  try {
    shape_ = recording_.emplace(stream_, extension).shape();
  } catch (const InvalidArgument& error) {
    if (kind_of(path_) == FileKind::audio || extension == ".mp3") throw;
    const std::string_view cause = error.what();
    refuse("its name does not end in .npy, .png, .jpg, .tif, .txt or .csv, and ", cause,
           cause.ends_with('.') ? " " : ". ", kAdviceOnRawSamples);
  }
  if (!recording_->doubt().empty()) remark(recording_->doubt());
}

Array InputFile::read_whole(Precision precision) {
  if (whole_) return *std::exchange(whole_, std::nullopt);
  if (npy_) return read_npy_rows(stream_, *npy_, 0, shape_.front());
  if (raw_) return raw_->read(0, shape_.front());
  return image_ ? image_->read(precision) : recording_->read(0, shape_.back(), precision);
}

Array InputFile::read_share(const Share& share, Precision precision) {
  if (share.count == share.extent) return read_whole(precision);
  // In Fortran order a share of the last axis touches every row, and each next share would read them all again.
  if (npy_ && (!npy_->fortran_order || share.inner != 1)) return read_npy_share(stream_, *npy_, share);
  if (raw_) return raw_->read(share.first * share.inner, share.elements());
  const bool is_stretch = recording_ && share.inner == 1 && share.extent == shape_.back();
  if (is_stretch && !whole_ && (recording_->can_seek() || share.first == recording_->position())) {
    return recording_->read(share.first, share.count, precision);
  }
  if (!whole_) whole_ = read_whole(precision);
  return share_of(*whole_, 0, share);
}

Array InputFile::read(ElementType type) {
  return warned(about_file(path_, [&] { return converted(read_whole(type.precision), type); }));
}

Array InputFile::read(const Share& share, ElementType type) {
  Array part = warned(about_file(path_, [&] { return converted(read_share(share, type.precision), type); }));
  part.reshape({part.size()});
  return part;
}

void InputFile::rewind() {
  if (npy_ || raw_) return;  // each read seeks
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

Array InputFile::warned(Array piece) {
  if (!warned_ && !all_finite(piece)) {
    say(path_, ": warning: NaN or infinity in it will spread to other values of the output");
    warned_ = true;
  }
  return piece;
}

std::string describe(const Shape& shape, ElementType type) {
  return detail::concat(detail::shape_text(shape), ' ', detail::name_of(type));
}

}  // namespace texfft::cli
