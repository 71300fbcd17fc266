#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/record/row.hpp>

/// The words that flags and records use for each enumeration, in the order of its values.
namespace texfft::perf {

constexpr auto words(Op /*tag*/) { return std::array{"c2c", "r2c", "c2r", "conv-real", "conv-complex"}; }
constexpr auto words(Precision /*tag*/) { return std::array{"f32", "f64"}; }
constexpr auto words(Placement /*tag*/) { return std::array{"out-of-place", "in-place"}; }
constexpr auto words(Regime /*tag*/) { return std::array{"streaming", "latency", "on-chip"}; }
constexpr auto words(Fetch /*tag*/) { return std::array{"auto", "each", "per-stage"}; }
constexpr auto words(Status /*tag*/) { return std::array{"ok", "unsupported", "wrong", "failed"}; }
constexpr auto words(Method /*tag*/) { return std::array{"events", "graph", "host-clock"}; }

template <class Enum>
std::string word_for(Enum value) {
  return words(value).at(static_cast<std::size_t>(value));
}

/// Throws InvalidArgument, listing the choices.
template <class Enum>
Enum parse_word(std::string_view word) {
  constexpr auto kChoices = words(Enum{});
  const auto found = std::find(kChoices.begin(), kChoices.end(), word);
  if (found == kChoices.end()) {
    throw InvalidArgument(detail::concat("'", word, "' is not one of ", detail::join(kChoices)));
  }
  return static_cast<Enum>(found - kChoices.begin());
}

}  // namespace texfft::perf
