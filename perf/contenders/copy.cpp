#include <algorithm>

#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/contenders/entries.hpp>

namespace texfft::perf {
namespace {

std::unique_ptr<Contender> plan_kernel_copy(std::size_t bytes) {
  const auto words = static_cast<Index>(detail::ceil_div(bytes, sizeof(Complex<double>)));
  const SharedKernel kernel = load_kernel("arrays.cuh", "copy<Complex<double>>", detail::current_gpu());
  return contender_of([=](const Buffers& buffers) {
    kernel->launch(grid_for(words), buffers.stream, buffers.input, buffers.output, words);
  });
}

std::unique_ptr<Contender> plan_runtime_copy(std::size_t bytes) {
  return contender_of([=](const Buffers& buffers) {
    detail::check(cudaMemcpyAsync(buffers.output, buffers.input, bytes, cudaMemcpyDeviceToDevice, buffers.stream),
                  "copying the input");
  });
}

}  // namespace

std::vector<Entry> copy_entries(const Case& subject) {
  const std::size_t bytes = std::min(input_of(subject).bytes(), output_of(subject).bytes());
  return {{subject, {kCopy, "kernel"}, [=] { return plan_kernel_copy(bytes); }},
          {subject, {kCopy, "cudaMemcpyAsync"}, [=] { return plan_runtime_copy(bytes); }}};
}

}  // namespace texfft::perf
