// The stand-in's results against cuFFT's, over seeded layouts.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include <texfft/core/text.hpp>
#include <texfft/fft/fast_length.hpp>
#include <texfft/tests/dropin/libraries.hpp>
#include <texfft/tests/support/array.hpp>
#include <texfft/tests/support/many_cases.hpp>

namespace texfft::test {
namespace {

using detail::concat;
using Numbers = std::vector<long long>;

enum class Style { basic, padded, strided, interleaved, input_embed_only, output_embed_only };
constexpr std::array kStyles = {"basic", "padded", "strided", "interleaved", "only inembed", "only onembed"};
constexpr std::array kCalls = {"cufftPlanMany", "cufftMakePlanMany64", "cufftXtMakePlanMany"};

struct Side {
  bool real = false;
  Shape extents;
  Numbers embed;
  long long stride = 1;
  long long distance = 0;

  /// In numbers, not elements.
  [[nodiscard]] Index place(Index array, const Shape& index) const {
    Index offset = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis) offset = offset * embed[axis] + index[axis];
    return (array * distance + offset * stride) * (real ? 1 : 2);
  }
  [[nodiscard]] long long embedded() const { return count_of({embed.begin(), embed.end()}); }
  [[nodiscard]] std::string text() const {
    return concat("embed (", detail::join(embed), ") stride ", stride, " dist ", distance);
  }
};

struct Trial {
  Shape lengths;
  bool wide = false;
  long long batch = 1;
  Style style = Style::basic;
  bool in_place = false;
  int direction = CUFFT_FORWARD;
  int call = 0;  ///< of kCalls; the last also brings its own work area
  Side in;
  Side out;

  [[nodiscard]] bool one_embed() const { return style >= Style::input_embed_only; }
  [[nodiscard]] cufftType type() const {
    if (in.real) return wide ? CUFFT_D2Z : CUFFT_R2C;
    if (out.real) return wide ? CUFFT_Z2D : CUFFT_C2R;
    return wide ? CUFFT_Z2Z : CUFFT_C2C;
  }
  [[nodiscard]] cudaDataType data_type(bool real) const {
    return wide ? (real ? CUDA_R_64F : CUDA_C_64F) : (real ? CUDA_R_32F : CUDA_C_32F);
  }
  [[nodiscard]] std::string text() const {
    return concat(kCalls[call],
                  in.real    ? " r2c "
                  : out.real ? " c2r "
                             : " c2c ",
                  wide ? "f64 " : "f32 ", detail::shape_text(lengths), " x", batch, ", direction ", direction,
                  in_place ? ", in place, " : ", ", kStyles[static_cast<int>(style)], ": ", in.text(), " to ",
                  out.text());
  }
};

/// In place on an array that outgrows L2, which gets clusters and trailing passes.
void enlarge(Trial& trial, Index turn) {
  const std::vector<Shape> shapes = {{1 << 20}, {65536}, {48000}, {2048, 2048}, {240, 256, 270}};
  trial.lengths = shapes[turn % std::ssize(shapes)];
  trial.batch = (Index{20} << 20) / count_of(trial.lengths);
  trial.wide = false;
  trial.style = Style::basic;
  trial.in_place = true;
}

/// Few lengths, so that trials share kernels. In place, only the layouts that cuFFT defines.
Trial draw(Index number) {
  std::mt19937 random(number);
  const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
  const std::vector<Shape> shapes = {{1},     {2},     {37},   {45},     {64},      {1000},   {48000},
                                     {65536}, {8, 16}, {6, 1}, {12, 15}, {4, 8, 8}, {5, 6, 9}};
  Trial trial = {shapes[below(shapes.size())], below(4) == 0, 1 + 2 * below(3), static_cast<Style>(below(4)),
                 below(2) == 0};
  const int kind = static_cast<int>(number % 3);
  trial.direction = kind == 2 || (kind == 0 && below(2) == 0) ? CUFFT_INVERSE : CUFFT_FORWARD;
  trial.call = below(kCalls.size());
  if (kind != 0 && trial.in_place && trial.style != Style::basic) trial.style = Style::padded;
  if (number % 24 == 0) trial.style = number % 48 == 0 ? Style::input_embed_only : Style::output_embed_only;
  trial.in_place &= !trial.one_embed();
  if (kind != 0 && number / 3 % 8 == 7) enlarge(trial, number / 24);

  const auto side = [&](bool real) {
    Side one = {real, trial.lengths};
    if (kind != 0 && !real) one.extents.back() = one.extents.back() / 2 + 1;
    for (const Index extent : one.extents) one.embed.push_back(extent + (trial.style == Style::basic ? 0 : below(3)));
    if (trial.style == Style::strided || trial.one_embed()) one.stride = 2 + below(2);
    one.distance = one.embedded() * one.stride + (trial.style == Style::basic ? 0 : below(5));
    if (trial.style == Style::interleaved) std::tie(one.stride, one.distance) = std::pair(trial.batch, 1);
    return one;
  };
  trial.in = side(kind == 1);
  trial.out = side(kind == 2);
  if (!trial.in_place) return trial;
  Side& follower = kind == 1 ? trial.in : trial.out;
  const Side& leader = kind == 1 ? trial.out : trial.in;
  follower = {follower.real, follower.extents, leader.embed, leader.stride, leader.distance * (kind == 0 ? 1 : 2)};
  if (kind != 0) follower.embed.back() *= 2;
  return trial;
}

void for_each_element(const Trial& trial, const Side& side, const std::function<void(Index, const Shape&)>& visit) {
  for (Index array = 0; array < trial.batch; ++array) {
    Shape index(side.extents.size());
    for (Index left = count_of(side.extents); left > 0; --left, advance(index, side.extents)) visit(array, index);
  }
}

/// Noise over room for either array. A spectrum is made Hermitian, since cuFFT defines no result for any other.
template <class Real>
std::vector<Real> input_of(const Trial& trial) {
  const auto room = [&](const Side& side) { return 2 * (trial.batch * side.distance + side.embedded() * side.stride); };
  std::vector<Real> numbers(std::max(room(trial.in), room(trial.out)));
  std::mt19937 random(1);
  std::ranges::generate(numbers, [&] { return std::uniform_real_distribution<Real>(-1, 1)(random); });
  if (!trial.out.real) return numbers;
  for_each_element(trial, trial.in, [&](Index array, const Shape& index) {
    Shape mirror = index;
    for (std::size_t i = 0; i < index.size(); ++i) mirror[i] = (trial.lengths[i] - index[i]) % trial.lengths[i];
    if (mirror.back() != index.back()) return;
    const Index own = trial.in.place(array, index);
    const Index other = trial.in.place(array, mirror);
    numbers[other] = numbers[own];
    numbers[other + 1] = own == other ? 0 : -numbers[own + 1];
  });
  return numbers;
}

cufftResult make_plan(const Library& library, Trial trial, cufftHandle& plan, std::size_t& bytes) {
  const int rank = static_cast<int>(trial.lengths.size());
  Side& in = trial.in;
  Side& out = trial.out;
  if (trial.style == Style::basic) in.stride = out.distance = 3;  // which must be ignored
  if (trial.style == Style::basic || trial.style == Style::output_embed_only) in.embed.clear();
  if (trial.style == Style::basic || trial.style == Style::input_embed_only) out.embed.clear();
  const auto first = [](auto& values) { return values.empty() ? nullptr : values.data(); };
  if (trial.call == 0) {
    std::vector<int> n(trial.lengths.begin(), trial.lengths.end());
    std::vector<int> inembed(in.embed.begin(), in.embed.end());
    std::vector<int> onembed(out.embed.begin(), out.embed.end());
    return TEXFFT_CALL(library, cufftPlanMany, &plan, rank, n.data(), first(inembed), in.stride, in.distance,
                       first(onembed), out.stride, out.distance, trial.type(), trial.batch);
  }
  Numbers n(trial.lengths.begin(), trial.lengths.end());
  if (const cufftResult status = TEXFFT_CALL(library, cufftCreate, &plan)) return status;
  if (trial.call == 1) {
    return TEXFFT_CALL(library, cufftMakePlanMany64, plan, rank, n.data(), first(in.embed), in.stride, in.distance,
                       first(out.embed), out.stride, out.distance, trial.type(), trial.batch, &bytes);
  }
  TEXFFT_CALL(library, cufftSetAutoAllocation, plan, 0);
  return TEXFFT_CALL(library, cufftXtMakePlanMany, plan, rank, n.data(), first(in.embed), in.stride, in.distance,
                     trial.data_type(in.real), first(out.embed), out.stride, out.distance, trial.data_type(out.real),
                     trial.batch, &bytes, trial.data_type(false));
}

/// Replaces the input's numbers by the output's, or says what failed.
template <class Real>
std::string transform(const Library& library, const Trial& trial, std::vector<Real>& numbers) {
  cufftHandle plan = -1;
  std::size_t work_bytes = 0;
  if (const cufftResult status = make_plan(library, trial, plan, work_bytes)) return concat("planning gave ", status);
  const std::size_t bytes = numbers.size() * sizeof(Real);
  const Buffer input(Device::gpu(0), bytes);
  const Buffer apart(Device::gpu(0), bytes);
  const Buffer area(Device::gpu(0), work_bytes + 1);
  const Buffer& output = trial.in_place ? input : apart;
  const detail::OwnedStream stream = detail::make_stream(0);
  input.write(0, numbers.data(), bytes);
  apart.fill({});
  if (trial.call == 2) TEXFFT_CALL(library, cufftSetWorkArea, plan, area.data());
  TEXFFT_CALL(library, cufftSetStream, plan, stream.get());
  const cufftResult status = TEXFFT_CALL(library, cufftXtExec, plan, input.data(), output.data(), trial.direction);
  output.read(0, numbers.data(), bytes);
  TEXFFT_CALL(library, cufftDestroy, plan);
  return status == CUFFT_SUCCESS ? "" : concat("executing gave ", status);
}

/// Empty if the two agree. Both refuse a layout with one embed.
template <class Real>
std::string disagreement(const Trial& trial) {
  std::vector<Real> theirs = input_of<Real>(trial);
  std::vector<Real> ours = theirs;
  const std::string their_fault = transform(cufft(), trial, theirs);
  const std::string our_fault = transform(stand_in(), trial, ours);
  if (their_fault != our_fault) return concat("cuFFT: '", their_fault, "', the stand-in: '", our_fault, "'");
  if (!our_fault.empty()) return trial.one_embed() ? "" : "in both, " + our_fault;
  double error = 0;
  double size = 0;
  const auto compare = [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      error += std::pow(double{ours[i]} - theirs[i], 2);
      size += std::pow(theirs[i], 2);
    }
  };
  for_each_element(trial, trial.out, [&](Index array, const Shape& index) {
    compare(trial.out.place(array, index), trial.out.real ? 1 : 2);
  });
  const double distance = std::sqrt(error / size);
  // texfft's own bound, and twice as much for cuFFT.
  return distance <= 3 * (trial.wide ? 2e-15 : 1e-6) ? "" : concat("the results are ", distance, " apart");
}

Index from_environment(const char* variable, Index usual) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoll(text) : usual;
}

using VersusCufft = GpuTest;

TEST_F(VersusCufft, SeededLayouts) {
  const Index first = from_environment("TEXFFT_LAYOUTS_FIRST", 0);
  std::vector<std::string> findings(from_environment("TEXFFT_LAYOUTS", 120));
  check_in_parallel(std::ssize(findings), [&](Index i) {
    const Trial trial = draw(first + i);
    try {
      findings[i] = trial.wide ? disagreement<double>(trial) : disagreement<float>(trial);
    } catch (const std::exception& error) {
      findings[i] = error.what();
    }
  });
  for (Index i = 0; i < std::ssize(findings); ++i) {
    if (!findings[i].empty())
      ADD_FAILURE() << "layout " << first + i << ", " << draw(first + i).text() << ": " << findings[i];
  }
}

/// Large dense batches, with a length that needs no chirp on each axis. Nothing is compiled.
TEST_F(VersusCufft, NoWorkAreaWhereCufftHasNone) {
  constexpr cufftType kTypes[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
  std::mt19937 random(1);
  int without = 0;
  for (int trial = 0; trial < 150; ++trial) {
    Numbers n(1 + random() % 3);
    Index points = 1;
    const int most_bits = n.size() == 1 ? 20 : n.size() == 2 ? 12 : 9;
    for (auto& length : n) points *= length = next_fast_length(2 + random() % (Index{4} << random() % (most_bits - 1)));
    const Index batch = std::max<Index>((Index{1} << (20 + random() % 8)) / points, 1);
    const cufftType type = kTypes[random() % 6];
    const auto work_bytes = [&](const Library& library) {
      cufftHandle plan = -1;
      std::size_t bytes = 0;
      TEXFFT_CALL(library, cufftCreate, &plan);
      EXPECT_EQ(TEXFFT_CALL(library, cufftGetSizeMany64, plan, static_cast<int>(n.size()), n.data(), nullptr, 1, 0,
                            nullptr, 1, 0, type, batch, &bytes),
                CUFFT_SUCCESS);
      TEXFFT_CALL(library, cufftDestroy, plan);
      return bytes;
    };
    if (work_bytes(cufft()) > 0) continue;
    ++without;
    EXPECT_EQ(work_bytes(stand_in()), 0) << "type " << type << ", " << batch << " of " << detail::join(n, "x");
  }
  EXPECT_GE(without, 20);
}

}  // namespace
}  // namespace texfft::test
