#include <texfft/fft/plan.hpp>

#include <texfft/fft/graph_of.hpp>

namespace texfft {

Plan::Plan(const Problem& problem, const Options& options)
    : Job(detail::graph_of(problem), options), problem_(std::make_shared<Problem>(problem)) {}

void Plan::forward(InputPointer input, OutputPointer output, Stream stream, WorkspaceView workspace) const {
  detail::check_direction(problem_->kind, detail::Direction::forward);
  run({input, output}, stream, workspace);
}

void Plan::inverse(InputPointer input, OutputPointer output, Stream stream, WorkspaceView workspace) const {
  detail::check_direction(problem_->kind, detail::Direction::inverse);
  run({input, output}, stream, workspace, true);
}

}  // namespace texfft
