#include <texfft/cli/pieces.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include <texfft/conv/geometry.hpp>
#include <texfft/conv/streaming.hpp>
#include <texfft/fft/arrays.hpp>

namespace texfft::cli {
namespace {

using detail::element_count;

/// Enough to keep a GPU busy between two copies, and a few tens of megabytes in all buffers together.
constexpr Index kPieceElements = Index{1} << 21;
/// Fewer elements than these are not worth reordering a job for.
constexpr Index kFewElements = Index{1} << 16;

/// The product of all extents but the last.
Index rows_of(const Shape& shape) { return std::reduce(shape.begin(), shape.end() - 1, Index{1}, std::multiplies()); }

/// How a transform's input is cut. A unit is `unit` frames of each of the file's runs, and a piece takes `step` units.
struct Cutting {
  Frames frames;
  Index unit = 1;
  Index units = 1;
  Index step = 1;
  Problem problem;  ///< of all the input if there is one unit; else of one unit of one run
};

Cutting cutting_for(const InputFile& input, const FileTransform& job, const Engine& engine) {
  const Problem& problem = job.problem;
  const detail::Arrays arrays = detail::arrays_of(problem);  // its axis 0 is the batch
  const int rank = static_cast<int>(problem.shape.size());
  const Index elements = element_count(problem.shape);
  const bool framed = job.frames.has_value();
  const Index length = input.shape().back();
  Cutting cut{.frames = job.frames.value_or(Frames{rows_of(input.shape()), length, length, length}),
              .unit = framed ? job.frames->count() : 1,
              .problem = problem};
  if (!input.reads_in_pieces() || elements == 0) return cut;

  // What --length cuts off the last axis is not read.
  const auto last = std::ranges::find(arrays.axes, rank);
  if (!framed && last != arrays.axes.end() && arrays.lengths[last - arrays.axes.begin()] + kFewElements < length) {
    cut.problem.shape.back() = cut.frames.size = cut.frames.hop = arrays.lengths[last - arrays.axes.begin()];
    cut.problem.lengths = arrays.lengths;
    return cut;
  }

  if (!engine.gpus.empty()) return cut;  // several GPUs share the whole batch, in chunks of their own

  // The axes before the first transformed one count independent transforms.
  const int leading = std::ranges::min(arrays.axes) - 1;
  const bool flat = !input.audio() && elements == element_count(input.shape());
  const bool by_frames = framed && leading == rank - 1 && problem.shape.end()[-2] > 1;
  if (elements <= kPieceElements || !(flat || by_frames)) return cut;
  const Shape one(problem.shape.begin() + leading, problem.shape.end());
  if (element_count(one) == elements) return cut;
  if (flat) cut.frames = {1, elements, element_count(one), element_count(one)};
  cut.problem.shape = one;
  cut.problem.axes = arrays.axes;
  for (int& axis : cut.problem.axes) axis -= leading + 1;
  cut.unit = 1;
  cut.units = cut.frames.count();
  const Index unit_elements = std::max(cut.frames.size, element_count(output_shape(cut.problem)));
  cut.step = std::max<Index>(kPieceElements / (cut.frames.rows * unit_elements), 1);
  return cut;
}

/// Reverses and conjugates each row of `length` elements.
void reverse_rows(const Array& array, Index length) {
  visit_numbers(array, [&]<class Real>(std::span<Real> numbers) {
    for (Index first = 0; first < array.size(); first += length) {
      if (array.type().domain == Domain::real) {
        std::ranges::reverse(numbers.subspan(first, length));
        continue;
      }
      const std::span row = array.as<std::complex<Real>>().subspan(first, length);
      std::ranges::reverse(row);
      for (auto& element : row) element = std::conj(element);
    }
  });
}

/// A convolution with the roles that its two files play. The engine holds the filter's spectrum and several tiles at
/// least as long, so the shorter file should be the filter.
struct Roles {
  InputFile* signal = nullptr;
  InputFile* filter = nullptr;
  Convolution convolution;
  bool backward = false;  ///< the signal is read from its end, and conjugated
  Index skipped = 0;      ///< outputs before the first that is wanted
};

bool runs_along_last_axis(const Convolution& convolution) {
  const auto rank = static_cast<int>(std::max(convolution.signal.size(), convolution.filter.size()));
  if (convolution.axes.empty()) return convolution.filter.size() == 1;
  return convolution.axes == std::vector{-1} || convolution.axes == std::vector{rank - 1};
}

/// Convolution commutes where zeros surround the signal. Only a stream can then be reversed or cropped.
bool should_swap(const Convolution& convolution, const detail::Geometry& geometry, bool streams) {
  Index signal = 1;
  Index filter = 1;
  for (const detail::ConvAxis& axis : geometry.convolved) {
    signal *= axis.signal;
    filter *= axis.filter;
  }
  const bool plain = convolution.mode != Mode::same && convolution.operation == Operation::convolve;
  return filter > std::max(signal, kFewElements) && geometry.boundary == Boundary::zero && (streams || plain);
}

Roles swapped(Roles roles, const detail::Geometry& geometry) {
  Convolution& convolution = roles.convolution;
  if (convolution.axes.empty()) {
    convolution.axes.resize(convolution.filter.size());
    std::iota(convolution.axes.begin(), convolution.axes.end(), -static_cast<int>(convolution.axes.size()));
  }
  std::swap(roles.signal, roles.filter);
  std::swap(convolution.signal, convolution.filter);
  roles.backward = std::exchange(convolution.operation, Operation::convolve) == Operation::correlate;
  if (convolution.mode == Mode::same) {
    convolution.mode = Mode::full;
    convolution.anchor.clear();
    roles.skipped = geometry.convolved.front().shift;
  }
  return roles;
}

/// Each piece convolves the last taps - 1 samples of the one before again, so it should be several filters long.
Index piece_length(const Convolution& convolution) {
  constexpr Index kLeastPiece = 4096;
  const Index rows = rows_of(output_shape(convolution));
  return std::max({kPieceElements / 2 / rows, 4 * convolution.filter.back(), kLeastPiece});
}

void stream(const Roles& roles, const Array& taps, Shape shape, const Options& options,
            const std::function<void(const Array&)>& write) {
  Convolution convolution = roles.convolution;
  const Index length = convolution.signal.back();
  const Index piece = convolution.signal.back() = std::min(length, piece_length(roles.convolution));
  StreamingConvolver convolver(convolution, taps.data(), options);

  const Index rows = rows_of(shape);
  const Index wanted = shape.back();
  Index position = -roles.skipped;
  const auto step = [&](const Array& input, Index outputs, const auto& execute) {
    Array output({rows, outputs}, taps.type());
    run_on(options.device, input, output, execute);
    const Index first = std::clamp<Index>(-position, 0, outputs);
    shape.back() = std::clamp<Index>(wanted - position, first, outputs) - first;
    position += outputs;
    if (shape.back() < outputs) output = share_of(output, 0, {rows, outputs, 1, first, shape.back()});
    output.reshape(shape);
    write(output);
  };
  for (Index done = 0; done < length; done += piece) {
    const Index count = std::min(piece, length - done);
    const Index first = roles.backward ? length - done - count : done;
    const Array input = roles.signal->read({rows_of(convolution.signal), length, 1, first, count}, taps.type());
    if (roles.backward) reverse_rows(input, count);
    step(input, convolver.push_count(count), [&](const void* from, void* to) { convolver.push(from, count, to); });
  }
  step(Array({0}, taps.type()), convolver.finish_count(), [&](const void*, void* to) { convolver.finish(to); });
}

}  // namespace

void transform_file(InputFile& input, const FileTransform& job, const Engine& engine,
                    const std::function<void(const Share&, const Array&)>& write) {
  Cutting cut = cutting_for(input, job, engine);
  FrameReader reader(input, cut.frames);
  const Index outputs = element_count(output_shape(job.problem));
  Transformer transform;
  for (Index first = 0; first < cut.units; first += cut.step) {
    const Index count = std::min(cut.step, cut.units - first);
    if (first == 0 || count < cut.step) {
      if (cut.units > 1) cut.problem.batch = cut.frames.rows * count;
      transform = nullptr;  // so that two plans never hold memory at once
      transform = transformer_for(cut.problem, job.inverse, engine);
    }
    const Array output = transform([&] {
      Array piece = reader.next(count * cut.unit);
      apply_window(job.window, cut.problem, piece);
      return converted(std::move(piece), detail::input_type(job.problem));
    });
    const Index rows = cut.units > 1 ? cut.frames.rows : 1;
    write({rows, cut.units, outputs / (rows * cut.units), first, count}, output);
  }
}

void convolve_files(InputFile& signal, InputFile& filter, const Convolution& convolution, const Engine& engine,
                    bool whole, const std::function<void(const Array&)>& write) {
  const detail::Geometry geometry = detail::geometry_of(convolution);
  const bool streams = !whole && engine.gpus.empty() && runs_along_last_axis(convolution) &&
                       geometry.boundary != Boundary::wrap && element_count(geometry.output_shape) > 0;
  const bool swaps = should_swap(convolution, geometry, streams);
  Roles roles{&signal, &filter, convolution};
  if (swaps) roles = swapped(roles, geometry);

  const Array taps = roles.filter->read(geometry.type);
  const auto is_long = [&] { return convolution.signal.back() > 4 * piece_length(convolution); };
  if (streams && (swaps || signal.audio() || (signal.reads_in_pieces() && is_long()))) {
    return stream(roles, taps, geometry.output_shape, engine.options, write);
  }
  write(convolve([&] { return roles.signal->read(geometry.type); }, taps, roles.convolution, engine));
}

}  // namespace texfft::cli
