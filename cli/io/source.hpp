#pragma once

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <utility>

#include <texfft/cli/messages.hpp>

namespace texfft::cli {

namespace fs = std::filesystem;

/// In lower case, with its dot.
inline std::string extension_of(const std::string& path) {
  std::string extension = fs::path(path).extension();
  for (char& letter : extension) letter = std::tolower(letter, std::locale::classic());
  return extension;
}

/// Whether an input can be read only once: it is a pipe, or "-" for standard input.
inline bool is_pipe(const std::string& path) {
  std::error_code ignored;
  return path == "-" || fs::is_fifo(path, ignored);
}

/// Empty for bytes that only libsndfile may know.
inline std::string_view extension_by_content(std::ifstream stream) {
  using namespace std::string_view_literals;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kSignatures = {{{"\x93NUMPY", ".npy"},
                                                                                         {"\x89PNG", ".png"},
                                                                                         {"\xff\xd8\xff", ".jpg"},
                                                                                         {"II*\0"sv, ".tif"},
                                                                                         {"MM\0*"sv, ".tif"},
                                                                                         {"RIFF", ".wav"},
                                                                                         {"ID3", ".mp3"}}};
  std::array<char, 4096> bytes{};
  const std::string_view start(bytes.data(), stream.read(bytes.data(), bytes.size()).gcount());
  for (const auto& [signature, extension] : kSignatures) {
    if (start.starts_with(signature)) return extension;
  }
  return start.find('\0') == start.npos ? ".txt" : "";
}

/// The bytes of an input, in a file that can be measured and read again. A pipe is copied to a temporary file that has
/// no name, and so ends with the process.
class Source {
 public:
  /// Refuses an input that is empty, or is neither a file nor a pipe.
  explicit Source(const std::string& path) : path_(path), extension_(extension_of(path)) {
    if (is_pipe(path)) copy_pipe();
    std::error_code error;
    if (!fs::is_regular_file(path_, error)) refuse(error ? error.message() : "it is not a regular file or a pipe");
    if (fs::is_empty(path_)) refuse("it is empty");
    if (extension_.empty()) extension_ = extension_by_content(open());
  }

  /// Opens the same bytes, for a library that wants a name.
  [[nodiscard]] const std::string& path() const { return path_; }
  /// That of its name. If it has none, as /dev/stdin, the one that its first bytes suggest.
  [[nodiscard]] const std::string& extension() const { return extension_; }

  /// From the first byte.
  [[nodiscard]] std::ifstream open() const {
    std::ifstream stream(path_, std::ios::binary);
    if (!stream) refuse(std::strerror(errno));
    return stream;
  }

 private:
  void copy_pipe() {
    const char* chosen = std::getenv("TMPDIR");
    const fs::path folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    const auto check = [&](bool succeeded) {
      if (!succeeded) refuse("it could not be copied to ", folder.string(), " (TMPDIR): ", std::strerror(errno));
    };
    std::string name = folder / "texfft-XXXXXX";
    const int descriptor = mkstemp(name.data());
    check(descriptor >= 0);
    unlink(name.c_str());
    copy_.reset(fdopen(descriptor, "wb"));
    check(copy_ != nullptr);

    std::ifstream named = path_ == "-" ? std::ifstream() : open();
    std::istream& pipe = path_ == "-" ? std::cin : named;
    std::array<char, 1 << 16> block{};
    while (const std::size_t count = pipe.read(block.data(), block.size()).gcount()) {
      check(std::fwrite(block.data(), 1, count, copy_.get()) == count);
    }
    check(!pipe.bad() && std::ferror(stdin) == 0 && std::fflush(copy_.get()) == 0);
    path_ = detail::concat("/proc/self/fd/", descriptor);
  }

  std::string path_;
  std::string extension_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy_{nullptr, std::fclose};
};

}  // namespace texfft::cli
