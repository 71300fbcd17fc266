#include "job.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include <texfft/conv/convolver.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/fft/arrays.hpp>
#include <texfft/fft/executor.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/fft/steps.hpp>
#include <texfft/multigpu/chunk_ring.hpp>
#include <texfft/multigpu/multi_convolver.hpp>
#include <texfft/multigpu/multi_plan.hpp>

namespace texfft::python {
namespace {

using detail::element_count;

/// The pipeline has streams of its own, and knows nothing of the caller's.
void finish(Device device, Stream stream) {
  if (!device.is_gpu()) return;
  const detail::DeviceGuard guard(device.ordinal());
  detail::check(cudaStreamSynchronize(stream), "waiting for the caller's stream");
}

/// An estimate, since a pipeline allocates as it runs. Each GPU has four slots for a chunk in and out, and a chunk is
/// at least a row. Their pinned twins take as much again, and the workspace is allowed the same.
Index pipeline_bytes(Index total_bytes, Index row_bytes, const Where& where) {
  const Index slots = 4 * std::max(2 * detail::multi::kLargestChunk, row_bytes);
  return 3 * std::min(total_bytes, slots * std::ssize(where.shared));
}

Index bytes_of(const Shape& shape, ElementType type) { return element_count(shape) * static_cast<Index>(type.bytes()); }

/// Leaves captures valid, and makes no context on a GPU that does not share the work.
detail::Planning on_first_shared(const Where& where) { return detail::Planning(Device::gpu(where.shared.at(0))); }

void run_plan(const Plan& plan, const Call& call) {
  call.inverse ? plan.inverse(call.input, call.output, call.stream, call.workspace)
               : plan.forward(call.input, call.output, call.stream, call.workspace);
}

Job shared_transform(const Problem& problem, const Where& where) {
  const detail::Planning first = on_first_shared(where);
  const MultiPlan plan(problem, {where.shared}, options_of(where));
  const auto run = [plan, where](const Call& call) {
    const detail::Planning first = on_first_shared(where);
    finish(where.arrays, call.stream);
    call.inverse ? plan.inverse(call.input, call.output) : plan.forward(call.input, call.output);
  };
  const Problem rows = detail::multi::as_rows(problem);
  const Index row_bytes =
      bytes_of(rows.shape, detail::input_type(rows)) + bytes_of(output_shape(rows), detail::output_type(rows));
  const Index held =
      pipeline_bytes(rows.batch * row_bytes, row_bytes, where) +
      std::ssize(where.shared) * (kSharedBytes + static_cast<Index>(chirp_bytes(detail::decompose(problem))));
  return {run, [plan] { return plan.describe(); }, output_shape(problem), 0, static_cast<std::size_t>(held)};
}

Job shared_convolution(const Convolution& convolution, const void* filter, const Where& where) {
  const detail::Planning first = on_first_shared(where);
  const MultiConvolver convolver(convolution, filter, {where.shared}, options_of(where));
  const auto run = [convolver, where](const Call& call) {
    const detail::Planning first = on_first_shared(where);
    finish(where.arrays, call.stream);
    convolver.execute(call.input, call.output);
  };
  const ElementType type = {convolution.precision, convolution.domain};
  const Shape output = output_shape(convolution);
  // A stretch, like a filter's spectrum, is some eight filters long.
  const Index stretch_bytes = 8 * bytes_of(convolution.filter, type);
  const Index held =
      pipeline_bytes(bytes_of(convolution.signal, type) + bytes_of(output, type), 2 * stretch_bytes, where) +
      std::ssize(where.shared) * (kSharedBytes + stretch_bytes);
  return {run, [convolver] { return convolver.describe(); }, output, 0, static_cast<std::size_t>(held)};
}

Job job_of(const std::shared_ptr<Convolver>& convolver, std::function<void(const Call&)> run) {
  return {std::move(run), [convolver] { return convolver->describe(); }, output_shape(convolver->convolution()),
          convolver->workspace_bytes(), kSharedBytes + detail::spectrum_bytes(*convolver)};
}

/// The filter's spectrum starts the call's workspace, so calls share nothing that changes.
Job convolution_without_filter(const Convolution& convolution, const Where& where) {
  const auto convolver = std::make_shared<Convolver>(detail::convolver_without_filter(convolution, options_of(where)));
  const std::size_t spectrum_bytes = detail::round_up(detail::spectrum_bytes(*convolver), 256);
  Job job = job_of(convolver, [convolver, spectrum_bytes](const Call& call) {
    auto* spectrum = static_cast<std::byte*>(call.workspace.address);
    const WorkspaceView rest = {spectrum + spectrum_bytes, convolver->workspace_bytes()};
    detail::convolve_with(*convolver, call.operand, spectrum, call.input, call.output, call.stream, rest);
  });
  job.workspace_bytes += spectrum_bytes;
  job.held_bytes = kSharedBytes;
  return job;
}

/// Either call may be several launches, and two threads that share a stream must not interleave theirs.
Job with_replaceable_filter(const std::shared_ptr<Convolver>& convolver) {
  const auto enqueuing = std::make_shared<std::shared_mutex>();
  Job job = job_of(convolver, [convolver, enqueuing](const Call& call) {
    const std::shared_lock lock(*enqueuing);
    convolver->execute(call.input, call.output, call.stream, call.workspace);
  });
  job.set_filter = [convolver, enqueuing](const Call& call) {
    const std::scoped_lock lock(*enqueuing);
    convolver->set_filter(call.operand, call.stream, call.workspace);
  };
  return job;
}

}  // namespace

Options options_of(const Where& where) {
  return {.device = where.arrays,
          .twiddles = where.twiddles,
          .workspace = WorkspaceOwner::caller,
          .threads = where.threads};
}

Job transform_job(const Problem& problem, const Where& where) {
  if (!where.shared.empty()) return shared_transform(problem, where);
  const Plan plan(problem, options_of(where));
  const auto run = [plan](const Call& call) {
    call.hooks != nullptr ? run_plan(plan.with(*call.hooks), call) : run_plan(plan, call);
  };
  return {run, [plan] { return plan.describe(); }, output_shape(problem), plan.workspace_bytes(),
          kSharedBytes + detail::executor_of(plan).held_bytes()};
}

Job convolution_job(const Convolution& convolution, const void* filter, const Where& where) {
  if (filter == nullptr) return convolution_without_filter(convolution, where);
  if (!where.shared.empty()) return shared_convolution(convolution, filter, where);
  const auto convolver = std::make_shared<Convolver>(convolution, filter, options_of(where));
  if (where.arrays.is_gpu()) return with_replaceable_filter(convolver);
  return job_of(convolver, [convolver](const Call& call) {
    convolver->execute(call.input, call.output, call.stream, call.workspace);
  });
}

}  // namespace texfft::python
