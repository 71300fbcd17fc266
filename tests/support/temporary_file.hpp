#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include <texfft/core/text.hpp>

namespace texfft::test {

/// A file in the temporary folder, removed at the end of the scope. Threads may use the same name.
class TemporaryFile {
 public:
  TemporaryFile(const std::string& name, const std::string& text)
      : path_(std::filesystem::temp_directory_path() / detail::concat("texfft-", getpid(), "-", gettid(), "-", name)) {
    std::ofstream(path_, std::ios::binary) << text;
  }
  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] std::string path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace texfft::test
