#include <texfft/multigpu/mpi/mpi_plan.hpp>

#include <texfft/core/text.hpp>
#include <texfft/fft/graph/operand.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/multigpu/mpi/rank_work.hpp>

namespace texfft {
namespace {

namespace multi = detail::multi;
using detail::Direction;

std::vector<multi::Fact> facts_of(const Problem& problem, Spectrum spectrum, int chunks) {
  return {{"the shape " + detail::shape_text(problem.shape)},
          {detail::concat("the batch of ", problem.batch)},
          multi::choice("the precision", problem.precision),
          multi::choice("the kind of transform", problem.kind),
          {"the list of axes", detail::join(problem.axes)},
          {"the list of lengths", detail::join(problem.lengths)},
          multi::choice("the norm", problem.norm),
          multi::choice("the split of the spectrum", spectrum),
          {detail::concat("the count of ", chunks, " chunks")}};
}

}  // namespace

struct MpiPlan::State {
  State(const Problem& problem, MPI_Comm communicator, const Options& options, Spectrum spectrum, int chunks)
      : kind(problem.kind), ranks(communicator) {
    ranks.agree(facts_of(problem, spectrum, chunks));
    ranks.together([&] { job = multi::transform_job(problem, ranks, ranks.resolved(options), spectrum, chunks); });
  }

  [[nodiscard]] multi::RankJob& job_for(Direction direction) const {
    detail::check_direction(kind, direction);
    return *job;
  }

  Kind kind;
  multi::Ranks ranks;
  std::unique_ptr<multi::RankJob> job;
};

MpiPlan::MpiPlan(const Problem& problem, MPI_Comm communicator, const Options& options, Spectrum spectrum, int chunks)
    : state_(std::make_shared<State>(problem, communicator, options, spectrum, chunks)) {}

void MpiPlan::forward(InputPointer input, OutputPointer output) const {
  state_->job_for(Direction::forward).run(Direction::forward, input, output);
}

void MpiPlan::inverse(InputPointer input, OutputPointer output) const {
  state_->job_for(Direction::inverse).run(Direction::inverse, input, output);
}

void MpiPlan::forward(InputPointer input, OutputPointer output, Stream stream) const {
  state_->job_for(Direction::forward).enqueue(Direction::forward, input, output, stream, multi::Only::everything);
}

void MpiPlan::inverse(InputPointer input, OutputPointer output, Stream stream) const {
  state_->job_for(Direction::inverse).enqueue(Direction::inverse, input, output, stream, multi::Only::everything);
}

Share MpiPlan::input_share() const {
  return share_of(state_->job->input(multi::usual_direction(state_->kind)), state_->ranks);
}

Share MpiPlan::output_share() const {
  return share_of(state_->job->output(multi::usual_direction(state_->kind)), state_->ranks);
}

Device MpiPlan::device() const { return state_->job->device(); }

}  // namespace texfft
