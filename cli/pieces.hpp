#pragma once

#include <functional>
#include <optional>

#include <texfft/cli/compute.hpp>
#include <texfft/cli/frames.hpp>

/// Runs a checked job on files, holding as little of them at a time as the job allows.
namespace texfft::cli {

/// All that `fft` does to a file.
struct FileTransform {
  std::optional<Frames> frames;  ///< of the last axis
  Window window = Window::none;
  Problem problem;  ///< its shape is the file's, with two axes for the last if there are frames
  bool inverse = false;
};

/// `write` takes the output's shares in order.
void transform_file(InputFile& input, const FileTransform& job, const Engine& engine,
                    const std::function<void(const Share&, const Array&)>& write);

/// `write` takes the output in pieces along its last axis, or in one piece if `whole`.
void convolve_files(InputFile& signal, InputFile& filter, const Convolution& convolution, const Engine& engine,
                    bool whole, const std::function<void(const Array&)>& write);

}  // namespace texfft::cli
