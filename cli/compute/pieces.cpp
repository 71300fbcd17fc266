#include <texfft/cli/compute/pieces.hpp>

#include <algorithm>
#include <utility>

#include <texfft/conv/graph_of.hpp>
#include <texfft/conv/streaming.hpp>
#include <texfft/fft/graph_of.hpp>

namespace texfft::cli {
namespace {

/// Enough to keep a GPU busy between two copies, and a few tens of megabytes in all buffers together.
constexpr Index kPieceElements = Index{1} << 21;
/// Fewer elements than these are not worth reordering a job for.
constexpr Index kFewElements = Index{1} << 16;

/// How a transform's input is cut. A piece takes `step` frames from each of `band` runs, and is a batch of `problem`.
struct Cutting {
  Frames frames;
  Index count = 1;  ///< of frames in a run
  Index band = 1;
  Index step = 1;
  Problem problem;
};

/// All the input in one piece, except that what --length cuts off the last axis is not read.
Cutting one_piece(const InputFile& input, const FileTransform& job) {
  const Index length = input.shape().back();
  const Frames frames = job.frames.value_or(Frames{rows_of(input.shape()), length, length, length});
  const Index count = job.frames ? frames.count() : 1;
  Cutting cut{frames, count, frames.rows, count, job.problem};
  if (job.frames || !input.reads_in_pieces()) return cut;

  const detail::node::Transform transform = detail::arrays_of(job.problem).transform;  // its axis 0 is the batch
  const std::size_t last = std::ranges::find(transform.axes, std::ssize(input.shape())) - transform.axes.begin();
  if (last < transform.axes.size() && transform.lengths[last] + kFewElements < length) {
    cut.problem.shape.back() = cut.frames.size = cut.frames.hop = transform.lengths[last];
    cut.problem.lengths = transform.lengths;
  }
  return cut;
}

/// The axes before the first transformed one count independent transforms. A piece takes as many as both its input and
/// its output have room for.
Cutting in_pieces(Cutting cut, bool takes_all_runs) {
  Problem& one = cut.problem;
  one.axes = detail::arrays_of(one).transform.axes;
  const int leading = std::ranges::min(one.axes) - 1;
  one.shape.erase(one.shape.begin(), one.shape.begin() + leading);
  for (int& axis : one.axes) axis -= leading + 1;

  const Index frames_in_one = rows_of(one.shape);
  const Index room = kPieceElements / std::max(element_count(one.shape), element_count(output_shape(one)));
  const Index frames = std::max<Index>(room, 1) * frames_in_one;
  if (!takes_all_runs) cut.band = std::clamp<Index>(frames / cut.count, 1, cut.band);
  if (frames_in_one == 1) cut.step = std::clamp<Index>(frames / cut.band, 1, cut.count);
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

/// Convolution commutes where zeros surround the signal. Only a stream can then be reversed or cropped.
bool should_swap(const Convolution& convolution, const detail::Geometry& geometry, bool streams) {
  Index signal = 1;
  Index filter = 1;
  for (const detail::ConvAxis& axis : geometry.convolved) {
    signal *= axis.signal;
    filter *= axis.filter;
  }
  const bool plain = convolution.mode != Mode::same && convolution.operation == Operation::convolve;
  return filter > std::max(signal, kFewElements) && geometry.border == detail::Border::zero && (streams || plain);
}

Roles swapped(Roles roles, const detail::Geometry& geometry) {
  Convolution& convolution = roles.convolution;
  convolution.axes = detail::convolved_axes(convolution);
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

void stream(const Roles& roles, const Array& taps, Shape shape, const Options& options, const WriteShare& write) {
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
    const Share share = {rows, wanted, 1, position + first, shape.back()};
    position += outputs;
    if (shape.back() < outputs) output = share_of(output, 0, {rows, outputs, 1, first, shape.back()});
    output.reshape(shape);
    write(share, output);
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

/// How many whole rows of a signal to convolve at a time, or 0 unless it has many short rows and one filter.
Index band_of_rows(const Convolution& convolution, const Shape& output) {
  const Index longest = std::max(convolution.signal.back(), output.back());
  const bool many = rows_of(output) * longest > kPieceElements && rows_of(convolution.filter) == 1;
  return many ? kPieceElements / 2 / longest : 0;
}

void convolve_bands(InputFile& signal, const Array& taps, Convolution convolution, Index band, const Engine& engine,
                    const WriteShare& write) {
  const Index rows = rows_of(convolution.signal);
  const Index length = convolution.signal.back();
  convolution.filter = {convolution.filter.back()};
  convolution.axes.clear();
  for (Index first = 0; first < rows; first += band) {
    const Index count = std::min(band, rows - first);
    convolution.signal = {count, length};
    const auto read = [&] { return signal.read({1, rows, length, first, count}, taps.type()); };
    const Array output = convolve(read, taps, convolution, engine);
    write({1, rows, output.shape().back(), first, count}, output);
  }
}

}  // namespace

void transform_file(InputFile& input, const FileTransform& job, const Engine& engine, const WriteShare& write) {
  const auto transform_piece = [&](const Transformer& transform, const Problem& problem, FrameReader& reader,
                                   Index count) {
    return transform([&] {
      Array piece = reader.next(count);
      apply_window(job.window, problem, piece);
      return converted(std::move(piece), detail::input_type(problem));
    });
  };
  Cutting cut = one_piece(input, job);
  // Several GPUs share the whole batch, in chunks of their own.
  if (!input.reads_in_pieces() || !engine.gpus.empty() || element_count(job.problem.shape) == 0) {
    FrameReader reader(input, cut.frames, 0);
    const Transformer transform = transformer_for(cut.problem, job.inverse, engine);
    return write(all_of(output_shape(job.problem)), transform_piece(transform, cut.problem, reader, cut.count));
  }

  cut = in_pieces(cut, input.runs_in_time());
  const Index frames_in_one = rows_of(cut.problem.shape);
  const Index outputs = element_count(output_shape(cut.problem));
  Transformer transform;
  for (Index row = 0; row < cut.frames.rows; row += cut.band) {
    Frames band = cut.frames;
    band.rows = std::min(cut.band, cut.frames.rows - row);
    FrameReader reader(input, band, row);
    for (Index first = 0; first < cut.count; first += cut.step) {
      const Index count = std::min(cut.step, cut.count - first);
      const Index batch = band.rows * count / frames_in_one;
      if (!transform || batch != cut.problem.batch) {
        cut.problem.batch = batch;
        transform = nullptr;  // so that two plans never hold memory at once
        transform = transformer_for(cut.problem, job.inverse, engine);
      }
      const Index start = (row * cut.count + first) / frames_in_one;
      const Index runs = count < cut.count ? band.rows : 1;  // whole runs lie together
      write({runs, cut.count, outputs, start, batch / runs}, transform_piece(transform, cut.problem, reader, count));
    }
  }
}

void convolve_files(InputFile& signal, InputFile& filter, const Convolution& convolution, const Engine& engine,
                    FileKind output, const WriteShare& write) {
  const detail::Geometry geometry = detail::geometry_of(convolution);
  const bool divides = output != FileKind::image && engine.gpus.empty() && detail::runs_along_last_axis(geometry) &&
                       element_count(geometry.output_shape) > 0;
  const bool streams = divides && geometry.border != detail::Border::wrap;
  const bool swaps = should_swap(convolution, geometry, streams);
  Roles roles{&signal, &filter, convolution};
  if (swaps) roles = swapped(roles, geometry);

  const Array taps = roles.filter->read(geometry.type);
  if (divides && !swaps && output == FileKind::npy && signal.reads_in_pieces() && !signal.runs_in_time()) {
    const Index band = band_of_rows(convolution, geometry.output_shape);
    if (band > 0) return convolve_bands(signal, taps, convolution, band, engine, write);
  }
  const auto is_long = [&] { return convolution.signal.back() > 4 * piece_length(convolution); };
  if (streams && (swaps || signal.audio() || (signal.reads_in_pieces() && is_long()))) {
    return stream(roles, taps, geometry.output_shape, engine.options, write);
  }
  write(all_of(geometry.output_shape),
        convolve([&] { return roles.signal->read(geometry.type); }, taps, roles.convolution, engine));
}

}  // namespace texfft::cli
