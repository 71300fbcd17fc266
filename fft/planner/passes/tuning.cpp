#include <texfft/fft/planner/passes/tuning.hpp>

#include <algorithm>
#include <filesystem>
#include <iomanip>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/text_file.hpp>

namespace texfft::detail {
namespace {

constexpr std::string_view kSlowness = "slowness ";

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
  return {squeezed(signature), from_bits, squeezed(method) == kDefaultMethod ? Method() : parse_method(method)};
}

/// A part that is left out is as on an H100.
Slowness parse_slowness(std::string_view words) {
  Slowness slowness;
  for (const std::string_view word : split(words, ' ')) {
    const std::vector<std::string_view> sides = split(word, '=');
    const auto* part = std::ranges::find(kSlownessParts, sides[0], [](const auto& named) { return named.first; });
    if (part == kSlownessParts.end() || sides.size() != 2)
      throw InvalidArgument(concat("'", word, "' is no part of a slowness, as 'dram=1.5' is"));
    double& value = slowness.*part->second;
    const auto [stop, error] = std::from_chars(sides[1].begin(), sides[1].end(), value);
    const bool in_range = value >= 1 / kMostSlowness && value <= kMostSlowness;
    if (error != std::errc() || stop != sides[1].end() || !in_range)
      throw InvalidArgument(concat("'", word, "' needs a number from ", 1 / kMostSlowness, " to ", kMostSlowness));
  }
  return slowness;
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
      if (line.starts_with(kSlowness)) {
        tuning.slowness = parse_slowness(std::string_view(line).substr(kSlowness.size()));
      } else if (!line.empty()) {
        tuning.entries.push_back(parse_entry(line));
      }
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(concat("line ", number, ": ", error.what()));
    }
  }
  return tuning;
}

Tuning read_tuning(const std::string& path) {
  const std::string text = read_text_file(path);
  try {
    Tuning tuning = parse_tuning(text);
    tuning.file = std::filesystem::path(path).filename();
    return tuning;
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(concat(path, ": ", error.what()));
  }
}

std::string to_text(const Slowness& slowness) {
  const auto word = [&](const auto& part) {
    return concat(part.first, "=", std::setprecision(4), slowness.*part.second);
  };
  return concat(kSlowness, join_texts(kSlownessParts, word, " "));
}

const Method* find_method(const Tuning& tuning, const std::string& signature, Index points) {
  const TuningEntry* best = nullptr;
  for (const TuningEntry& entry : tuning.entries) {
    if (entry.signature != signature || entry.from_bits > ceil_log2(points)) continue;
    if (best == nullptr || entry.from_bits >= best->from_bits) best = &entry;
  }
  return best != nullptr ? &best->method : nullptr;
}

}  // namespace texfft::detail
