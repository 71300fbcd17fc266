#include <texfft/lut/catalogue.hpp>

#include <array>
#include <charconv>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/text_file.hpp>

namespace texfft::detail {
namespace {

struct BuiltIn {
  std::string_view name;
  std::string_view file;
  std::string_view template_name;
  std::string_view argument;
  bool exact;
  std::string_view only_binary;
};

constexpr std::string_view kInterpolated = "texture-interpolated";

constexpr std::array<BuiltIn, 10> kBuiltIns = {{
    {"texture1d", "staged", "StagedSource", "Storage::texture1d", true},
    {"texture1d-strided", "strided", "StridedSource", "", true,
     "its stages stride through the roots of one power of two"},
    {"texture2d", "grid", "GridSource", "Storage::texture2d", true},
    {"texture2d-pitched", "grid", "GridSource", "Storage::texture2d_pitched", true},
    {kInterpolated, "interpolated", "InterpolatedSource", "1024", false,
     "it interpolates at binary fractions of a turn"},
    {"global", "staged", "StagedSource", "Storage::global", true},
    {"shared", "staged", "StagedSource", "Storage::shared", true,
     "other roots would not leave the tile its shared memory"},
    {"constant", "constant", "StagedSource", "Storage::constant", true, "a kernel's constant bank holds one table"},
    {"sincospi", "sincospi", "SincospiSource", "", false},
    {"fast-sincos", "fast_sincos", "FastSincosSource", "", false},
}};

Source built_in(std::string_view name) {
  for (const BuiltIn& source : kBuiltIns) {
    if (source.name != name) continue;
    return {.name = std::string(name),
            .template_name = std::string(source.template_name),
            .more_arguments = source.argument.empty() ? "" : concat(", ", source.argument),
            .includes = {concat("texfft/lut/sources/", source.file, ".cuh")},
            .exact = source.exact,
            .only_binary = source.only_binary};
  }
  throw InvalidArgument(
      concat("unknown twiddle source '", name, "': choose one of ", join(source_names()), ", or a .cuh file"));
}

Source interpolated(const std::string& name) {
  const char* const end = name.data() + name.size();
  int intervals = 0;
  const auto parsed = std::from_chars(name.data() + kInterpolated.size() + 1, end, intervals);
  if (parsed.ptr != end || intervals < 4 || intervals > 65536 || !is_power_of_two(intervals)) {
    throw InvalidArgument(concat("twiddle source '", name, "': the size must be a power of two from 4 to 65536"));
  }
  Source source = built_in(kInterpolated);
  source.name = name;
  source.more_arguments = concat(", ", intervals);
  return source;
}

/// The path as a C string literal. Octal escapes keep any character from ending the literal or the line.
std::string literal(const std::string& path) {
  std::string text = "\"";
  for (const char letter : path) {
    const auto code = static_cast<unsigned char>(letter);
    const bool plain = code >= ' ' && letter != '"' && letter != '\\';
    text += plain ? std::string(1, letter) : concat('\\', code / 64, code / 8 % 8, code % 8);
  }
  return text + '"';
}

Source from_file(const std::string& path) {
  const std::string header = "user_twiddles.cuh";
  return {.name = path,
          .template_name = "::TwiddleSource",
          .includes = {"texfft/lut/device/source.cuh", header},
          .headers = {{header, concat("#line 1 ", literal(path), "\n", read_text_file(path), "\n")}},
          .only_binary = "W(stage, i) gives the roots of powers of two"};
}

}  // namespace

std::string Source::type(Precision precision) const {
  return concat(template_name, "<", real_type(precision), more_arguments, ">");
}

KernelSource Source::added_to(KernelSource kernel) const {
  kernel.includes.insert(kernel.includes.end(), includes.begin(), includes.end());
  kernel.extra_headers.insert(kernel.extra_headers.end(), headers.begin(), headers.end());
  return kernel;
}

std::vector<std::string> source_names() {
  std::vector<std::string> names;
  names.reserve(kBuiltIns.size());
  for (const BuiltIn& source : kBuiltIns) names.emplace_back(source.name);
  return names;
}

Source find_source(const std::string& name) {
  if (name.ends_with(".cuh")) return from_file(name);
  if (name.starts_with(concat(kInterpolated, ":"))) return interpolated(name);
  return built_in(name);
}

}  // namespace texfft::detail
