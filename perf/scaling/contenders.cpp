#include <texfft/fft/plan.hpp>
#include <texfft/multigpu/multi_plan.hpp>
#include <texfft/multigpu/pipeline.hpp>
#include <texfft/perf/scaling/testbed.hpp>

namespace texfft::perf {
namespace {

Index free_bytes(int gpu) {
  const detail::DeviceGuard guard(gpu);
  return static_cast<Index>(detail::free_memory());
}

/// The pipeline with kernels that do nothing.
double copies_alone_ms(const ScalingRow& row, const Testbed& testbed) {
  multi::Work work = multi::transform_work(row.problem);
  work.make_task = [](const multi::Piece& /*piece*/, const Options& /*options*/) {
    return multi::Task{.run = [](const void*, void*, const detail::Invocation&) {}};
  };
  const multi::Operands operands = {parts_of(OutputPointer(testbed.input(row.site)), work.input, "input"),
                                    parts_of(OutputPointer(testbed.output(row.site)), work.output, "output")};
  multi::Team team(row.list, {});
  multi::Pipeline pipeline(work, team);
  return testbed.median_ms([&] { pipeline.run(operands); });
}

void measure_sharded(ScalingRow& row, const Testbed& testbed) {
  const MultiPlan plan(row.problem, row.list, {}, spectrum_at(row.site));
  const ShardedArray input = plan.make_input();
  const ShardedArray output = plan.make_output();
  input.copy_from(testbed.input(row.site));
  for (int call = 0; call < 2; ++call) plan.forward(input, output);  // the second makes its graph
  row.samples = testbed.time([&] { plan.forward(input, output); });
  testbed.check(row, [&] { output.copy_to(testbed.output(row.site)); });
  row.host_ms = testbed.host_ms(row.list.gpus.front(), [&](Stream stream) { plan.forward(input, output, {stream}); });
  row.reads_peers = plan.describe().find("read from peers") != std::string::npos;
  if (row.site == Site::resident) row.compute_ms = row.ms();
}

void measure_whole(ScalingRow& row, const Testbed& testbed) {
  const Index free_before = free_bytes(row.list.gpus.front());
  const MultiPlan plan(row.problem, row.list);
  const auto call = [&] { plan.forward(testbed.input(row.site), testbed.output(row.site)); };
  row.samples = testbed.time(call);
  if (row.list.memory_budget > 0) row.device_bytes = free_before - free_bytes(row.list.gpus.front());
  testbed.check(row, call);
  row.transfer_ms = copies_alone_ms(row, testbed);
}

}  // namespace

void measure_plan(ScalingRow& row, const Testbed& testbed) {
  const int gpu = row.list.gpus.front();
  const Plan plan(row.problem, {.device = Device::gpu(gpu)});
  const detail::DeviceBuffer input = detail::upload(gpu, testbed.input(Site::pinned), row.bytes());
  const detail::DeviceBuffer output = detail::allocate(gpu, row.bytes());
  const detail::OwnedStream stream = detail::make_stream(gpu);
  row.samples = testbed.time([&] {
    plan.forward(input.get(), output.get(), stream.get());
    wait_for(stream);
  });
  testbed.check(row, [&] { detail::copy_now(gpu, testbed.output(row.site), output.get(), row.bytes()); });
}

void measure_texfft(ScalingRow& row, const Testbed& testbed) {
  row.on_host() || row.site == Site::one_gpu ? measure_whole(row, testbed) : measure_sharded(row, testbed);
}

}  // namespace texfft::perf
