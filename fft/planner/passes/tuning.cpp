#include <texfft/fft/planner/passes/tuning.hpp>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/text_file.hpp>

namespace texfft::detail {
namespace {

/// The words of `text`, one space apart.
std::string squeezed(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return join(words, " ");
}

TuningEntry parse_entry(const std::string& line) {
  std::istringstream fields(line);
  std::string signature;
  std::string method;
  int from_bits = 0;
  char bar = 0;
  std::getline(fields, signature, '|');
  if (!(fields >> from_bits >> bar) || bar != '|' || !std::getline(fields, method)) {
    throw InvalidArgument("expected 'signature | from_bits | method'");
  }
  return {squeezed(signature), from_bits, parse_method(method)};
}

}  // namespace

Tuning parse_tuning(const std::string& text) {
  Tuning tuning;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line = squeezed(line.substr(0, line.find('#')));
    try {
      if (!line.empty()) tuning.push_back(parse_entry(line));
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(concat("line ", number, ": ", error.what()));
    }
  }
  return tuning;
}

Tuning read_tuning(const std::string& path) {
  const std::string text = read_text_file(path);
  try {
    return parse_tuning(text);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(concat(path, ": ", error.what()));
  }
}

const Method* find_method(const Tuning& tuning, const std::string& signature, Index points) {
  const TuningEntry* best = nullptr;
  for (const TuningEntry& entry : tuning) {
    if (entry.signature != signature || entry.from_bits > ceil_log2(points)) continue;
    if (best == nullptr || entry.from_bits >= best->from_bits) best = &entry;
  }
  return best != nullptr ? &best->method : nullptr;
}

}  // namespace texfft::detail
