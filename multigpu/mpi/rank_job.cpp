#include <texfft/multigpu/mpi/rank_job.hpp>

#include <limits>

#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>

namespace texfft::detail::multi {
namespace {

std::vector<Fact> facts_of(const Problem& problem, Spectrum spectrum, int chunks) {
  return {{"the shape " + shape_text(problem.shape)},
          {concat("the batch of ", problem.batch)},
          choice("the precision", problem.precision),
          choice("the kind of transform", problem.kind),
          {"the list of axes", join(problem.axes)},
          {"the list of lengths", join(problem.lengths)},
          choice("the norm", problem.norm),
          choice("the split of the spectrum", spectrum),
          {concat("the count of ", chunks, " chunks")}};
}

/// The taps are not among them: ranks that each compute the filter may round it differently.
std::vector<Fact> facts_of(const Convolution& convolution) {
  return {{"the signal's shape " + shape_text(convolution.signal)},
          {"the filter's shape " + shape_text(convolution.filter)},
          choice("the precision", convolution.precision),
          choice("the domain", convolution.domain),
          {"the list of axes", join(convolution.axes)},
          choice("the mode", convolution.mode),
          choice("the boundary", convolution.boundary),
          {"the anchor", join(convolution.anchor)},
          choice("the operation", convolution.operation),
          choice("the signal's format", convolution.signal_format),
          choice("the filter's format", convolution.filter_format),
          choice("the output's format", convolution.output_format)};
}

}  // namespace

RankJob::RankJob(const Problem& problem, MPI_Comm communicator, const Options& options, Spectrum spectrum, int chunks,
                 std::optional<MessageRules> rules)
    : ranks_(communicator) {
  ranks_.agree(facts_of(problem, spectrum, chunks));
  ranks_.together([&] {
    options_ = ranks_.resolved(options);
    if (const auto slabs = slabs_of(problem, ranks_.weights(), spectrum, Driver::ranks, chunks)) {
      cuts_ = slabs->cuts();
      worker_.emplace(*slabs, ranks_.rank(), options_);
    } else {
      take(transform_work(problem));
    }
    allocate(rules ? *rules : MessageRules{});
  });
}

RankJob::RankJob(const Convolution& convolution, InputPointer filter, MPI_Comm communicator, const Options& options)
    : ranks_(communicator) {
  ranks_.agree(facts_of(convolution));
  ranks_.together([&] {
    options_ = ranks_.resolved(options);
    take(convolution_work(convolution, filter, ranks_.size(), std::numeric_limits<Index>::max()));
    allocate({});
  });
}

void RankJob::take(const Work& work) {
  cuts_ = work;
  worker_.emplace(work, ranks_.weights(), ranks_.rank(), options_);
}

void RankJob::allocate(MessageRules rules) {
  worker_->allocate();
  transport_.emplace(ranks_, device(), rules);
  for (const Direction direction : {Direction::forward, Direction::inverse})
    transport_->reserve(worker_->stages(direction));
}

void RankJob::enqueue(Direction direction, InputPointer input, OutputPointer output, Stream stream, Only only) {
  const Cuts cuts = cuts_.in(direction);
  worker_->bind(input.address, output.address, stream);
  transport_->call(worker_->stages(direction), worker_->addresses(), stream, [&] {
    operand_of("input", cuts.input, own(cuts.input)).check(input, device());
    operand_of("output", cuts.output, own(cuts.output)).check(output, device());
    execute({&*worker_, 1}, *transport_, direction, only);
  });
}

void RankJob::run(Direction direction, InputPointer input, OutputPointer output) {
  check_direction(cuts_.kind, direction);
  ranks_.together([&] {
    try {
      enqueue(direction, input, output, nullptr);
    } catch (const PeerFailure&) {
      return;  // the rank that failed first has the message
    }
    if (device().is_gpu()) await_default_stream(device().ordinal());
  });
}

}  // namespace texfft::detail::multi
