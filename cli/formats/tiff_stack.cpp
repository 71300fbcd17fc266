#include <texfft/cli/formats/tiff_stack.hpp>

#include <algorithm>
#include <cstdlib>
#include <regex>
#include <string>
#include <vector>

#include <texfft/cli/array.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

constexpr std::uint32_t kMetaMorphPlanes = 33629;  ///< UIC2, with one value for each plane
constexpr std::uint32_t kFluoViewHeader = 34361;
constexpr std::uint32_t kZeissLsmHeader = 34412;

/// What a writer says of the file's planes.
struct Claim {
  Index planes = 1;
  bool one_axis = true;
};

/// How many values a private tag has; 0 if it is absent.
Index values_in(TIFF* tiff, std::uint32_t number) {
  std::uint32_t count = 0;
  const void* values = nullptr;
  TIFFGetField(tiff, number, &count, &values);
  return count;
}

Index number_after(const std::string& text, const std::string& pattern, Index absent = 1) {
  std::smatch match;
  return std::regex_search(text, match, std::regex(pattern + R"((\d{1,9}))")) ? std::stoll(match[1]) : absent;
}

/// Past 4 GiB ImageJ gives only the first plane a page.
Claim claim_of_imagej(const std::string& text) {
  const auto size = [&](const std::string& key) { return number_after(text, "\n" + key + "="); };
  return {size("images"), size("channels") == 1 && (size("slices") == 1 || size("frames") == 1)};
}

/// The sizes are those of the first series, whose planes may lie in other files. Colours count among its channels.
Claim claim_of_ome(const std::string& text, Index pages, Index samples) {
  const auto size = [&](const std::string& key) { return number_after(text, R"(\sSize)" + key + R"(=["'])"); };
  const bool one_axis = size("Z") * size("T") == pages && std::max(size("Z"), size("T")) == pages;
  return {.one_axis = one_axis && size("C") <= samples};
}

/// tifffile notes an array's shape, and gives a page to each index of the axes before those of a page.
Claim claim_of_tifffile(const std::string& text, Index page_elements) {
  Shape shape;
  const std::size_t first = text.find_first_of("[(") + 1;
  for (const std::string_view extent :
       detail::split(std::string_view(text).substr(first, text.find_first_of("])") - first), ',')) {
    if (const Index value = std::strtoll(std::string(extent).c_str(), nullptr, 10); value > 1) shape.push_back(value);
  }
  const Index planes = element_count(shape) / page_elements;
  return {planes, planes <= 1 || (planes == shape.front() && text.find(R"("axes": "C)") == text.npos)};
}

Claim claim_of(TIFF* tiff, Index pages) {
  const std::string text = tag<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION, "");
  const std::string software = tag<const char*>(tiff, TIFFTAG_SOFTWARE, "");
  const Index samples = tag(tiff, TIFFTAG_SAMPLESPERPIXEL);
  if (const Index planes = values_in(tiff, kMetaMorphPlanes)) return {planes};
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) return claim_of_imagej(text);
  if (text.find("OME>") != text.npos) return claim_of_ome(text, pages, samples);
  if (text.starts_with(R"({"shape":)") || text.starts_with("shape=")) {
    const Shape page = {tag<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH), tag<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)};
    return claim_of_tifffile(text, element_count({page[0], page[1], samples}));
  }
  // These interleave channels or times, in an order that only their own headers give. "SI." is ScanImage.
  const bool interleaves = values_in(tiff, kFluoViewHeader) > 0 || values_in(tiff, kZeissLsmHeader) > 0 ||
                           software.starts_with("SI.") || text.starts_with("state.") ||
                           software.starts_with("PerkinElmer-QPI");
  return {.one_axis = !interleaves};
}

/// The directories under a page usually hold smaller copies of it. This counts those that hold planes of its size.
Index planes_under_page(TIFF* tiff) {
  std::uint16_t count = 0;
  const std::uint64_t* offsets = nullptr;
  TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets);
  const auto width = tag<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
  return std::ranges::count_if(std::vector(offsets, offsets + count), [&](std::uint64_t offset) {
    return TIFFSetSubDirectory(tiff, offset) != 0 && tag<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH) == width &&
           (tag<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0;
  });
}

}  // namespace

bool pages_form_one_axis(TIFF* tiff, Index pages) {
  const Claim claim = claim_of(tiff, pages);
  const Index planes = std::max(claim.planes, pages + planes_under_page(tiff));
  if (planes > pages) {
    refuse("it holds ", planes, " pages by its own account, but only ", pages, " can be found; save it as .npy or as ",
           "a plain stack, with tifffile.imread and then numpy.save or tifffile.imwrite");
  }
  return claim.one_axis || pages == 1;
}

}  // namespace texfft::cli
