#include <texfft/conv/causal/plan.hpp>

#include <texfft/core/driver.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/workspace.hpp>
#include <texfft/fft/calls.hpp>

namespace texfft::detail {
namespace {

constexpr std::array<std::string_view, kCausalArrays> kRoles = {"signal",
                                                                "filter",
                                                                "gate before",
                                                                "gate after",
                                                                "skip term",
                                                                "output",
                                                                "output's gradient",
                                                                "signal's gradient",
                                                                "filter's gradient",
                                                                "gate's gradient",
                                                                "skip term's gradient"};

}  // namespace

CausalPlan::CausalPlan(const CausalProblem& problem, const Options& options)
    : problem_(problem), device_(options.device) {
  check(problem);
  const Planning planning(device_);
  Target target = target_for(problem.precision, options);
  const Source source = find_source(options.twiddles);
  target.twiddle_stages = Table::stages_with_room(source, target.precision, device_.ordinal());
  // A source may keep its table in shared memory, which the slices' sums must then leave to it.
  const int stages = choose_segments(problem, target).tiles().table_stages;
  const auto table = Table::get(source, problem.precision, stages, device_.ordinal());
  target.limits.shared_bytes_per_block -= table->shared_bytes();
  program_.emplace([&](const Target& chosen) { return (plan_ = plan_causal(problem, chosen)).schedule; }, target,
                   options);
}

ElementType CausalPlan::type_of(int array) const {
  return {problem_.precision, Domain::real, problem_.formats.at(array).value_or(ElementFormat::native)};
}

void CausalPlan::run(const CausalCall& call, Stream stream, WorkspaceView workspace) const {
  const DeviceGuard current(context_);
  for (int array = 0; array < kCausalArrays; ++array) {
    if (problem_.formats[array])
      check_address(call[array].address, type_of(array).bytes(), device_, kRoles[array], stream);
  }
  const Segments& segments = plan_.segments;
  CausalArguments arguments{};
  arguments.length = problem_.length;
  arguments.taps = static_cast<int>(problem_.taps);
  arguments.step = static_cast<int>(segments.step);
  arguments.lead = problem_.is_forward() ? static_cast<int>(segments.lead) : 0;  // a correlation looks ahead
  arguments.turns = static_cast<int>(plan_.turns);
  arguments.row_segments = FastDivisor::of(segments.per_row);
  arguments.channel_segments = FastDivisor::of(segments.per_channel);
  arguments.slices = FastDivisor::of(ceil_div(segments.per_channel, plan_.turns));

  Workspace(device_, workspace_bytes(), WorkspaceOwner::caller).use(workspace, stream, [&](void* scratch) {
    for (Index next = 0; next < problem_.channels; next += segments.channels) {
      // All chunks have one size, so the last may compute a few channels again.
      const Index first = std::min(next, problem_.channels - segments.channels);
      for (int array = 0; array < kCausalArrays; ++array) {
        if (!problem_.formats[array]) continue;
        CausalRows& rows = arguments.rows[array] = call[array];
        rows.address = static_cast<std::byte*>(rows.address) +
                       first * rows.channel_stride * static_cast<Index>(type_of(array).bytes());
      }
      program_->run(arguments, scratch, stream);
    }
  });
}

std::string CausalPlan::describe() const {
  const Segments& segments = plan_.segments;
  return concat(problem_.is_forward() ? "causal convolution" : "backward pass", " of ",
                shape_text({problem_.batch, problem_.channels, problem_.length}), " with ", problem_.taps,
                " taps: ", segments.channels, " channels at a time, each ", segments.per_channel, " segments of ",
                segments.points, " points, ", plan_.turns, " in turn\n", program_->describe(),
                "workspace: ", workspace_bytes(), " bytes\n");
}

}  // namespace texfft::detail
