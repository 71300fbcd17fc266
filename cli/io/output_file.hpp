#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include <texfft/cli/messages.hpp>

namespace texfft::cli {

/// A file that appears whole or not at all. It is written under a hidden name beside its own, which is removed on an
/// error or a signal, and renamed by `commit`. A process has one at a time.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Where the bytes lie until `commit`, as an absolute path.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

  /// Runs `action(stream)`. An error names the file, and the system's cause if the stream failed.
  template <class Action>
  void write(Action action) {
    try {
      about_file(path_, [&] { action(stream_); });
    } catch (const Error&) {
      check_stream();
      throw;
    }
    check_stream();
  }

  void commit();

 private:
  void check_stream() const;

  std::string path_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::ofstream stream_;
};

/// Replaces a file in one step, making its folder if need be.
void save_text(const std::filesystem::path& path, const std::string& text);

}  // namespace texfft::cli
