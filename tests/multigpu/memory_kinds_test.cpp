// Arrays that the caller has allocated in other ways than by cudaMalloc, and arrays that a GPU is still filling. Each
// case runs on one GPU, and again on two where there are two.

#include <texfft/conv/convolver.hpp>
#include <texfft/tests/multigpu/checks.hpp>

namespace texfft::test {
namespace {

using detail::check;

enum class Memory { pool, pinned, managed };

class MemoryKinds : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (gpu_count() <= worker()) GTEST_SKIP() << "there are only " << gpu_count() << " GPUs";
  }

  /// The GPU that does the work. The arrays are allocated and filled on GPU 0.
  static int worker() { return GetParam(); }
  static GpuList twice() { return {{worker(), worker()}}; }
};

INSTANTIATE_TEST_SUITE_P(, MemoryKinds, testing::Values(0, 1),
                         [](const auto& worker) { return worker.param == 0 ? "one_gpu" : "two_gpus"; });

std::shared_ptr<void> allocate_as(Memory memory, std::size_t bytes) {
  void* address = nullptr;
  if (memory == Memory::pinned) {
    check(cudaMallocHost(&address, bytes), "pinning");
    return {address, cudaFreeHost};
  }
  check(memory == Memory::pool ? cudaMallocAsync(&address, bytes, nullptr)
                               : cudaMallocManaged(&address, bytes, cudaMemAttachGlobal),
        "allocating");
  return {address, cudaFree};
}

/// An array that gets its values from work on GPU 0's default stream.
class Arriving {
 public:
  Arriving(Memory memory, ElementType type, const Values& values)
      : source_(Device::gpu(0), type, {std::ssize(values)}),
        bytes_(values.size() * type.bytes()),
        array_(allocate_as(memory, bytes_)) {
    source_.write(values);
  }

  /// The address, of zeros that are about to be replaced. A long fill goes first, to hold a real GPU back.
  [[nodiscard]] void* start() const {
    const std::vector<std::byte> zeros(bytes_);
    check(cudaMemcpy(array_.get(), zeros.data(), bytes_, cudaMemcpyDefault), "clearing");
    check(cudaDeviceSynchronize(), "clearing");
    for (int i = 0; i < 50; ++i) check(cudaMemsetAsync(ballast_.data(), 0, ballast_.size(), nullptr), "delaying");
    check(cudaMemcpyAsync(array_.get(), source_.data(), bytes_, cudaMemcpyDefault, nullptr), "filling");
    return array_.get();
  }

 private:
  Buffer ballast_{Device::gpu(0), emulated() ? std::size_t{1} : std::size_t{1} << 28};
  Array source_;
  std::size_t bytes_;
  std::shared_ptr<void> array_;
};

constexpr Memory kKinds[] = {Memory::pool, Memory::pinned, Memory::managed};

TEST_P(MemoryKinds, AnInputIsAwaited) {
  for (const Problem& problem : {Problem{.shape = {64}, .batch = 37}, Problem{.shape = {16, 16}}}) {
    const MultiPlan plan(problem, twice());
    const Values values = input_for(problem);
    const Values expected = forward_at(Where::pinned, plan, values);
    const ShardedArray sharded = plan.make_input();
    for (const Memory memory : kKinds) {
      SCOPED_TRACE(static_cast<int>(memory));
      const Arriving input(memory, sharded.type(), values);
      const Whole output(Where::pageable, sharded);
      plan.forward(input.start(), output.data());
      EXPECT_EQ(output.read(), expected);
      sharded.copy_from(input.start());
      sharded.copy_to(output.data());
      EXPECT_EQ(output.read(), values);
    }
  }
}

TEST_P(MemoryKinds, AFilterIsAwaited) {
  const Convolution convolution = {.signal = {23, 40}, .filter = {5}};
  const ElementType type = type_of(convolution);
  const Values samples = random_values(count_of(convolution.signal), type);
  const Values taps = random_values(5, type, 2);
  const Values expected = reference_convolution(convolution, samples, taps);
  const Device device = Device::gpu(worker());
  const Array signal(device, type, convolution.signal);
  signal.write(samples);
  const auto error_of = [&](const auto& convolver) {
    const Array output(device, type, output_shape(convolution));
    convolver.execute(signal.data(), output.data());
    return relative_error(output.read(), expected);
  };
  for (const Memory memory : kKinds) {
    SCOPED_TRACE(static_cast<int>(memory));
    const Arriving filter(memory, type, taps);
    EXPECT_LE(error_of(Convolver(convolution, filter.start(), {.device = device})), error_bound(convolution));
    EXPECT_LE(error_of(MultiConvolver(convolution, filter.start(), twice())), error_bound(convolution));
  }
}

/// Two rows are cut into stretches, so each copy has gaps.
TEST_P(MemoryKinds, StridedCopiesReachAPool) {
  const Convolution convolution = {.signal = {2, 3000}, .filter = {5}};
  const ElementType type = type_of(convolution);
  const Values samples = random_values(count_of(convolution.signal), type);
  const Values taps = random_values(5, type, 2);
  const Array filter(Device::cpu(), type, convolution.filter);
  filter.write(taps);
  const MultiConvolver convolver(convolution, filter.data(), {{worker(), worker(), worker()}});
  ASSERT_TRUE(convolver.describe().starts_with("by stretches"));

  const Arriving signal(Memory::pool, type, samples);
  const Array result(Device::cpu(), type, output_shape(convolution));
  const std::size_t bytes = count_of(output_shape(convolution)) * type.bytes();
  const auto output = allocate_as(Memory::pool, bytes);
  convolver.execute(signal.start(), output.get());
  detail::copy_now(0, result.data(), output.get(), bytes);
  EXPECT_LE(relative_error(result.read(), reference_convolution(convolution, samples, taps)), error_bound(convolution));
}

/// With one GPU nothing else makes this call of CUDA's.
TEST_P(MemoryKinds, ThePeerCopyKeepsGaps) {
  const std::string text = "ab--cd--ef";
  const auto source = allocate_as(Memory::pool, text.size());
  check(cudaDeviceSynchronize(), "allocating");
  detail::copy_now(0, source.get(), text.data(), text.size());
  const Buffer target(Device::gpu(worker()), 9);
  target.fill(std::byte{'.'});
  detail::copy_between_gpus({target.data() + 1, worker(), 2, 3, 3}, {static_cast<std::byte*>(source.get()), 0, 2, 3, 4},
                            nullptr);
  check(cudaDeviceSynchronize(), "copying");
  std::string copied(9, ' ');
  target.read(0, copied.data(), copied.size());
  EXPECT_EQ(copied, ".ab.cd.ef");
}

}  // namespace
}  // namespace texfft::test
