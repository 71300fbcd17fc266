#include <texfft/cli/formats/table.hpp>

#include <iconv.h>

#include <istream>

#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  if (text.find(from) == std::string::npos) return;
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; done = at + from.size(), at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
  }
  text = result.append(text, done);
}

std::string from_utf16(std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* source = bytes.data();
  char* target = text.data();
  std::size_t source_left = bytes.size();
  std::size_t target_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &source, &source_left, &target, &target_left);
  iconv_close(converter);
  if (source_left != 0) refuse("it starts as UTF-16 text and does not go on so");
  return text.substr(0, text.size() - target_left);
}

/// It stops at the first block that is no text, since a .dat file may hold gigabytes of raw samples.
std::string utf8_of(std::istream& stream) {
  std::string text;
  std::string block(std::size_t{1} << 16, '\0');
  const auto is_utf16 = [&] { return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"); };
  const auto check = [](std::string_view part) {
    if (part.find('\0') == std::string::npos) return;
    refuse("it is not text; save a table as UTF-8. ", kAdviceOnRawSamples);
  };
  while (const auto count = stream.read(block.data(), std::ssize(block)).gcount()) {
    text.append(block, 0, count);
    if (!is_utf16()) check(std::string_view(block).substr(0, count));
  }
  if (is_utf16()) check(text = from_utf16(text));
  return text;
}

}  // namespace

std::string read_plain_text(std::istream& stream) {
  std::string text = utf8_of(stream);
  replace_all(text, "\ufeff", "");   // byte-order mark
  replace_all(text, "\u00a0", " ");  // no-break space
  replace_all(text, "\u200b", "");   // zero-width space
  replace_all(text, "\u2013", "-");  // en dash
  replace_all(text, "\u2212", "-");  // minus sign
  replace_all(text, "\r\n", "\n");
  replace_all(text, "\r", "\n");
  return text;
}

}  // namespace texfft::cli
