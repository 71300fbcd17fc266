#include <texfft/core/error.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/arrays/data.hpp>
#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/contenders/entries.hpp>

namespace texfft::perf {
namespace {

std::unique_ptr<Contender> plan_direct_sum(const Case& subject) {
  const int gpu = detail::current_gpu();
  const ElementType type = input_of(subject).type;
  const Index width = subject.shape.back();
  const Index height = product(subject.shape) / width;
  const Index taps = product(subject.filter);
  const DirectBlock block{static_cast<int>(taps / subject.filter.back()), static_cast<int>(subject.filter.back())};
  const detail::Grid grid = {
      .blocks = detail::ceil_div(height, block.rows()) * detail::ceil_div(width, block.columns()),
      .threads = kThreads,
      .shared_bytes = (block.window() + taps) * static_cast<Index>(type.bytes())};
  if (grid.shared_bytes > detail::limits_of(gpu).shared_bytes_per_block) {
    throw Unsupported(detail::concat("the direct sum would need ", grid.shared_bytes, " bytes of shared memory"));
  }
  const HostArray values = filter_of(subject, subject.precision);
  const std::shared_ptr<void> filter = detail::upload(gpu, values.data(), values.size());
  const std::string name =
      detail::concat("direct_sum<", detail::stored_type(type), ", ", block.taps_y, ", ", block.taps_x, ", Border(",
                     static_cast<int>(convolution_of(subject).boundary), ")>");
  const SharedKernel kernel = load_kernel("direct.cuh", name, gpu);
  const auto run = [=](const Buffers& buffers) {
    kernel->launch(grid, buffers.stream, buffers.input, filter.get(), buffers.output, height, width);
  };
  Costs costs;
  count_kernel(costs, *kernel);
  return contender_of(run, costs);
}

}  // namespace

Entry direct_entry(const Case& subject) {
  return {subject, {"direct"}, [=] { return plan_direct_sum(subject); }};
}

}  // namespace texfft::perf
