#include <texfft/core/error.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/arrays/data.hpp>
#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/contenders/entries.hpp>

namespace texfft::perf {
namespace {

class DirectSum : public Contender {
 public:
  explicit DirectSum(const Case& subject) : width_(subject.shape.back()), height_(product(subject.shape) / width_) {
    const int gpu = detail::current_gpu();
    const ElementType type = input_of(subject).type;
    const Index taps = product(subject.filter);
    const DirectBlock block{static_cast<int>(taps / subject.filter.back()), static_cast<int>(subject.filter.back())};
    grid_ = {.blocks = detail::ceil_div(height_, block.rows()) * detail::ceil_div(width_, block.columns()),
             .threads = kThreads,
             .shared_bytes = (block.window() + taps) * static_cast<Index>(type.bytes())};
    if (grid_.shared_bytes > detail::limits_of(gpu).shared_bytes_per_block) {
      throw Unsupported(detail::concat("the direct sum would need ", grid_.shared_bytes, " bytes of shared memory"));
    }
    const HostArray filter = filter_of(subject, subject.precision);
    filter_ = detail::upload(gpu, filter.data(), filter.size());
    kernel_ = load_kernel("direct.cuh",
                          detail::concat("direct_sum<", element_name(type), ", ", block.taps_y, ", ", block.taps_x,
                                         ", Border(", static_cast<int>(convolution_of(subject).boundary), ")>"),
                          gpu);
  }

  void run(const Buffers& buffers) const override {
    kernel_->launch(grid_, buffers.stream, buffers.input, filter_.get(), buffers.output, height_, width_);
  }

  [[nodiscard]] Costs costs() const override {
    Costs costs;
    count_kernel(costs, *kernel_);
    return costs;
  }

 private:
  Index width_;
  Index height_;
  detail::Grid grid_;
  detail::DeviceBuffer filter_;
  SharedKernel kernel_;
};

}  // namespace

Entry direct_entry(const Case& subject) {
  return {subject, {"direct"}, [=] { return std::make_unique<DirectSum>(subject); }};
}

}  // namespace texfft::perf
