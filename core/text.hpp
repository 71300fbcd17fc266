#pragma once

#include <charconv>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <texfft/core/types.hpp>

namespace texfft::detail {

/// The parts as `operator<<` prints them, end to end, whatever the program's locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// What `text_of` makes of each item, in their order.
template <class Range, class TextOf>
std::string join_texts(const Range& items, const TextOf& text_of, std::string_view separator = ", ") {
  std::string text;
  std::string_view gap;
  for (const auto& item : items) {
    text.append(gap).append(text_of(item));
    gap = separator;
  }
  return text;
}

template <class Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  return join_texts(items, [](const auto& item) { return concat(item); }, separator);
}

/// The parts between separators, empty ones included.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find(separator, start);
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

/// The whole of `word`, as a decimal integer that fits the type.
template <class Integer = int>
std::optional<Integer> integer_in(std::string_view word) {
  Integer value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && stop == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

/// The name's runs of letters and digits, in lower case and joined by hyphens.
inline std::string slug_of(std::string_view name) {
  std::string slug;
  for (const char letter : name) {
    if (std::isalnum(letter, std::locale::classic())) {
      slug += std::tolower(letter, std::locale::classic());
    } else if (!slug.empty() && !slug.ends_with('-')) {
      slug += '-';
    }
  }
  return slug.ends_with('-') ? slug.substr(0, slug.size() - 1) : slug;
}

/// "(3, 4)"
inline std::string shape_text(const Shape& shape) { return concat("(", join(shape), ")"); }

inline std::string_view name_of(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

/// NumPy's name for the type, where it has one.
inline std::string_view name_of(ElementType type) {
  constexpr std::string_view kNarrow[][2] = {
      {"float16", "float16 pairs"}, {"bfloat16", "bfloat16 pairs"}, {"int8", "int8 pairs"}, {"int16", "int16 pairs"}};
  if (type.format != ElementFormat::native) {
    return kNarrow[static_cast<int>(type.format) - 1][type.domain == Domain::complex ? 1 : 0];
  }
  if (type.domain == Domain::real) return type.precision == Precision::f32 ? "float32" : "float64";
  return type.precision == Precision::f32 ? "complex64" : "complex128";
}

/// The C++ type of one real number, for a kernel's instantiation line.
inline std::string_view real_type(Precision precision) { return precision == Precision::f32 ? "float" : "double"; }

/// The same for an element as it is stored: see core/device/narrow.cuh.
inline std::string stored_type(ElementType type) {
  const std::string_view numbers[] = {real_type(type.precision), "Float16", "BFloat16", "Int8", "Int16"};
  const std::string number(numbers[static_cast<int>(type.format)]);
  return type.domain == Domain::complex ? "Complex<" + number + ">" : number;
}

}  // namespace texfft::detail
