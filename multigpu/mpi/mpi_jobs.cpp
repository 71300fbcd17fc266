// MpiPlan and MpiConvolver, which are two faces of a RankJob.

#include <texfft/multigpu/mpi/mpi_convolver.hpp>
#include <texfft/multigpu/mpi/mpi_plan.hpp>
#include <texfft/multigpu/mpi/rank_job.hpp>

namespace texfft {

using detail::Direction;
using detail::multi::RankJob;

MpiPlan::MpiPlan(const Problem& problem, MPI_Comm communicator, const Options& options, Spectrum spectrum, int chunks)
    : job_(std::make_shared<RankJob>(problem, communicator, options, spectrum, chunks)) {}

void MpiPlan::forward(InputPointer input, OutputPointer output) const { job_->run(Direction::forward, input, output); }

void MpiPlan::inverse(InputPointer input, OutputPointer output) const { job_->run(Direction::inverse, input, output); }

void MpiPlan::forward(InputPointer input, OutputPointer output, Stream stream) const {
  job_->enqueue(Direction::forward, input, output, stream);
}

void MpiPlan::inverse(InputPointer input, OutputPointer output, Stream stream) const {
  job_->enqueue(Direction::inverse, input, output, stream);
}

Share MpiPlan::input_share() const { return job_->input_share(); }

Share MpiPlan::output_share() const { return job_->output_share(); }

Device MpiPlan::device() const { return job_->device(); }

MpiConvolver::MpiConvolver(const Convolution& convolution, InputPointer filter, MPI_Comm communicator,
                           const Options& options)
    : job_(std::make_shared<RankJob>(convolution, filter, communicator, options)) {}

void MpiConvolver::execute(InputPointer signal, OutputPointer output) const {
  job_->run(Direction::forward, signal, output);
}

void MpiConvolver::execute(InputPointer signal, OutputPointer output, Stream stream) const {
  job_->enqueue(Direction::forward, signal, output, stream);
}

Share MpiConvolver::input_share() const { return job_->input_share(); }

Share MpiConvolver::output_share() const { return job_->output_share(); }

Device MpiConvolver::device() const { return job_->device(); }

}  // namespace texfft
