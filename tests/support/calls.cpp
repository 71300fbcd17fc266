#include <texfft/tests/support/calls.hpp>

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <new>

#include <texfft/tests/support/contexts.hpp>
#include <texfft/tests/support/device_test.hpp>

namespace {

std::atomic<long> allocations = 0;

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  allocations.fetch_add(1, std::memory_order_relaxed);
  return std::malloc(bytes);
}
void* operator new(std::size_t bytes) {
  if (void* address = operator new(bytes, std::nothrow)) return address;
  throw std::bad_alloc();
}
void operator delete(void* address) noexcept { std::free(address); }
void operator delete(void* address, std::size_t /*bytes*/) noexcept { std::free(address); }

namespace texfft::test {
namespace {

using detail::check;

Array seeded_input(const Subject& subject, std::uint64_t seed) {
  Array input = subject.make_input();
  input.write(random_values(subject.input_count, subject.input_type, seed));
  return input;
}

Values output_alone(const Subject& subject, const Array& input) {
  const Array output = subject.make_output();
  subject.call(input, output, nullptr, {});
  return output.read();
}

}  // namespace

void expect_safe_from_threads(const Subject& subject) {
  constexpr int kThreads = 4;
  std::vector<Array> inputs;
  std::vector<Array> outputs;
  std::vector<Buffer> workspaces;
  for (int i = 0; i < kThreads; ++i) {
    inputs.push_back(seeded_input(subject, i));
    outputs.push_back(subject.make_output());
    workspaces.emplace_back(subject.device, i < 2 ? 0 : subject.workspace_bytes);
  }
  const auto work = [&](int i) {
    const detail::OwnedStream stream =
        subject.device.is_gpu() ? detail::make_stream(subject.device.ordinal()) : nullptr;
    for (int time = 0; time < 2; ++time)
      subject.call(inputs[i], outputs[i], stream.get(), workspaces[i].as_workspace());
    if (stream) check(cudaStreamSynchronize(stream.get()), "finishing a thread's calls");
  };
  std::vector<std::future<void>> threads(kThreads);
  for (int i = 0; i < kThreads; ++i) threads[i] = std::async(std::launch::async, work, i);
  for (std::future<void>& thread : threads) thread.get();
  for (int i = 0; i < kThreads; ++i)
    EXPECT_TRUE(outputs[i].read() == output_alone(subject, inputs[i])) << "thread " << i;
}

void expect_capturable(const Subject& subject) {
  const Array input = subject.make_input();
  const Array output = subject.make_output();
  const detail::OwnedStream stream = detail::make_stream(subject.device.ordinal());
  const auto replay = captured(stream.get(), [&] { subject.call(input, output, stream.get(), {}); });

  for (const std::uint64_t seed : {1, 2}) {
    input.write(random_values(subject.input_count, subject.input_type, seed));
    check(cudaGraphLaunch(replay.get(), stream.get()), "replaying a graph");
    const Values replayed = output.read();
    EXPECT_TRUE(replayed == output_alone(subject, input)) << "replay " << seed;
  }
}

Values expect_uses_lent_workspace(const Subject& subject, const Values& input) {
  const Array from = subject.make_input();
  const Array to = subject.make_output();
  from.write(input);
  // The workspace is aligned to just the 16 bytes that are asked for.
  const std::size_t bytes = subject.workspace_bytes;
  const Array scratch(subject.device, {Precision::f32, Domain::real}, {static_cast<Index>((bytes + 3) / 4)}, {}, 4);
  if (bytes > 0) {
    EXPECT_TRUE(refuses([&] { subject.call(from, to, nullptr, {}); }, std::to_string(bytes) + " are needed"));
    EXPECT_TRUE(refuses([&] { subject.call(from, to, nullptr, {scratch.data(), bytes - 1}); }, "are needed"));
    EXPECT_TRUE(refuses([&] { subject.call(from, to, nullptr, {scratch.data(1), bytes}); }, "not aligned"));
  }
  subject.call(from, to, nullptr, {scratch.data(), bytes});
  EXPECT_TRUE(scratch.guards_intact());
  return to.read();
}

void expect_no_host_allocation(const Subject& subject) {
  const Array input = seeded_input(subject, 1);
  const Array output = subject.make_output();
  const long before = allocations;
  subject.call(input, output, nullptr, {});
  EXPECT_EQ(allocations - before, 0);
}

}  // namespace texfft::test
