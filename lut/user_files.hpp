#pragma once

#include <string>
#include <vector>

#include <texfft/core/compiler.hpp>

namespace texfft::detail {

/// A user's file, with all that it includes.
struct UserFiles {
  /// The file itself comes first. The texts are copies, so every kernel of a plan is compiled from the same ones.
  std::vector<Header> headers;
  DiskHeaders cuda_headers;

  /// Of all the user's own files. It changes with any edit.
  [[nodiscard]] std::string text() const;
};

/// Follows every `#include` line, whatever `#if` it is under, and refuses one with a macro. A name that leads to no
/// file is left for the compiler to judge. The copies get names that start with `prefix`. Throws InvalidArgument.
UserFiles read_user_files(const std::string& path,
                          const std::vector<std::string>& cuda_folders = cuda_include_folders(),
                          const std::string& prefix = "user_twiddles_");

/// The same for a text that stands in no file. The compiler's messages call it `path`.
UserFiles read_user_text(const std::string& first_text, const std::string& path,
                         const std::vector<std::string>& cuda_folders, const std::string& prefix);

}  // namespace texfft::detail
