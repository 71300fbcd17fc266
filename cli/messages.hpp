#pragma once

#include <iostream>
#include <string>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/types.hpp>

namespace texfft::cli {

inline constexpr std::string_view kAdviceOnRawSamples =
    "For raw samples give --raw TYPE, or save them with numpy.save(\"a.npy\", numpy.fromfile(NAME, TYPE))";

/// One line on standard error.
template <class... Parts>
void say(const Parts&... parts) {
  std::cerr << detail::concat("texfft: ", parts..., '\n');
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw InvalidArgument(detail::concat(parts...));
}

inline void warn_of_not_finite(const std::string& output, Index count) {
  if (count == 0) return;
  say(output, ": warning: ", count, " values of the result are not finite; look in the input for NaN, infinity or ",
      "huge values, such as -3.4e38 for missing data");
}

/// Runs `action`, and puts the file's name before the message of any error.
template <class Action>
auto about_file(const std::string& path, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(detail::concat(path, ": ", error.what()));
  }
}

}  // namespace texfft::cli
