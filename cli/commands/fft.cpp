#include <algorithm>

#include <texfft/cli/commands/commands.hpp>
#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/compute/picture.hpp>
#include <texfft/cli/compute/pieces.hpp>
#include <texfft/cli/io/files.hpp>
#include <texfft/cli/io/output_file.hpp>
#include <texfft/cli/io/result_writer.hpp>
#include <texfft/cli/ranks/ranks.hpp>
#include <texfft/fft/graph_of.hpp>

namespace texfft::cli {
namespace {

/// For the spectrogram of a recording: 23 ms at 44.1 kHz.
constexpr Index kDefaultFrame = 1024;

/// Null if the last axis stays whole.
std::optional<Frames> frames_for(const FftFlags& flags, const InputFile& input, bool picture) {
  const bool spectrogram = picture && input.runs_in_time() && flags.axes.empty();
  if (!flags.frame && !spectrogram) {
    if (flags.hop) refuse("--hop needs --frame");
    return std::nullopt;
  }
  const Shape& shape = input.shape();
  const Index length = shape.back();
  const Index frame = flags.frame.value_or(kDefaultFrame);
  const Index hop = flags.hop.value_or(frame);
  if (frame < 1) refuse("--frame ", frame, " is not positive");
  if (flags.frame && frame > length && length > 0) {
    refuse("--frame ", frame, " is longer than the last axis, of ", length,
           "; to pad it, give --length in place of --frame");
  }
  if (hop < 1) refuse("--hop ", hop, " is not positive");
  if (hop > frame) refuse("--hop ", hop, " is longer than a frame, of ", frame, ", and would skip samples");
  const Index size = flags.frame ? frame : std::clamp<Index>(length, 1, frame);
  return Frames{rows_of(shape), length, size, std::min(hop, size)};
}

Shape framed(Shape shape, const std::optional<Frames>& frames) {
  if (!frames) return shape;
  shape.back() = frames->count();
  shape.push_back(frames->size);
  return shape;
}

/// Without a window, the leakage of a loud tone hides the quiet ones from a picture.
Window window_for(const FftFlags& flags, const InputFile& input, const Problem& problem, bool picture) {
  if (flags.transform.inverse && flags.window.value_or(Window::none) != Window::none) {
    refuse("--window tapers a signal, and the input of --inverse is a spectrum");
  }
  const auto last = static_cast<int>(problem.shape.size()) - 1;
  const bool along_time = problem.axes == std::vector{-1} || problem.axes == std::vector{last};
  return flags.window.value_or(picture && input.runs_in_time() && along_time ? Window::hann : Window::none);
}

/// The last axis; as many as there are lengths, as in NumPy; or both of an image.
std::vector<int> axes_for(const FftFlags& flags, const InputFile& input) {
  if (!flags.axes.empty()) return flags.axes;
  const Index count = std::max<Index>(std::ssize(flags.transform.lengths), input.image() && !flags.frame ? 2 : 1);
  std::vector<int> axes;
  for (auto axis = static_cast<int>(-count); axis < 0; ++axis) axes.push_back(axis);
  return axes;
}

Problem problem_for(const FftFlags& flags, const InputFile& input, const Shape& shape, bool picture) {
  const ElementType type = input.type();
  Problem problem{.shape = shape,
                  .precision = type.precision,
                  .kind = flags.transform.kind(),
                  .axes = axes_for(flags, input),
                  .lengths = flags.transform.lengths,
                  .norm = flags.norm};
  if (problem.kind == Kind::real_to_complex && type.domain == Domain::complex) {
    refuse("--real needs real input, and this is ", detail::name_of(type), "; add --inverse to get real output");
  }
  // Negative frequencies would only mirror the positive ones.
  if (picture && type.domain == Domain::real && problem.axes.size() == 1) problem.kind = Kind::real_to_complex;
  output_shape(problem);  // refuses a bad problem
  return problem;
}

void check_pages(const InputFile& input, const Problem& problem) {
  if (std::ranges::min(detail::arrays_of(problem).transform.axes) == 1)
    input.check_first_axis();  // axis 0 is the batch
}

/// Each rank reads its rows straight from the file, so there are no zeros to fill a short frame.
Problem problem_for_ranks(const FftFlags& flags, const InputFile& input) {
  const Problem problem = about_file(flags.input, [&] {
    if (flags.frame && (*flags.frame < 1 || input.shape().back() % *flags.frame != 0)) {
      refuse("on several ranks --frame ", *flags.frame, " must divide the last axis, of ", input.shape().back());
    }
    return problem_for(flags, input, framed(input.shape(), frames_for(flags, input, false)), false);
  });
  check_pages(input, problem);
  return problem;
}

bool wants_picture(const FftFlags& flags) {
  const std::string extension = extension_of(flags.output);
  if (extension != ".npy" && extension != ".png") refuse(flags.output, ": fft writes .npy or .png");
  if (extension == ".png" && flags.transform.inverse) {
    refuse(flags.output, ": a picture shows a spectrum, which --inverse does not give; write .npy");
  }
  return extension == ".png";
}

FileTransform job_for(const FftFlags& flags, const InputFile& input, bool picture) {
  const std::optional<Frames> frames = frames_for(flags, input, picture);
  const Problem problem = problem_for(flags, input, framed(input.shape(), frames), picture);
  return {frames, window_for(flags, input, problem, picture), problem, flags.transform.inverse};
}

void report_zeros(const Frames& frames) {
  const Index zeros = frames.span(frames.count()) - frames.length;
  if (zeros > 0) say("the last frame runs past the end, at ", frames.length, ", and is filled with ", zeros, " zeros");
}

void write_spectrum(InputFile& input, const FileTransform& job, const Engine& engine, OutputFile& output) {
  ResultWriter writer(output, output_shape(job.problem), detail::output_type(job.problem), std::nullopt, nullptr);
  transform_file(input, job, engine, std::bind_front(&ResultWriter::write, &writer));
  writer.finish();
}

void draw_spectrum(InputFile& input, const FileTransform& job, const Engine& engine, OutputFile& output) {
  SpectrumPicture picture = about_file(output.path(), [&] { return SpectrumPicture(job.problem); });
  Index not_finite = 0;
  transform_file(input, job, engine, [&](const Share& share, const Array& part) {
    picture.add(share, part);
    not_finite += count_not_finite(part);
  });
  const Array greys = std::move(picture).greys();
  output.write([&](std::ostream& stream) {
    write_image(stream, output.draft(), ".png", greys,
                {.height = greys.shape().front(), .width = greys.shape().back()});
  });
  output.commit();
  warn_of_not_finite(output.path(), not_finite);
}

}  // namespace

void run_fft(const FftFlags& flags) {
  if (is_one_of_several_ranks()) {
    if (flags.hop || flags.window || !flags.raw.empty()) {
      refuse("--hop, --window and --raw do not work on several ranks; run without mpirun");
    }
    return transform_on_ranks(flags, [&](const InputFile& input) { return problem_for_ranks(flags, input); });
  }
  const bool picture = wants_picture(flags);
  const Engine engine = engine_from(flags.engine);
  OutputFile output(flags.output);
  InputFile input(flags.input, flags.raw);
  const FileTransform job = about_file(flags.input, [&] { return job_for(flags, input, picture); });
  check_pages(input, job.problem);
  if (job.frames) report_zeros(*job.frames);

  picture ? draw_spectrum(input, job, engine, output) : write_spectrum(input, job, engine, output);
  say("transformed ", describe(job.problem.shape, input.type()), " to ",
      describe(output_shape(job.problem), detail::output_type(job.problem)), " on ", describe(engine));
}

}  // namespace texfft::cli
