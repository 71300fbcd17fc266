#include <texfft/multigpu/mpi/mpi_plan.hpp>

#include <texfft/core/text.hpp>
#include <texfft/fft/calls.hpp>
#include <texfft/multigpu/mpi/rank_work.hpp>
#include <texfft/multigpu/slabs.hpp>

namespace texfft {
namespace {

namespace multi = detail::multi;
using detail::Direction;

std::vector<multi::Fact> facts_of(const Problem& problem, Spectrum spectrum) {
  return {{"the shape " + detail::shape_text(problem.shape)},
          {detail::concat("the batch of ", problem.batch)},
          multi::choice("the precision", problem.precision),
          multi::choice("the kind of transform", problem.kind),
          {"the list of axes", detail::join(problem.axes)},
          {"the list of lengths", detail::join(problem.lengths)},
          multi::choice("the norm", problem.norm),
          multi::choice("the split of the spectrum", spectrum)};
}

}  // namespace

struct MpiPlan::State {
  State(const Problem& problem, MPI_Comm communicator, const Options& given, Spectrum spectrum)
      : kind(problem.kind), ranks(communicator) {
    ranks.agree(facts_of(problem, spectrum));
    ranks.together([&] {
      const Options options = ranks.resolved(given);
      device = options.device;
      slabs = multi::slabs_of(problem, ranks.weights(), spectrum);
      if (slabs) {
        worker.emplace(*slabs, ranks.rank(), options).allocate();
        mailroom.emplace(ranks, device);
      } else {
        by_rows.emplace(multi::transform_work(problem), ranks, options);
      }
    });
  }

  void exchange(const multi::Stage& stage) {
    const auto self = static_cast<std::size_t>(ranks.rank());
    std::vector<multi::Letter> outgoing;
    std::vector<multi::Letter> incoming;
    for (int round = 0; round < ranks.size(); ++round) {
      const std::size_t other = slabs->partner(self, round);
      const auto rank = static_cast<int>(other);
      outgoing.push_back({rank, slabs->given(stage.action, self, other, worker->slab(stage.from))});
      incoming.push_back({rank, slabs->taken(stage.action, other, self, worker->slab(stage.to))});
    }
    mailroom->exchange(outgoing, incoming);
  }

  void run(Direction direction, InputPointer input, OutputPointer output) {
    detail::check_direction(kind, direction);
    if (by_rows) return by_rows->run(direction, input, output);
    mailroom->together([&] {
      check_share(input, slabs->input(direction), ranks, device, "input");
      check_share(output, slabs->output(direction), ranks, device, "output");
    });
    worker->bind(input.address, output.address);
    for (const multi::Stage& stage : slabs->stages(direction)) {
      stage.exchanges() ? exchange(stage) : mailroom->together([&] { worker->transform(stage, direction, nullptr); });
    }
  }

  Kind kind;
  multi::Ranks ranks;
  Device device = Device::cpu();
  std::optional<multi::RankWork> by_rows;
  std::optional<multi::Slabs> slabs;
  std::optional<multi::SlabWorker> worker;
  std::optional<multi::Mailroom> mailroom;
};

MpiPlan::MpiPlan(const Problem& problem, MPI_Comm communicator, const Options& options, Spectrum spectrum)
    : state_(std::make_shared<State>(problem, communicator, options, spectrum)) {}

void MpiPlan::forward(InputPointer input, OutputPointer output) const {
  state_->run(Direction::forward, input, output);
}

void MpiPlan::inverse(InputPointer input, OutputPointer output) const {
  state_->run(Direction::inverse, input, output);
}

Share MpiPlan::input_share() const {
  const Direction direction = multi::usual_direction(state_->kind);
  return share_of(state_->slabs ? state_->slabs->input(direction) : state_->by_rows->work().input, state_->ranks);
}

Share MpiPlan::output_share() const {
  const Direction direction = multi::usual_direction(state_->kind);
  return share_of(state_->slabs ? state_->slabs->output(direction) : state_->by_rows->work().output, state_->ranks);
}

Device MpiPlan::device() const { return state_->device; }

}  // namespace texfft
