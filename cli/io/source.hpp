#pragma once

#include <cstdio>
#include <fstream>
#include <memory>
#include <string>

namespace texfft::cli {

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

/// Whether an input can be read only once: it is a pipe, or "-" for standard input.
bool is_pipe(const std::string& path);

/// The bytes of an input, in a file that can be measured and read again. A pipe is copied to a temporary file that has
/// no name, and so ends with the process.
class Source {
 public:
  /// Refuses an input that is empty, or is neither a file nor a pipe.
  explicit Source(const std::string& path);

  /// Opens the same bytes, for a library that wants a name.
  [[nodiscard]] const std::string& path() const { return path_; }
  /// That of its name. If it has none, as /dev/stdin, the one that its first bytes suggest.
  [[nodiscard]] const std::string& extension() const { return extension_; }
  /// From the first byte.
  [[nodiscard]] std::ifstream open() const;

 private:
  void copy_pipe();

  std::string path_;
  std::string extension_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy_{nullptr, std::fclose};
};

}  // namespace texfft::cli
