#include <texfft/fft/runtime/job.hpp>

#include <ostream>

#include <texfft/fft/runtime/executable.hpp>

namespace texfft::detail {

Job::Job(Graph graph, const Options& options) : executable_(std::make_shared<Executable>(std::move(graph), options)) {}

void Job::run(std::initializer_list<InputPointer> arrays, Stream stream, WorkspaceView workspace, bool inverse) const {
  executable_->run(arrays, {stream, workspace, inverse ? Direction::inverse : Direction::forward, &hook_arguments_});
}

const Shape& Job::output_shape() const { return executable_->graph().operands[1].shape; }

Device Job::device() const { return executable_->device(); }

std::size_t Job::workspace_bytes() const { return executable_->workspace_bytes(); }

std::string Job::describe() const { return executable_->describe(); }

std::ostream& operator<<(std::ostream& stream, const Job& job) { return stream << job.describe(); }

}  // namespace texfft::detail
