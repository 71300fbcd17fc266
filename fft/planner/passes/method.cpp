#include <texfft/fft/planner/passes/method.hpp>

#include <algorithm>
#include <array>

#include <texfft/core/error.hpp>
#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/device/tile_shape.cuh>
#include <texfft/fft/planner/passes/steps.hpp>

namespace texfft::detail {
namespace {

struct Setting {
  std::string_view prefix;
  int LaunchMethod::* member;
  int largest;
  bool power_of_two;  ///< if a pass names no radices
  bool always_shown;  ///< and else only where it differs from the default
};

constexpr std::array<Setting, 6> kSettings = {{
    {"p", &LaunchMethod::points, kLargestRadix, true, false},
    {"t", &LaunchMethod::threads, 1024, true, true},
    {"r", &LaunchMethod::residents, 32, false, true},
    {"lag", &LaunchMethod::lag_kib, 1 << 20, false, false},
    {"strip", &LaunchMethod::strip_bytes, 1 << 20, true, false},
    {"ahead", &LaunchMethod::ahead_kib, 1 << 20, false, false},
}};

constexpr std::array<std::pair<std::string_view, bool LaunchMethod::*>, 4> kSwitches = {{
    {"each", &LaunchMethod::fetch_each},
    {"coalesce-load", &LaunchMethod::coalesce_load},
    {"coalesce-store", &LaunchMethod::coalesce_store},
    {"discard", &LaunchMethod::discard},
}};

bool names_all_radices(const LaunchMethod& launch) {
  return std::ranges::all_of(launch.legs, [](const LegMethod& leg) {
    return std::ranges::none_of(leg, [](const PassMethod& pass) { return pass.radices.empty(); });
  });
}

std::vector<std::string_view> pieces_of(std::string_view text, char separator) {
  std::vector<std::string_view> pieces = split(text, separator);
  std::erase(pieces, "");
  return pieces;
}

int number(std::string_view digits, int least, int largest) {
  const int value = integer_in(digits).value_or(-1);
  if (value < least || value > largest) {
    throw InvalidArgument(concat("'", digits, "' is not a number from ", least, " to ", largest));
  }
  return value;
}

/// A prime may be larger than `largest`.
int parse_radix(std::string_view digits, int largest) {
  const int radix = number(digits, 2, std::max(largest, kLargestDirectPrime));
  if (is_smooth(radix, kLargestPrime)) return number(digits, 2, largest);
  return radix;
}

/// "127(14x9)"
int parse_prime(std::string_view text, PassMethod& pass) {
  const std::vector<std::string_view> parts = split(text.substr(0, text.size() - 1), '(');
  if (parts.size() != 2 || !pass.inner_radices.empty())
    throw InvalidArgument(concat("'", text, "' is not a pass's one prime with its inner radices"));
  for (const std::string_view radix : split(parts[1], 'x'))
    pass.inner_radices.push_back(parse_radix(radix, kLargestInnerRadix));
  return number(parts[0], kLargestRadix, static_cast<int>(power_of_two(kMostRuns)));
}

PassMethod parse_pass(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return {power_of_two(number(text, 0, kMaxStages))};
  PassMethod pass = {.lines = number(text.substr(slash + 1), 1, 1024)};
  for (const std::string_view radix : split(text.substr(0, slash), '.')) {
    pass.length *=
        pass.radices.emplace_back(radix.ends_with(')') ? parse_prime(radix, pass) : parse_radix(radix, kLargestRadix));
    if (pass.length > power_of_two(kMostRuns)) {
      throw InvalidArgument(concat("'", text, "' is a pass of over ", power_of_two(kMostRuns), " points"));
    }
  }
  return pass;
}

void apply_setting(std::string_view word, LaunchMethod& launch) {
  for (const auto& [name, member] : kSwitches) {
    if (word != name) continue;
    launch.*member = true;
    return;
  }
  for (const Setting& setting : kSettings) {
    if (!word.starts_with(setting.prefix)) continue;
    const int value = launch.*setting.member = number(word.substr(setting.prefix.size()), 1, setting.largest);
    if (setting.power_of_two && !is_power_of_two(value) && !names_all_radices(launch))
      throw InvalidArgument(concat("'", word, "' is no power of two"));
    return;
  }
  throw InvalidArgument(concat("'", word, "' is no setting of a launch"));
}

LaunchMethod parse_launch(std::string_view text) {
  const std::vector<std::string_view> words = pieces_of(text, ' ');
  LaunchMethod launch;
  for (const std::string_view leg : pieces_of(words.empty() ? "" : words[0], '>')) {
    LegMethod passes;
    for (const std::string_view pass : pieces_of(leg, '*')) passes.push_back(parse_pass(pass));
    if (!passes.empty()) launch.legs.push_back(passes);
  }
  if (launch.legs.empty()) throw InvalidArgument("a launch has no passes");
  for (std::size_t i = 1; i < words.size(); ++i) apply_setting(words[i], launch);
  if (launch.points < 2) throw InvalidArgument("a thread holds at least 2 points");
  return launch;
}

std::string pass_text(const PassMethod& pass) {
  if (pass.radices.empty()) return length_text(pass.length);
  const auto radix_text = [&](int radix) {
    const bool convolved = !pass.inner_radices.empty() && radix == std::ranges::max(pass.radices);
    return convolved ? concat(radix, "(", join(pass.inner_radices, "x"), ")") : concat(radix);
  };
  return concat(join_texts(pass.radices, radix_text, "."), "/", pass.lines);
}

std::string launch_text(const LaunchMethod& launch) {
  std::string text = join_texts(launch.legs, [](const LegMethod& leg) { return join_texts(leg, pass_text, "*"); }, ">");
  for (const Setting& setting : kSettings) {
    const bool needed = setting.always_shown || (setting.prefix == "p" && !names_all_radices(launch));
    if (needed || launch.*setting.member != LaunchMethod{}.*setting.member)
      text += concat(" ", setting.prefix, launch.*setting.member);
  }
  for (const auto& [name, member] : kSwitches) {
    if (launch.*member) text += concat(" ", name);
  }
  return text;
}

}  // namespace

Shape LaunchMethod::lengths() const {
  Shape all;
  for (const LegMethod& leg : legs) {
    for (const PassMethod& pass : leg) all.push_back(pass.length);
  }
  return all;
}

Shape lengths_of(const Method& method) {
  Shape all;
  for (const LaunchMethod& launch : method) std::ranges::copy(launch.lengths(), std::back_inserter(all));
  return all;
}

std::vector<LegMethod> in_one_leg(const Shape& lengths) {
  LegMethod leg;
  for (const Index length : lengths) leg.push_back({length});
  return {leg};
}

std::vector<LegMethod> in_own_legs(const Shape& lengths) {
  std::vector<LegMethod> legs;
  for (const Index length : lengths) legs.push_back({PassMethod{length}});
  return legs;
}

std::string to_text(const Method& method) { return join_texts(method, launch_text, "; "); }

Method parse_method(std::string_view text) {
  Method method;
  for (const std::string_view launch : pieces_of(text, ';')) method.push_back(parse_launch(launch));
  if (method.empty()) throw InvalidArgument("a method has no launches");
  return method;
}

std::string length_text(Index length) {
  return is_power_of_two(length) ? std::to_string(ceil_log2(length)) : concat("n", length);
}

}  // namespace texfft::detail
