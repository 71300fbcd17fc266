#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/perf/record/names.hpp>
#include <texfft/perf/suites/random_cases.hpp>
#include <texfft/perf/suites/suites.hpp>

namespace texfft::perf {
namespace {

using detail::concat;
using enum Precision;
using enum Regime;

constexpr Index kStreamingBytes = Index{1} << 30;
constexpr Index kQuickBytes = Index{1} << 28;

struct Line {
  Op op;
  const char* sizes;
  const char* filters = "";
  Precision precision = f32;
  Regime regime = streaming;
  Placement placement = Placement::out_of_place;
  Index points = 0;  ///< of one call, if not as the regime has it
};

/// Every length that fits each of these numbers of points.
std::vector<Line> batch_lines(const char* sizes, const char* points) {
  std::vector<Line> lines;
  for (const Shape& total : parse_shapes(points)) lines.push_back({.op = Op::c2c, .sizes = sizes, .points = total[0]});
  return lines;
}

/// Sizes from audio, video, microscopy and simulation.
std::vector<Line> smooth_lines() {
  return {{Op::c2c, "12 17 31 60 100 243 360 600 1000 1001 1200 1536 2401 3000 3276 4000 6000 10000 12288 20000"},
          {Op::c2c, "44100 48000 100000 196608 1000000 3145728 10000000"},
          {Op::r2c, "400 480 960 1920 4410 16000 44100 48000 480000 2646000"},
          {Op::c2r, "400 960 48000 480000"},
          {Op::c2c, "100 1000 6000 100000", "", f64},
          {Op::c2c, "96x96 224x224 320x320 384x384 640x368 1000x1000 1080x1920 3000x4000"},
          {Op::r2c, "224x224 360x360 480x640 720x1280 1080x1920 2160x3840 4092x5760"},
          {Op::c2r, "224x224 360x360 1080x1920"},
          {Op::r2c, "1080x1920 3000x4000 52x52x52 72x72x72 96x96x96 100x100x100", "", f32, latency},
          {Op::r2c, "144x144x144 160x160x160 192x192x192 300x300x300 384x384x384", "", f32, latency},
          {Op::c2r, "96x96x96 192x192x192 384x384x384", "", f32, latency},
          {Op::c2c, "72x72x72 120x120x120 180x180x180 240x240x240", "", f64, latency},
          {Op::r2c, "192x192x192 384x384x384", "", f64, latency}};
}

/// Nearly all have a prime factor above 31.
std::vector<Line> prime_lines() {
  return {{Op::c2c, "37 41 47 61 74 127 257 1009 1025 2368 4001 4097 9839 12289 22100 41984"},
          {Op::c2c, "257x257 1009x1009 768x1366 61x61x61 127x127x127 182x218x182"},
          {Op::r2c, "37 1009 9839 257x257 182x218x182"},
          {Op::c2r, "127 1009 2048x2048"},
          {Op::c2c, "127 1009 8191 257x257", "", f64}};
}

RandomBounds bounds_of(Suite suite, bool quick) {
  const bool any = suite == Suite::any;
  if (quick) return {.cases = 8, .points = Index{1} << 18, .bytes = kQuickBytes, .any = any};
  return {.cases = any ? 60 : 200, .any = any};
}

std::vector<Line> lines_of(Suite suite, bool quick) {
  switch (suite) {
    case Suite::fft:
      if (quick) return {{Op::c2c, "2^8 2^12 2^16 2^20"}};
      return {{Op::c2c, "2^1..2^27"},
              {Op::c2c, "2^4..2^24", "", f32, streaming, Placement::in_place},
              {Op::c2c, "2^4..2^24", "", f64},
              {Op::c2c, "2^8 2^10 2^12 2^14 2^16 2^18 2^20", "", f32, latency}};
    case Suite::shapes:
      if (quick) return {{Op::r2c, "2^12"}, {Op::c2r, "2^12"}, {Op::c2c, "256x256 1009"}};
      return {{Op::r2c, "2^3..2^24"},
              {Op::c2r, "2^3..2^24"},
              {Op::r2c, "16x16 64x64 512x512 2048x2048 4096x4096 256x256x256"},
              {Op::c2r, "16x16 64x64 512x512 2048x2048 4096x4096 256x256x256"},
              {Op::c2c, "16x16 32x32 64x64 128x128 256x256 512x512 1024x1024 2048x2048 4096x4096 8192x8192"},
              {Op::c2c, "64x64x64 256x256x256 512x512x512"},
              {Op::c2c, "1000 1009 4099 44100 100003"}};
    case Suite::conv:
      if (quick) return {{Op::conv_real, "2^24", "257"}, {Op::conv_real, "2000x2000", "7x6"}};
      return {{Op::conv_complex, "2^27", "17 33 65 257 1025 4097 65537"},
              {Op::conv_real, "2^28", "17 33 65 257 1025 4097 65537"},
              {Op::conv_real, "2000x2000", "7x6"},
              {Op::conv_real, "4096x4096", "3x3 7x7 11x11 15x15 63x63"},
              {Op::conv_real, "8192x8192", "31x31 255x255"},
              {Op::conv_real, "256x256x256", "5x5x5 15x15x15 63x63x63"},
              {Op::conv_real, "512x512x512", "7x7x7 31x31x31"}};
    case Suite::lut:
      if (quick) return {{Op::c2c, "2^10", "", f32, on_chip}};
      return {{Op::c2c, "2^6 2^8 2^10 2^12 2^14", "", f32, on_chip},
              {Op::c2c, "2^8 2^10 2^12", "", f64, on_chip},
              {Op::c2c, "2^8 2^12 2^16 2^20", "", f32},
              {Op::c2c, "2^8 2^12 2^16 2^20", "", f64},
              {Op::c2c, "2^10 2^16", "", f32, latency},
              {Op::c2c, "2^10 2^16", "", f64, latency},
              {Op::c2c, "360 1000 3000 6000", "", f32, on_chip},
              {Op::c2c, "1000 6000 44100 100000"}};
    case Suite::ladder:
      return {{Op::c2c, quick ? "2^10" : "2^6 2^8 2^10 2^12 2^14 2^16 2^20"}};
    case Suite::batches:
      if (quick) return batch_lines("2^10 2^16", "2^16 2^20");
      return batch_lines("2^4 2^6 2^8 2^10 2^12..2^22", "2^14 2^16 2^18 2^20..2^23 2^25");
    case Suite::smooth:
      if (quick) return {{Op::c2c, "1000 44100"}, {Op::r2c, "400 360x360"}, {Op::c2r, "96x96x96", "", f32, latency}};
      return smooth_lines();
    case Suite::primes:
      if (quick) return {{Op::c2c, "37 2368 61x61"}, {Op::r2c, "1009"}, {Op::c2r, "127"}};
      return prime_lines();
    case Suite::random:
    case Suite::any:
      break;
  }
  return {};
}

template <class T>
bool allows(const std::vector<T>& chosen, T value) {
  return chosen.empty() || std::ranges::count(chosen, value) > 0;
}

template <class T>
std::vector<T> or_else(const std::vector<T>& chosen, const std::vector<T>& usual) {
  return chosen.empty() ? usual : chosen;
}

void add_cases(const Line& line, const std::vector<Shape>& sizes, const std::vector<Shape>& filters,
               std::vector<Case>& cases) {
  for (const Shape& shape : sizes) {
    const Index batch = line.points / product(shape);
    if (line.points > 0 && batch == 0) continue;
    for (const Shape& filter : or_else(filters, {Shape{}})) {
      cases.push_back({line.op, line.precision, shape, batch, line.placement, line.regime, filter});
    }
  }
}

std::vector<Case> own_cases(Suite suite, const Selection& selection) {
  std::vector<Case> cases;
  if (is_drawn(suite)) cases = random_cases(selection.seed, bounds_of(suite, selection.quick));
  for (const Line& line : lines_of(suite, selection.quick)) {
    add_cases(line, parse_shapes(line.sizes), parse_shapes(line.filters), cases);
  }
  std::erase_if(cases, [&](const Case& subject) {
    return !allows(selection.ops, subject.op) || !allows(selection.precisions, subject.precision) ||
           !allows(selection.placements, subject.placement) || !allows(selection.regimes, subject.regime);
  });
  return cases;
}

std::vector<Case> combined_cases(Suite suite, const Selection& selection) {
  const auto regimes = suite == Suite::lut ? std::vector{on_chip, streaming, latency} : std::vector{streaming};
  std::vector<Case> cases;
  for (const Op op : or_else(selection.ops, {suite == Suite::conv ? Op::conv_real : Op::c2c})) {
    for (const Regime regime : or_else(selection.regimes, regimes)) {
      for (const Precision precision : or_else(selection.precisions, {f32})) {
        for (const Placement placement : or_else(selection.placements, {Placement::out_of_place})) {
          add_cases({op, "", "", precision, regime, placement}, selection.sizes, selection.filters, cases);
        }
      }
    }
  }
  for (Case& subject : cases) subject.interleaved = selection.interleaved;
  return cases;
}

void check_case(Suite suite, const Case& subject) {
  const auto require = [&](bool condition, std::string_view rule) {
    if (!condition) throw InvalidArgument(concat(describe(subject), ": ", rule));
  };
  require(is_convolution(subject.op) == (suite == Suite::conv),
          concat("not a case of the ", word_for(suite), " suite"));
  require(subject.batch >= 1 && subject.batch <= detail::power_of_two(40) / product(subject.shape),
          "a batch holds from one array to 2^40 points");
  require(subject.op == Op::c2c || subject.placement == Placement::out_of_place, "only c2c runs in place");
  require(subject.regime != on_chip || (subject.op == Op::c2c && subject.shape.size() == 1 && !subject.interleaved),
          "on-chip is a regime of one-dimensional c2c along rows");
  require(subject.regime != on_chip || suite != Suite::ladder, "the ladder has no on-chip regime");
  if (suite != Suite::conv) return require(subject.filter.empty(), "only a convolution has a filter");
  require(subject.shape.size() <= 3 && subject.filter.size() == subject.shape.size(),
          "a convolution needs a size and a filter with the same number of axes, from one to three");
  require(product(subject.filter) <= product(subject.shape), "the filter must be no larger than the signal");
}

/// `single` has a batch of 0 unless its line fixes one.
Index batch_of(const Case& single, const Selection& selection) {
  if (single.batch > 0) return single.batch;
  if (single.regime == latency || is_convolution(single.op)) return 1;
  return selection.batch.value_or(arrays_within(single, selection.quick ? kQuickBytes : kStreamingBytes));
}

}  // namespace

std::vector<Case> cases_of(Suite suite, const Selection& selection) {
  if (selection.sizes.empty() && !selection.filters.empty())
    throw InvalidArgument("filters need sizes to go with them");
  if (is_drawn(suite) && (!selection.sizes.empty() || selection.batch))
    throw InvalidArgument(concat("the ", word_for(suite), " suite draws its own sizes and batches"));
  std::vector<Case> cases = selection.sizes.empty() ? own_cases(suite, selection) : combined_cases(suite, selection);
  if (cases.empty()) {
    throw InvalidArgument(concat("the ", word_for(suite), " suite has no such case of its own: name the sizes"));
  }
  for (Case& subject : cases) {
    subject.batch = batch_of(subject, selection);
    subject.seed = selection.seed;
    check_case(suite, subject);
  }
  return cases;
}

bool is_whole(Suite suite, const Selection& selection) {
  Selection whole{.vkfft = selection.vkfft};
  if (is_drawn(suite)) whole.seed = selection.seed;
  return selection == whole;
}

}  // namespace texfft::perf
