#include <algorithm>

#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/contenders/entries.hpp>

namespace texfft::perf {
namespace {

class KernelCopy : public Contender {
 public:
  explicit KernelCopy(std::size_t bytes)
      : words_(static_cast<Index>(detail::ceil_div(bytes, sizeof(Complex<double>)))),
        kernel_(load_kernel("arrays.cuh", "copy<Complex<double>>", detail::current_gpu())) {}

  void run(const Buffers& buffers) const override {
    kernel_->launch(grid_for(words_), buffers.stream, buffers.input, buffers.output, words_);
  }

 private:
  Index words_;
  SharedKernel kernel_;
};

class RuntimeCopy : public Contender {
 public:
  explicit RuntimeCopy(std::size_t bytes) : bytes_(bytes) {}

  void run(const Buffers& buffers) const override {
    detail::check(cudaMemcpyAsync(buffers.output, buffers.input, bytes_, cudaMemcpyDeviceToDevice, buffers.stream),
                  "copying the input");
  }

 private:
  std::size_t bytes_;
};

}  // namespace

std::vector<Entry> copy_entries(const Case& subject) {
  const std::size_t bytes = std::min(input_of(subject).bytes(), output_of(subject).bytes());
  return {{subject, {kCopy, "kernel"}, [=] { return std::make_unique<KernelCopy>(bytes); }},
          {subject, {kCopy, "cudaMemcpyAsync"}, [=] { return std::make_unique<RuntimeCopy>(bytes); }}};
}

}  // namespace texfft::perf
