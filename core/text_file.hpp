#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {

/// A UTF-8 file of at most 1 MiB, without its byte-order mark. Throws InvalidArgument, naming the path.
inline std::string read_text_file(const std::string& path) {
  constexpr std::uintmax_t kLargest = 1 << 20;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InvalidArgument(concat(path, ": ", error.message()));
  if (size > kLargest) throw InvalidArgument(concat(path, ": ", size, " bytes are more than the limit of ", kLargest));
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw InvalidArgument(concat(path, ": cannot be read"));
  const std::string text = concat(file.rdbuf());
  if (text.find('\0') != std::string::npos) throw InvalidArgument(concat(path, ": not UTF-8 text"));
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

/// The folder that the variable `own` names, else `texfft` in the one that `xdg` names, else that in `~/usual`. Empty
/// if `own` is set to nothing, or none is set.
inline std::filesystem::path user_folder(const char* own, const char* xdg, const char* usual) {
  if (const char* chosen = std::getenv(own)) return chosen;
  if (const char* base = std::getenv(xdg); base != nullptr && *base != '\0')
    return std::filesystem::path(base) / "texfft";
  if (const char* home = std::getenv("HOME")) return std::filesystem::path(home) / usual / "texfft";
  return {};
}

}  // namespace texfft::detail
