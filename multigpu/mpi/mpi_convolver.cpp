#include <texfft/multigpu/mpi/mpi_convolver.hpp>

#include <limits>

#include <texfft/core/text.hpp>
#include <texfft/multigpu/mpi/rank_work.hpp>

namespace texfft {
namespace {

namespace multi = detail::multi;
using detail::Direction;

/// The taps are not among them: ranks that each compute the filter may round it differently.
std::vector<multi::Fact> facts_of(const Convolution& convolution) {
  return {{"the signal's shape " + detail::shape_text(convolution.signal)},
          {"the filter's shape " + detail::shape_text(convolution.filter)},
          multi::choice("the precision", convolution.precision),
          multi::choice("the domain", convolution.domain),
          {"the list of axes", detail::join(convolution.axes)},
          multi::choice("the mode", convolution.mode),
          multi::choice("the boundary", convolution.boundary),
          {"the anchor", detail::join(convolution.anchor)},
          multi::choice("the operation", convolution.operation),
          multi::choice("the signal's format", convolution.signal_format),
          multi::choice("the filter's format", convolution.filter_format),
          multi::choice("the output's format", convolution.output_format)};
}

}  // namespace

struct MpiConvolver::State {
  State(const Convolution& convolution, InputPointer filter, MPI_Comm communicator, const Options& given)
      : ranks(communicator) {
    ranks.agree(facts_of(convolution));
    ranks.together([&] {
      const Options options = ranks.resolved(given);
      own.emplace(multi::convolution_work(convolution, filter, ranks.size(), std::numeric_limits<Index>::max()), ranks,
                  options);
    });
  }

  multi::Ranks ranks;
  std::optional<multi::RankWork> own;
};

MpiConvolver::MpiConvolver(const Convolution& convolution, InputPointer filter, MPI_Comm communicator,
                           const Options& options)
    : state_(std::make_shared<State>(convolution, filter, communicator, options)) {}

void MpiConvolver::execute(InputPointer signal, OutputPointer output) const {
  state_->own->run(Direction::forward, signal, output);
}

void MpiConvolver::execute(InputPointer signal, OutputPointer output, Stream stream) const {
  state_->own->enqueue(Direction::forward, signal, output, stream, multi::Only::everything);
}

Share MpiConvolver::input_share() const { return share_of(state_->own->input(Direction::forward), state_->ranks); }

Share MpiConvolver::output_share() const { return share_of(state_->own->output(Direction::forward), state_->ranks); }

Device MpiConvolver::device() const { return state_->own->device(); }

}  // namespace texfft
