#include <algorithm>

#include <texfft/cli/commands.hpp>
#include <texfft/cli/compute.hpp>
#include <texfft/cli/files.hpp>
#include <texfft/cli/formats/npy.hpp>
#include <texfft/cli/output_file.hpp>
#include <texfft/cli/picture.hpp>
#include <texfft/cli/pieces.hpp>
#include <texfft/cli/ranks.hpp>
#include <texfft/fft/arrays.hpp>

namespace texfft::cli {
namespace {

/// For the spectrogram of a recording: 23 ms at 44.1 kHz.
constexpr Index kDefaultFrame = 1024;

/// The shape with its last axis cut into rows of `frame`, the last of which may be short.
Shape framed(Shape shape, std::optional<Index> frame) {
  if (!frame) return shape;
  const Index length = shape.back();
  if (*frame < 1) refuse("--frame ", *frame, " is not positive");
  if (*frame > length && length > 0) {
    refuse("--frame ", *frame, " is longer than the last axis, of ", length,
           "; to pad it, give --length in place of --frame");
  }
  shape.back() = length / *frame + (length % *frame > 0 ? 1 : 0);
  shape.push_back(*frame);
  return shape;
}

std::optional<Index> frame_for(const FftFlags& flags, const InputFile& input, bool picture) {
  const bool spectrogram = picture && input.audio() && flags.axes.empty() && !flags.frame;
  if (!spectrogram) return flags.frame;
  return std::clamp<Index>(input.shape().back(), 1, kDefaultFrame);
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

/// Each rank reads its rows straight from the file, so there are no zeros to fill a short frame.
Problem problem_for_ranks(const FftFlags& flags, const InputFile& input) {
  return about_file(flags.input, [&] {
    if (flags.frame && (*flags.frame < 1 || input.shape().back() % *flags.frame != 0)) {
      refuse("on several ranks --frame ", *flags.frame, " must divide the last axis, of ", input.shape().back());
    }
    return problem_for(flags, input, framed(input.shape(), flags.frame), false);
  });
}

bool wants_picture(const FftFlags& flags) {
  const std::string extension = extension_of(flags.output);
  if (extension != ".npy" && extension != ".png") refuse(flags.output, ": fft writes .npy or .png");
  if (extension == ".png" && flags.transform.inverse) {
    refuse(flags.output, ": a picture shows a spectrum, which --inverse does not give; write .npy");
  }
  return extension == ".png";
}

void write_spectrum(InputFile& input, const Problem& problem, bool inverse, const Engine& engine, OutputFile& output) {
  const Shape shape = output_shape(problem);
  output.write([&](std::ostream& stream) { stream << npy_header(shape, detail::output_type(problem)); });
  transform_file(input, problem, inverse, engine, [&](const Share& share, const Array& part) {
    output.write([&](std::ostream& stream) { write_npy_share(stream, shape, share, part); });
  });
}

void draw_spectrum(InputFile& input, const Problem& problem, const Engine& engine, OutputFile& output) {
  SpectrumPicture picture = about_file(output.path(), [&] { return SpectrumPicture(problem); });
  transform_file(input, problem, false, engine, std::bind_front(&SpectrumPicture::add, &picture));
  const Array greys = std::move(picture).greys();
  output.write([&](std::ostream& stream) {
    write_image(stream, output.draft(), ".png", greys,
                {.height = greys.shape().front(), .width = greys.shape().back()});
  });
}

}  // namespace

void run_fft(const FftFlags& flags) {
  if (is_one_of_several_ranks()) {
    return transform_on_ranks(flags, [&](const InputFile& input) { return problem_for_ranks(flags, input); });
  }
  const bool picture = wants_picture(flags);
  const Engine engine = engine_from(flags.engine);
  OutputFile output(flags.output);
  InputFile input(flags.input);
  const std::optional<Index> frame = frame_for(flags, input, picture);
  const Problem problem =
      about_file(flags.input, [&] { return problem_for(flags, input, framed(input.shape(), frame), picture); });
  if (const Index length = input.shape().back(); frame && length % *frame != 0) {
    say(length, " is not a multiple of ", *frame, ": the last frame is filled with ", *frame - length % *frame,
        " zeros");
  }

  picture ? draw_spectrum(input, problem, engine, output)
          : write_spectrum(input, problem, flags.transform.inverse, engine, output);
  output.commit();
  say("transformed ", describe(problem.shape, input.type()), " to ",
      describe(output_shape(problem), detail::output_type(problem)), " on ", describe(engine));
}

}  // namespace texfft::cli
