#pragma once

#include <functional>
#include <optional>

#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/io/files.hpp>
#include <texfft/cli/io/frames.hpp>
#include <texfft/cli/io/result_writer.hpp>

/// Runs a checked job on files, holding as little of them at a time as the job allows.
namespace texfft::cli {

/// All that `fft` does to a file.
struct FileTransform {
  std::optional<Frames> frames;  ///< of the last axis
  Window window = Window::none;
  Problem problem;  ///< its shape is the file's, with two axes for the last if there are frames
  bool inverse = false;
};

/// Multiplies the problem's input by the window along each transformed axis. The window spans the samples that the
/// transform reads, and not the zeros that pad them.
void apply_window(Window window, const Problem& problem, const Array& input);

/// Takes a share of the output. One that starts in a later run has `first` past `extent`.
using WriteShare = std::function<void(const Share&, const Array&)>;

void transform_file(InputFile& input, const FileTransform& job, const Engine& engine, const WriteShare& write);

/// The shares suit the kind of `output`: audio gets them in order along the last axis, and an image gets one.
void convolve_files(InputFile& signal, InputFile& filter, const Convolution& convolution, const Engine& engine,
                    FileKind output, const WriteShare& write);

/// Writes the convolution with one gain for all of it, which brings its largest finite magnitude to the writer's full
/// scale. An output that comes in pieces is computed twice, first to find that peak, so that it is never held whole.
void convolve_normalized(InputFile& signal, InputFile& filter, const Convolution& convolution, const Engine& engine,
                         ResultWriter& writer);

}  // namespace texfft::cli
