// The task of a `Transpose` stage.

#include <algorithm>

#include <texfft/core/kernel.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/lut/device/roots.cuh>
#include <texfft/multigpu/device/transpose_job.cuh>
#include <texfft/multigpu/work.hpp>

namespace texfft::detail::multi {
namespace {

/// What the chunks of one transposition share.
class Tables {
 public:
  Tables(const Transpose& transpose, Device device) : low_bits_(ceil_log2(transpose.height * transpose.width) / 2) {
    const Index length = transpose.height * transpose.width;
    const Index low = power_of_two(low_bits_);
    for (Index m = 0; m < low; ++m) roots_.push_back(exact_turn<double>(2 * m, length));
    for (Index m = 0; m < length; m += low) roots_.push_back(exact_turn<double>(2 * m, length));
    for (const Range rows : transpose.takers) takers_.resize(rows.end, {rows.begin, rows.size()});
    if (!device.is_gpu()) return;
    device_roots_ = upload(device.ordinal(), roots_.data(), roots_.size() * sizeof(Complex<double>));
    device_takers_ = upload(device.ordinal(), takers_.data(), takers_.size() * sizeof(Taker));
  }

  [[nodiscard]] TransposeJob job(Range columns, Direction direction) const {
    const auto* roots = device_roots_ ? static_cast<const Complex<double>*>(device_roots_.get()) : roots_.data();
    return {.low = roots,
            .high = roots + power_of_two(low_bits_),
            .takers = device_takers_ ? static_cast<const Taker*>(device_takers_.get()) : takers_.data(),
            .height = std::ssize(takers_),
            .first = columns.begin,
            .count = columns.size(),
            .low_bits = low_bits_,
            .inverse = direction == Direction::inverse ? 1 : 0};
  }

 private:
  int low_bits_;
  std::vector<Complex<double>> roots_;
  std::vector<Taker> takers_;
  DeviceBuffer device_roots_;
  DeviceBuffer device_takers_;
};

std::shared_ptr<const Tables> tables_for(const Transpose& transpose, Device device) {
  static SharedPool<Tables> pool;
  std::string key = concat(Context::of(device), ' ', transpose.width);
  for (const Range rows : transpose.takers) key += concat(' ', rows.end);
  return pool.get(key, [&] { return std::make_shared<Tables>(transpose, device); });
}

/// Through a copy of the square, since lines a power of two apart would evict each other from the cache.
template <class Real>
void transpose_square(const TransposeJob& job, const Complex<Real>* input, Complex<Real>* output, Index top,
                      Index left) {
  const Index bottom = std::min(top + kTransposeSide, job.height);
  const Index right = std::min(left + kTransposeSide, job.count);
  Complex<Real> square[kTransposeSide][kTransposeSide];
  for (Index row = top; row < bottom; ++row) {
    std::copy(input + row * job.count + left, input + row * job.count + right, square[row - top]);
  }
  for (Index row = top; row < bottom; ++row) {
    Complex<Real>* const points = square[row - top];
    job.twiddles<Real>(row, left, right, 1, [&](Index column, Complex<Real> twiddle) {
      points[column - left] = points[column - left] * twiddle;
    });
  }
  for (Index column = left; column < right; ++column) {
    for (Index row = top; row < bottom; ++row) {
      output[job.place(job.takers[row], row, column)] = square[row - top][column - left];
    }
  }
}

template <class Real>
void transpose_on_cpu(const TransposeJob& job, const void* input, void* output, int threads) {
  cpu::parallel_for(threads, ceil_div(job.height, kTransposeSide), [&](int /*thread*/, Index begin, Index end) {
    for (Index band = begin; band < end; ++band) {
      for (Index left = 0; left < job.count; left += kTransposeSide) {
        transpose_square(job, static_cast<const Complex<Real>*>(input), static_cast<Complex<Real>*>(output),
                         band * kTransposeSide, left);
      }
    }
  });
}

}  // namespace

Task transpose_task(const Transpose& transpose, const Options& options) {
  const Planning planning(options.device);
  const auto tables = tables_for(transpose, options.device);
  const Range columns = transpose.columns;
  if (!options.device.is_gpu()) {
    const auto loops = transpose.precision == Precision::f32 ? transpose_on_cpu<float> : transpose_on_cpu<double>;
    const int threads = cpu::reserve_threads(options.threads, transpose.height * columns.size());
    return {.run = [=](Direction direction, const void* input, void* output, Stream, WorkspaceView) {
      loops(tables->job(columns, direction), input, output, threads);
    }};
  }
  const KernelSource source = {{"texfft/multigpu/device/transpose.cuh"},
                               concat("multi::twiddle_and_transpose<", real_type(transpose.precision), ">")};
  const auto kernel = Kernel::load(source, options.device.ordinal());
  const auto point = static_cast<Index>(ElementType{transpose.precision, Domain::complex}.bytes());
  const Grid grid = {.blocks = ceil_div(transpose.height, kTransposeSide) * ceil_div(columns.size(), kTransposeSide),
                     .threads = kTransposeThreads,
                     .shared_bytes = kTransposeSide * (kTransposeSide + 1) * point};
  return {.run = [=](Direction direction, const void* input, void* output, Stream stream, WorkspaceView) {
    kernel->launch(grid, stream, input, output, tables->job(columns, direction));
  }};
}

}  // namespace texfft::detail::multi
