#include <texfft/perf/contenders/entries.hpp>

#include <texfft/core/cuda.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/perf/arrays/gpu_arrays.hpp>
#include <texfft/perf/contenders/cufft_plan.hpp>

namespace texfft::perf {
namespace {

/// One array with its strides.
class StridedArray {
 public:
  explicit StridedArray(const detail::Operand& view)
      : kernel_(load_kernel("relay.cuh",
                            detail::concat("relay<", detail::stored_type({view.type.precision, view.type.domain}), ", ",
                                           detail::stored_type(view.type), ">"),
                            detail::current_gpu())),
        elements_(product(view.shape)),
        axes_{static_cast<int>(view.shape.size())} {
    std::ranges::copy(view.shape, axes_.extents);
    std::ranges::copy(view.strides, axes_.strides);
    bytes = aligned(view.bytes().end);
  }

  void relay(void* dense, void* strided, bool to_strided, Stream stream) const {
    kernel_->launch(grid_for(elements_), stream, dense, strided, elements_, axes_, to_strided);
  }

  std::size_t bytes;

 private:
  SharedKernel kernel_;
  Index elements_;
  StridedAxes axes_;
};

class LaidOut : public Contender {
 public:
  LaidOut(const Problem& problem, Run run, Costs costs)
      : input_(detail::arrays_of(problem).input),
        output_(detail::arrays_of(problem).output),
        run_(std::move(run)),
        costs_(std::move(costs)),
        output_at_(problem.placement == Placement::in_place ? 0 : input_.bytes),
        scratch_at_(std::max(input_.bytes, output_at_ + output_.bytes)) {
    if (problem.output_format != ElementFormat::native)
      costs_.narrowing = problem.output_format == ElementFormat::f16 ? 0x1p-11 : 0x1p-8;
  }

  void prepare(const Buffers& buffers) const override {
    input_.relay(buffers.input, own(buffers).input, true, buffers.stream);
  }
  void run(const Buffers& buffers) const override { run_(own(buffers)); }
  void finish(const Buffers& buffers) const override {
    output_.relay(buffers.output, own(buffers).output, false, buffers.stream);
  }

  [[nodiscard]] Costs costs() const override {
    Costs costs = costs_;
    costs.workspace_bytes += scratch_at_;
    return costs;
  }

 private:
  [[nodiscard]] Buffers own(const Buffers& buffers) const {
    auto* start = static_cast<std::byte*>(buffers.workspace.address);
    return {start, start + output_at_, {start + scratch_at_, costs_.workspace_bytes}, buffers.stream};
  }

  StridedArray input_;
  StridedArray output_;
  Run run_;
  Costs costs_;
  std::size_t output_at_;
  std::size_t scratch_at_;
};

std::unique_ptr<Contender> plan_texfft(const Problem& problem) {
  const Plan plan(problem, {.workspace = WorkspaceOwner::caller});
  const auto call = problem.kind == Kind::complex_to_real ? &Plan::inverse : &Plan::forward;
  return std::make_unique<LaidOut>(
      problem, [=](const Buffers& own) { (plan.*call)(own.input, own.output, own.stream, own.workspace); },
      Costs{.workspace_bytes = plan.workspace_bytes(), .schedule = plan.describe()});
}

std::unique_ptr<Contender> plan_cufft(const Problem& problem, const detail::dropin::Request& request) {
  const auto plan = std::make_shared<const CufftPlan>(request);
  const int direction = problem.kind == Kind::complex_to_real ? CUFFT_INVERSE : CUFFT_FORWARD;
  return std::make_unique<LaidOut>(
      problem,
      [=](const Buffers& own) { plan->execute(own.input, own.output, own.workspace.address, own.stream, direction); },
      Costs{.workspace_bytes = plan->workspace_bytes()});
}

}  // namespace

std::vector<Entry> laid_out_entries(const Case& subject, const detail::dropin::Request& request) {
  const detail::dropin::Problems problems = problems_of(request);
  const Problem problem = subject.placement == Placement::in_place ? problems.in_place.value() : problems.apart;
  return {{subject, texfft_entry(subject, {}).label, [=] { return plan_texfft(problem); }},
          {subject, {"cufft"}, [=] { return plan_cufft(problem, request); }}};
}

}  // namespace texfft::perf
