#include <texfft/perf/contenders/cufft_convolution.hpp>
#include <texfft/perf/contenders/cufft_plan.hpp>
#include <texfft/perf/contenders/entries.hpp>

namespace texfft::perf {
namespace {

detail::dropin::Request request_for(const Case& subject, Precision precision) {
  detail::dropin::Request request{subject.shape, types_of(subject.op, precision), subject.batch};
  if (subject.interleaved) {
    request.input = {subject.op == Op::c2r ? halved(subject.shape) : subject.shape, subject.batch, 1};
    request.output = {subject.op == Op::r2c ? halved(subject.shape) : subject.shape, subject.batch, 1};
  }
  return request;
}

}  // namespace

std::unique_ptr<Contender> plan_cufft(Op op, const detail::dropin::Request& request) {
  const auto plan = std::make_shared<const CufftPlan>(request);
  const int direction = op == Op::c2r ? CUFFT_INVERSE : CUFFT_FORWARD;
  const auto run = [=](const Buffers& buffers) {
    plan->execute(buffers.input, buffers.output, buffers.workspace.address, buffers.stream, direction);
  };
  return contender_of(run, {.workspace_bytes = plan->workspace_bytes()});
}

std::vector<Entry> cufft_entries(const Case& subject) {
  if (!is_convolution(subject.op)) {
    return {{subject, {"cufft"}, [=] { return plan_cufft(subject.op, request_for(subject, subject.precision)); }}};
  }
  std::vector<Entry> entries;
  for (const Pipeline& pipeline : cufft_pipelines(subject)) {
    entries.push_back(
        {subject, label_of(pipeline), [=] { return plan_pipeline(subject, subject.precision, pipeline); }});
  }
  return entries;
}

std::unique_ptr<Contender> plan_reference(const Case& subject) {
  if (!is_convolution(subject.op)) return plan_cufft(subject.op, request_for(subject, Precision::f64));
  return plan_pipeline(subject, Precision::f64, reference_pipeline(subject));
}

}  // namespace texfft::perf
