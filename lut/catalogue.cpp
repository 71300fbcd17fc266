#include <texfft/lut/catalogue.hpp>

#include <array>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/lut/user_files.hpp>

namespace texfft::detail {
namespace {

struct BuiltIn {
  std::string_view name;
  std::string_view file;
  std::string_view template_name;
  std::string_view argument;
  bool exact;
  std::string_view only_binary;
  int least_size = 0;  ///< if `NAME:SIZE` can replace `argument`
};

constexpr int kLargestSize = 65536;
constexpr std::string_view kBeforeParameter = ".cuh:";

constexpr std::array<BuiltIn, 13> kBuiltIns = {{
    {"texture1d", "staged", "StagedSource", "Storage::texture1d", true},
    {"texture1d-strided", "strided", "StridedSource", "", true,
     "its stages stride through the roots of one power of two"},
    {"texture2d", "grid", "GridSource", "Storage::texture2d", true},
    {"texture2d-pitched", "grid", "GridSource", "Storage::texture2d_pitched", true},
    {"texture-interpolated", "interpolated", "InterpolatedSource", "1024", false,
     "it interpolates at binary fractions of a turn", 4},
    {"global", "staged", "StagedSource", "Storage::global", true},
    {"shared", "staged", "StagedSource", "Storage::shared", true,
     "other roots would not leave the tile its shared memory"},
    {"constant", "constant", "StagedSource", "Storage::constant", true, "a kernel's constant bank holds one table"},
    {"sincospi", "sincospi", "SincospiSource", "", false},
    {"fast-sincos", "fast_sincos", "FastSincosSource", "", false},
    {"texture-fp16", "fp16", "Fp16Source", "", false, "its halves hold the roots of powers of two"},
    {"coarse-fine", "coarse_fine", "CoarseFineSource", "0", false, "its tables hold the roots of one power of two", 2},
    {"recurrence", "recurrence", "RecurrenceSource", "", false, "its squarings give the roots of powers of two"},
}};

Source built_in(const BuiltIn& family, const std::string& name) {
  std::string argument(family.argument);
  if (name != family.name) {
    const int size = integer_in(name.substr(family.name.size() + 1)).value_or(0);
    if (size < family.least_size || size > kLargestSize || !is_power_of_two(size)) {
      throw InvalidArgument(concat("twiddle source '", name, "': the size must be a power of two from ",
                                   family.least_size, " to ", kLargestSize));
    }
    argument = std::to_string(size);
  }
  return {.name = name,
          .template_name = std::string(family.template_name),
          .more_arguments = argument.empty() ? "" : ", " + argument,
          .includes = {concat("texfft/lut/sources/", family.file, ".cuh")},
          .exact = family.exact,
          .only_binary = family.only_binary};
}

Source from_file(const std::string& path, const std::string& name) {
  // The kernel gets the number that was read, and none of the user's text.
  const std::optional<int> parameter = name == path ? std::nullopt : integer_in(name.substr(path.size() + 1));
  if (name != path && !parameter) {
    throw InvalidArgument(concat("twiddle source '", name, "': the parameter must be a whole number that fits an int"));
  }
  UserFiles files = read_user_files(path);
  const std::string header = files.headers.front().name;
  return {.name = name,
          .template_name = "::TwiddleSource",
          .more_arguments = parameter ? concat(", ", *parameter) : "",
          .includes = {"texfft/lut/device/source.cuh", header},
          .headers = std::move(files.headers),
          .cuda_headers = std::move(files.cuda_headers),
          .only_binary = "W(stage, i) gives the roots of powers of two"};
}

}  // namespace

std::string Source::type(Precision precision) const {
  return concat(template_name, "<", real_type(precision), more_arguments, ">");
}

KernelSource Source::added_to(KernelSource kernel) const {
  kernel.includes.insert(kernel.includes.end(), includes.begin(), includes.end());
  kernel.extra_headers.insert(kernel.extra_headers.end(), headers.begin(), headers.end());
  kernel.disk_headers.add(cuda_headers);
  return kernel;
}

std::vector<std::string> source_names() {
  std::vector<std::string> names;
  names.reserve(kBuiltIns.size());
  for (const BuiltIn& source : kBuiltIns) names.emplace_back(source.name);
  return names;
}

std::string file_of_source(const std::string& name) {
  if (name.ends_with(".cuh")) return name;
  const std::size_t at = name.rfind(kBeforeParameter);
  return at == std::string::npos ? "" : name.substr(0, at + kBeforeParameter.size() - 1);
}

Source find_source(const std::string& name) {
  if (const std::string path = file_of_source(name); !path.empty()) return from_file(path, name);
  for (const BuiltIn& family : kBuiltIns) {
    const bool sized = family.least_size > 0 && name.starts_with(concat(family.name, ":"));
    if (sized || name == family.name) return built_in(family, name);
  }
  throw InvalidArgument(
      concat("unknown twiddle source '", name, "': choose one of ", join(source_names()), ", or a .cuh file"));
}

}  // namespace texfft::detail
