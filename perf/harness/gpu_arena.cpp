#include <texfft/perf/harness/arenas.hpp>

#include <algorithm>

#include <texfft/core/captures.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/perf/arrays/data.hpp>

namespace texfft::perf {
namespace {

/// A case with less input than this may take under 100 microseconds, which two events do not resolve well.
constexpr std::size_t kGraphBelowBytes = std::size_t{128} << 20;
/// A graph repeats its case up to this much input, or this many times.
constexpr std::size_t kGraphBytes = std::size_t{256} << 20;
constexpr std::size_t kGraphCalls = 100;

/// The warm-up lasts a tenth of the time that the GPU may have been idle, within these bounds.
constexpr double kLeastWarmUpMs = 10;
constexpr double kMostWarmUpMs = 100;

Timing method_for(const Case& subject) {
  const std::size_t bytes = input_of(subject).bytes();
  if (subject.regime != Regime::latency && bytes >= kGraphBelowBytes) return {Method::events, 1};
  if (consumes_input(subject)) return {Method::graph, 1};
  return {Method::graph, static_cast<int>(std::clamp<std::size_t>(kGraphBytes / bytes, 1, kGraphCalls))};
}

/// The size is rounded up, so kernels may work in whole words.
void reserve(detail::multi::Store& store, std::size_t bytes) { store.reserve(static_cast<Index>(aligned(bytes))); }

ArraySize widened(ArraySize size) { return {{Precision::f64, size.type.domain}, size.elements}; }

}  // namespace

GpuArena::GpuArena(int gpu, Sensors sensors)
    : gpu_(gpu), sensors_(std::move(sensors)), stream_(timing_stream(gpu)), arrays_(gpu) {
  reserve(cache_filler_, 2 * detail::own_limits_of(gpu).l2_bytes);
}

void GpuArena::measure(const Case& subject, const Reference& reference, const std::vector<Runner*>& runners,
                       int samples) {
  const double warm_up_ms = std::clamp(idle_.ms() / 10, kLeastWarmUpMs, kMostWarmUpMs);
  reserve_arrays(subject);
  compute_reference(subject, *reference.wide);
  for (Runner* runner : runners) {  // before any graph captures the workspace's address
    attempt(runner->row, [&] { reserve(workspace_, runner->row.costs.workspace_bytes); });
  }

  std::vector<Runner*> right;
  std::vector<Trial> trials;
  for (Runner* runner : runners) {
    if (!runner->row.ok()) continue;
    attempt(runner->row, [&] {
      Trial trial = trial_of(*runner);
      judge(runner->row, check(*runner, trial, reference));
      if (!runner->row.ok()) return;
      right.push_back(runner);
      trials.push_back(std::move(trial));
    });
  }

  std::optional<Clocks> clocks;
  const auto times = time_on_gpu(trials, stream_->get(), samples, warm_up_ms, [&] { clocks = sensors_.clocks(); });
  for (std::size_t i = 0; i < right.size(); ++i) {
    Row& row = right[i]->row;
    for (const double ms : times[i]) row.timing.samples.push_back(ms / row.timing.calls);
    row.clocks = clocks;
    // Repeated on its own output, a call would soon work on NaN, which takes less energy.
    if (right[i]->metered && !consumes_input(subject)) {
      row.energy = measure_energy(trials[i], row.timing, stream_->get(), sensors_);
    }
  }
  idle_ = {};
}

void GpuArena::count(const Case& subject, const std::vector<Runner*>& runners, const Profiler& profiler) {
  reserve_arrays(subject);
  for (const Runner* runner : runners) reserve(workspace_, runner->row.costs.workspace_bytes);
  std::vector<Trial> trials;
  for (const Runner* runner : runners) {
    const Buffers buffers = buffers_for(runner->row);
    const auto run = [=] { runner->contender->run(buffers); };
    restore(*runner);
    run();  // a first call may load code
    const auto start = [=, this] {
      restore(*runner);
      if (runner->row.timing.method == Method::events) return flush_cache();
      run();
      if (consumes_input(subject)) restore(*runner);
    };
    trials.push_back({start, run});
  }
  const std::vector<Metrics> metrics = profiler(trials, stream_->get());
  for (std::size_t i = 0; i < runners.size(); ++i) runners[i]->row.counters = counters_of(metrics.at(i));
}

void GpuArena::reserve_arrays(const Case& subject) {
  reserve(input_, input_of(subject).bytes());
  if (subject.placement == Placement::in_place) reserve(input_, output_of(subject).bytes());
  reserve(output_, output_of(subject).bytes());
}

void GpuArena::compute_reference(const Case& subject, const Contender& wide) {
  const ArraySize input = widened(input_of(subject));
  const std::size_t workspace_bytes = wide.costs().workspace_bytes;
  reserve(expected_, widened(output_of(subject)).bytes());
  reserve(workspace_, aligned(input.bytes()) + workspace_bytes);
  std::byte* start = workspace_.data();
  const Buffers buffers{start, expected_.data(), {start + aligned(input.bytes()), workspace_bytes}, stream_->get()};
  arrays_.fill(buffers.input, input, input_noise(subject), buffers.stream);
  wide.prepare(buffers);
  wide.run(buffers);
  wide.finish(buffers);
  detail::check(cudaStreamSynchronize(buffers.stream), "computing the reference");
}

Buffers GpuArena::buffers_for(const Row& row) const {
  const bool in_place = row.subject.placement == Placement::in_place && row.label.contender != kCopy;
  return {input_.data(), (in_place ? input_ : output_).data(), workspace_.view(), stream_->get()};
}

void GpuArena::restore(const Runner& runner) const {
  const Buffers buffers = buffers_for(runner.row);
  arrays_.fill(buffers.input, input_of(runner.row.subject), input_noise(runner.row.subject), buffers.stream);
  runner.contender->prepare(buffers);
}

/// All bits set is NaN in both precisions.
void GpuArena::overwrite(const Store& store, std::size_t bytes) const {
  if (bytes > 0) detail::check(cudaMemsetAsync(store.data(), 0xff, bytes, stream_->get()), "overwriting a buffer");
}

/// A sample timed by events starts with L2 full of other data that has yet to be written back, as a long run leaves it.
/// A sample timed by graph follows a replay of the same graph, so it starts with the cache that its own work leaves.
Trial GpuArena::trial_of(Runner& runner) const {
  const Case& subject = runner.row.subject;
  const Timing timing = runner.row.timing = method_for(subject);
  const Buffers buffers = buffers_for(runner.row);
  const Contender* contender = runner.contender.get();
  const auto run = [=] { contender->run(buffers); };
  const auto start_cold = [&runner, this] {
    restore(runner);
    flush_cache();
  };
  if (timing.method == Method::events) return {start_cold, run};

  restore(runner);
  run();  // a first call may load code, which a capture does not allow
  const std::shared_ptr graph = detail::capture(buffers.stream, cudaStreamCaptureModeThreadLocal, [&] {
    for (int call = 0; call < timing.calls; ++call) run();
  });
  const auto replay = [=] { detail::check(cudaGraphLaunch(graph.get(), buffers.stream), "replaying a graph"); };
  const auto rehearse = [=, &runner, this] {
    flush_cache();
    restore(runner);
    replay();
    if (consumes_input(runner.row.subject)) restore(runner);
  };
  return {rehearse, replay};
}

/// Runs exactly what will be timed, over an output and a workspace of NaN.
Accuracy GpuArena::check(const Runner& runner, const Trial& trial, const Reference& reference) const {
  const Case& subject = runner.row.subject;
  const Buffers buffers = buffers_for(runner.row);
  const ArraySize output = output_of(subject);
  overwrite(workspace_, runner.row.costs.workspace_bytes);
  trial.untimed();
  overwrite(output_, output.bytes());
  trial.timed();
  runner.contender->finish(buffers);

  if (runner.row.label.contender == kCopy) {
    const ArraySize copied = output.bytes() < input_of(subject).bytes() ? output : input_of(subject);
    return {.l2 = arrays_.distance(buffers.output, copied, buffers.input, subject.precision, 1, buffers.stream),
            .reference = "input",
            .scalars = copied.scalars()};
  }
  const double limit = error_limit(runner.row);
  const double whole =
      arrays_.distance(buffers.output, output, expected_.data(), Precision::f64, gain_of(subject), buffers.stream);
  if (subject.precision == Precision::f32) return {whole, limit, reference.name, output.scalars()};
  const ExactSample& exact = reference.exact;
  Accuracy accuracy =
      accuracy_against(exact, arrays_.pick(buffers.output, subject.precision, exact.positions, buffers.stream), limit);
  accuracy.whole = whole;
  return accuracy;
}

}  // namespace texfft::perf
