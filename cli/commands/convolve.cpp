#include <algorithm>

#include <texfft/cli/commands/commands.hpp>
#include <texfft/cli/compute/alpha.hpp>
#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/compute/pieces.hpp>
#include <texfft/cli/io/files.hpp>
#include <texfft/cli/io/result_writer.hpp>
#include <texfft/cli/ranks/ranks.hpp>
#include <texfft/conv/graph_of.hpp>
#include <texfft/fft/planner/passes/steps.hpp>

namespace texfft::cli {
namespace {

/// A filter of fewer axes than the signal, with one for each of `axes`, lies along those.
Shape laid_along(const Shape& filter, std::vector<int> axes, int rank) {
  for (int& axis : axes) axis += axis < 0 ? rank : 0;
  std::ranges::sort(axes);
  const bool sound = std::ranges::adjacent_find(axes) == axes.end() && axes.front() >= 0 && axes.back() < rank;
  if (!sound || filter.size() != axes.size()) return filter;
  Shape shape(rank, 1);
  for (std::size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = filter[i];
  return shape;
}

Index channels_of(const InputFile& recording) { return recording.shape().size() == 2 ? recording.shape().front() : 1; }

void check_recordings(const InputFile& signal, const InputFile& filter) {
  if (!signal.audio() || !filter.audio()) return;
  if (filter.audio()->rate != signal.audio()->rate) {
    refuse("its rate is ", filter.audio()->rate, " Hz and the signal's is ", signal.audio()->rate,
           " Hz; resample one of them");
  }
  if (channels_of(signal) == channels_of(filter) &&
      signal.audio()->layout.own_order != filter.audio()->layout.own_order) {
    refuse("it orders its ", channels_of(filter),
           " channels differently from the signal; save both as one kind of file");
  }
}

/// soundfile, SciPy and spreadsheets put time down the rows, and each row would here become a channel. A bank of many
/// short filters may have more rows than columns too, but it has more columns than a recording has channels.
void check_time_runs_across(const ConvolveFlags& flags, const InputFile& array, const InputFile& recording) {
  constexpr Index kUsualChannels = 8;
  const Shape& shape = array.shape();
  if (!recording.audio() || array.audio() || flags.axes.size() > 1 || shape.size() != 2) return;
  if (shape.front() <= shape.back() || shape.front() == channels_of(recording)) return;
  if (shape.back() <= kUsualChannels || array.kind() == FileKind::table || kind_of(flags.output) == FileKind::audio) {
    refuse(array.path(), ": it has ", shape.front(), " rows of ", shape.back(),
           " numbers; what is convolved with a recording is ",
           "a vector, or has one row for each channel, so transpose it");
  }
}

Shape filter_shape(const ConvolveFlags& flags, const InputFile& signal, const InputFile& filter) {
  const Shape& shape = filter.shape();
  // On an image, a row or a column of text lies as it was written.
  if (signal.image() && filter.kind() == FileKind::table && shape.size() == 1 && flags.axes.size() != 1) {
    return filter.is_text_column() ? Shape{shape[0], 1} : Shape{1, shape[0]};
  }
  return flags.axes.empty() ? shape : laid_along(shape, flags.axes, static_cast<int>(signal.shape().size()));
}

/// Channels are never convolved with one another unless the user asks.
std::vector<int> axes_for(const ConvolveFlags& flags, const InputFile& signal, const InputFile& filter) {
  if (!flags.axes.empty()) return flags.axes;
  if (signal.runs_in_time() || filter.audio()) return {-1};
  // The pages of a grey stack are a volume.
  const auto is_flat = [](const ImageFormat* image) { return image && (image->pages == 1 || image->channels > 1); };
  if ((is_flat(signal.image()) || is_flat(filter.image())) && filter.shape().size() > 2) return {-2, -1};
  return {};
}

/// Whether the output is a recording whose samples are finer than the rounding errors of single precision.
bool writes_fine_samples(const ConvolveFlags& flags, const InputFile& signal, const InputFile& filter) {
  const AudioFormat* format = signal.audio() ? signal.audio() : filter.audio();
  return format && kind_of(flags.output) == FileKind::audio && format->bits > (format->floating ? 32 : 16);
}

/// The wider of the two types. Text has no precision of its own.
ElementType common_type(const ConvolveFlags& flags, const InputFile& signal, const InputFile& filter) {
  ElementType type = signal.type();
  if (filter.kind() != FileKind::table) {
    type = {std::max(type.precision, filter.type().precision), std::max(type.domain, filter.type().domain)};
  }
  if (writes_fine_samples(flags, signal, filter)) type.precision = Precision::f64;
  return type;
}

Convolution convolution_for(const ConvolveFlags& flags, const InputFile& signal, const InputFile& filter) {
  const ElementType type = common_type(flags, signal, filter);
  const Mode mode = flags.filtering.mode.value_or(signal.image() ? Mode::same : Mode::full);
  const bool has_border = mode == Mode::same || mode == Mode::full;
  return flags.filtering.applied_to({.signal = signal.shape(),
                                     .filter = filter_shape(flags, signal, filter),
                                     .precision = type.precision,
                                     .domain = type.domain,
                                     .axes = axes_for(flags, signal, filter),
                                     .mode = mode,
                                     .boundary = signal.image() && has_border ? Boundary::nearest : Boundary::zero});
}

/// Checks the pages of `input`, of shape `own` in the convolution, if the other operand's taps would combine them. Taps
/// that were meant for the pages of a stack with a colour table would fall on its three colours.
void check_pages(const InputFile& input, const Shape& own, const Shape& other, const std::vector<int>& axes) {
  const auto rank = static_cast<int>(std::max(own.size(), other.size()));
  const int pages = -static_cast<int>(own.size());
  const auto has_taps_on = [&](int axis) { return std::ssize(other) >= -axis && other.end()[axis] > 1; };
  const bool convolved = axes.empty() || std::ranges::count(axes, pages) + std::ranges::count(axes, rank + pages) > 0;
  const bool palette = input.image() && input.image()->palette;
  if ((convolved && has_taps_on(pages)) || (palette && has_taps_on(-3))) input.check_first_axis();
}

Convolution checked_convolution(const ConvolveFlags& flags, const InputFile& signal, const InputFile& filter) {
  if (signal.shape().back() == 0) refuse(flags.signal, ": it holds no samples");
  check_time_runs_across(flags, filter, signal);
  check_time_runs_across(flags, signal, filter);
  Convolution convolution = convolution_for(flags, signal, filter);
  check_pages(signal, convolution.signal, convolution.filter, convolution.axes);
  check_pages(filter, convolution.filter, convolution.signal, convolution.axes);
  about_file(flags.filter, [&] {
    check_recordings(signal, filter);
    for (const detail::ConvAxis& axis : detail::geometry_of(convolution).convolved) {
      if (std::min(axis.signal, axis.filter) > detail::kMaxLength)
        refuse(axis.filter, " taps are over the limit of 2^30");
    }
  });
  return convolution;
}

/// The first recording's rate and samples, with the speakers of the recording that has the output's channels.
std::optional<AudioFormat> audio_format_for(const InputFile& signal, const InputFile& filter, const Shape& shape) {
  if (!signal.audio() && !filter.audio()) return std::nullopt;
  AudioFormat format = signal.audio() ? *signal.audio() : *filter.audio();
  format.layout = {};
  for (const InputFile* input : {&filter, &signal}) {
    if (input->audio() && channels_of(*input) == shape.front()) format.layout = input->audio()->layout;
  }
  return format;
}

Array convolve_with_alpha(InputFile& signal, InputFile& filter, Convolution convolution, const Engine& engine) {
  const double white = signal.image()->white();
  const auto rank = static_cast<int>(signal.shape().size());
  const auto is_channels = [&](int axis) { return axis == -3 || axis == rank - 3; };
  const bool one_filter = convolution.filter.size() <= 2 ||
                          element_count(convolution.filter) == convolution.filter.end()[-2] * convolution.filter.back();
  Array image = signal.read(ElementType{convolution.precision, Domain::real});
  const bool opaque = is_opaque(image, white);
  const bool weighs = !opaque && one_filter && std::ranges::none_of(convolution.axes, is_channels);
  if (weighs) {
    convolution.precision = Precision::f64;
    image = converted(std::move(image), kFloat64);
    weigh_colours(image, white);
  }
  const Array taps = filter.read(image.type());
  Array result = convolve([&] { return std::move(image); }, taps, convolution, engine);
  if (weighs) unweigh_colours(result, white, taps);
  // A filter whose taps do not add up to 1 must not make an opaque image transparent.
  if (opaque && result.shape().end()[-3] == signal.image()->channels) make_opaque(result, white);
  return result;
}

}  // namespace

void run_convolve(const ConvolveFlags& flags) {
  if (is_one_of_several_ranks()) {
    if (flags.normalize || !flags.raw.empty()) {
      refuse("--normalize and --raw do not work on several ranks; run without mpirun");
    }
    return convolve_on_ranks(flags, std::bind_front(checked_convolution, flags));
  }
  const bool to_image = kind_of(flags.output) == FileKind::image;
  if (flags.normalize && to_image)
    refuse(flags.output, ": --normalize is for audio and .npy; scale an image's filter instead");
  const Engine engine = engine_from(flags.engine);
  OutputFile output(flags.output);
  InputFile signal(flags.signal, flags.raw);
  InputFile filter(flags.filter);
  const Convolution convolution = checked_convolution(flags, signal, filter);
  const ElementType type{convolution.precision, convolution.domain};
  const Shape shape = output_shape(convolution);

  ResultWriter writer(output, shape, type, audio_format_for(signal, filter, shape), signal.image());
  if (flags.normalize) {
    convolve_normalized(signal, filter, convolution, engine, writer);
  } else if (to_image && signal.image() && signal.image()->alpha && signal.image()->channels > 1) {
    writer.write(all_of(shape), convolve_with_alpha(signal, filter, convolution, engine));
  } else {
    convolve_files(signal, filter, convolution, engine, writer.kind(), std::bind_front(&ResultWriter::write, &writer));
  }
  writer.finish();
  say("convolved ", detail::shape_text(convolution.signal), " with ", detail::shape_text(convolution.filter), " to ",
      describe(shape, type), " on ", describe(engine));
}

}  // namespace texfft::cli
