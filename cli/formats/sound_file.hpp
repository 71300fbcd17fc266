#pragma once

#include <sndfile.h>

#include <array>
#include <ios>
#include <memory>
#include <streambuf>

/// What the reader and the writer of recordings share.
namespace texfft::cli {

/// libsndfile's handle, over a C++ stream. A write that fails sets the stream's badbit.
class SoundFile {
 public:
  SoundFile(std::ios& stream, int mode, SF_INFO& info)
      : stream_(stream), side_(mode == SFM_READ ? std::ios::in : std::ios::out) {
    SF_VIRTUAL_IO callbacks{length, seek, read, write, tell};
    handle_.reset(sf_open_virtual(&callbacks, mode, &info, this));
  }

  /// Null if it could not be opened.
  [[nodiscard]] SNDFILE* handle() const { return handle_.get(); }

 private:
  static SoundFile& self(void* file) { return *static_cast<SoundFile*>(file); }

  static sf_count_t seek(sf_count_t offset, int whence, void* file) {
    const auto from = whence == SEEK_SET ? std::ios::beg : whence == SEEK_CUR ? std::ios::cur : std::ios::end;
    const sf_count_t position = self(file).stream_.rdbuf()->pubseekoff(offset, from, self(file).side_);
    if (position < 0 && self(file).side_ == std::ios::out) self(file).stream_.setstate(std::ios::badbit);
    return position;
  }
  static sf_count_t tell(void* file) { return seek(0, SEEK_CUR, file); }
  static sf_count_t length(void* file) {
    const sf_count_t position = tell(file);
    const sf_count_t end = seek(0, SEEK_END, file);
    seek(position, SEEK_SET, file);
    return end;
  }
  static sf_count_t read(void* target, sf_count_t bytes, void* file) {
    return self(file).stream_.rdbuf()->sgetn(static_cast<char*>(target), bytes);
  }
  static sf_count_t write(const void* source, sf_count_t bytes, void* file) {
    const sf_count_t written = self(file).stream_.rdbuf()->sputn(static_cast<const char*>(source), bytes);
    if (written != bytes) self(file).stream_.setstate(std::ios::badbit);
    return written;
  }

  std::ios& stream_;
  std::ios::openmode side_;
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> handle_{nullptr, sf_close};
};

/// Samples of each channel in one call to libsndfile. The Vorbis encoder keeps what it is given on the stack.
inline constexpr sf_count_t kBlockSamples = 4096;

struct Encoding {
  int code;
  int bits;
  bool floating;
};

/// Widest first.
inline constexpr std::array<Encoding, 8> kEncodings = {{{SF_FORMAT_DOUBLE, 64, true},
                                                        {SF_FORMAT_FLOAT, 32, true},
                                                        {SF_FORMAT_PCM_32, 32, false},
                                                        {SF_FORMAT_PCM_24, 24, false},
                                                        {SF_FORMAT_PCM_16, 16, false},
                                                        {SF_FORMAT_PCM_S8, 8, false},
                                                        {SF_FORMAT_PCM_U8, 8, false},
                                                        {SF_FORMAT_VORBIS, 0, true}}};

/// Whether Ogg gives this many channels to the speakers in another order than WAV does.
constexpr bool ogg_reorders(int channels) { return channels == 3 || (channels >= 5 && channels <= 8); }

}  // namespace texfft::cli
