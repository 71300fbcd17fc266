#include <texfft/conv/convolver.hpp>

#include <texfft/conv/graph_of.hpp>
#include <texfft/fft/runtime/executable.hpp>

namespace texfft {

Convolver::Convolver(const Convolution& convolution, InputPointer filter, const Options& options)
    : Job(graph_of(convolution, detail::Use::kept), options), convolution_(std::make_shared<Convolution>(convolution)) {
  executable().keep_now(filter);
}

void Convolver::set_filter(InputPointer filter, Stream stream, WorkspaceView workspace) {
  executable().keep(filter, {stream, workspace});
}

}  // namespace texfft
