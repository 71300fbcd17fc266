#include <texfft/multigpu/mpi/rank_work.hpp>

#include <texfft/fft/graph/operand.hpp>

namespace texfft::detail::multi {
namespace {

/// Every sharer gives each the part of its input that that one's piece reads.
Start halo_exchange(const Cut& cut, const std::vector<Range>& held, const std::vector<Piece>& pieces,
                    std::size_t self) {
  const auto add = [&](std::vector<Transfer>& transfers, std::size_t from, std::size_t to) {
    const auto spot = [&](Slab slab, Range part, Range range) {
      return Spot{slab, (range.begin - part.begin) * cut.inner_bytes(), part.size() * cut.inner_bytes()};
    };
    for (const Overlap& common : overlaps(held[from], pieces[to].input, cut.extent)) {
      transfers.push_back({from, to, spot(Slab::input, held[from], common.held),
                           spot(Slab::first, pieces[to].input, common.wanted), common.held.size() * cut.inner_bytes(),
                           cut.outer});
    }
  };
  Start start;
  for (std::size_t other = 0; other < held.size(); ++other) {
    add(start.sends, self, other);
    if (other != self) add(start.receives, other, self);
  }
  return start;
}

}  // namespace

Share share_of(const Cut& cut, const Ranks& ranks) {
  return cut.share(split(cut.extent, ranks.weights())[ranks.rank()]);
}

void RankJob::run(Direction direction, InputPointer input, OutputPointer output) {
  transport_.complete([&] { enqueue(direction, input, output, nullptr, Only::everything); });
}

void RankJob::check_shares(Direction direction, InputPointer from, OutputPointer to) const {
  const auto operand = [&](std::string_view role, const Cut& cut) {
    return Operand{role, cut.type, {0, share_of(cut, ranks_).elements()}};
  };
  operand("input", input(direction)).check(from, device_);
  operand("output", output(direction)).check(to, device_);
}

RankWork::RankWork(Work work, const Ranks& ranks, const Options& options)
    : RankJob(ranks, options.device, {}),
      work_(std::move(work)),
      workspace_(memory_on(device_)),
      stretch_(workspace_.memory()),
      computed_(workspace_.memory()),
      addresses_{workspace_.memory()} {
  std::vector<Piece> pieces;
  for (const Range kept : split(work_.output.extent, ranks.weights())) {
    pieces.push_back(work_.output.bytes(kept) > 0 ? piece_for(kept, work_.halo) : Piece{});
  }
  piece_ = pieces[ranks.rank()];
  if (work_.halo) {
    halos_ = {halo_exchange(work_.input, split(work_.input.extent, ranks.weights()), pieces, ranks.rank()), Wait{1}};
    transport_.reserve(halos_);
  }
  if (piece_.kept.size() == 0) return;
  task_ = work_.make_task(piece_, options);
  workspace_.reserve(static_cast<Index>(task_->workspace_bytes));
  if (!work_.halo) return;
  stretch_.reserve(work_.input.bytes(piece_.input));
  computed_.reserve(work_.output.bytes(piece_.computed));
  addresses_[Slab::first] = stretch_.data();
}

void RankWork::compute(Direction direction, Stream stream) const {
  std::byte* const output = addresses_.at({Slab::output});
  if (!work_.halo) return task_->run(direction, addresses_.at({Slab::input}), output, stream, workspace_.view());
  task_->run(direction, stretch_.data(), computed_.data(), stream, workspace_.view());
  copy_block(block_of(work_.output, {piece_.kept, output, addresses_.memory}, piece_.kept),
             block_of(work_.output, {piece_.computed, computed_.data(), addresses_.memory}, piece_.kept), stream);
}

void RankWork::enqueue(Direction direction, InputPointer input, OutputPointer output, Stream stream, Only only) {
  addresses_.bind(input.address, output.address);
  transport_.call(halos_, addresses_, stream, [&] {
    check_shares(direction, input, output);
    if (work_.halo && only != Only::compute) {
      transport_.start(0, std::get<Start>(halos_.front()));
      transport_.wait(std::get<Wait>(halos_.back()));
    }
    if (task_ && only != Only::exchange) compute(direction, stream);
  });
}

RankSlabs::RankSlabs(Slabs slabs, const Ranks& ranks, const Options& options, MessageRules rules)
    : RankJob(ranks, options.device, rules), slabs_(std::move(slabs)), worker_(slabs_, ranks.rank(), options) {
  worker_.allocate();
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    transport_.reserve(worker_.stages(direction));
  }
}

void RankSlabs::enqueue(Direction direction, InputPointer input, OutputPointer output, Stream stream, Only only) {
  worker_.bind(input.address, output.address, stream);
  transport_.call(worker_.stages(direction), worker_.addresses(), stream, [&] {
    check_shares(direction, input, output);
    execute({&worker_, 1}, transport_, direction, only);
  });
}

std::unique_ptr<RankJob> transform_job(const Problem& problem, const Ranks& ranks, const Options& options,
                                       Spectrum spectrum, int chunks) {
  if (auto slabs = slabs_of(problem, ranks.weights(), spectrum, Driver::ranks, chunks)) {
    return std::make_unique<RankSlabs>(std::move(*slabs), ranks, options);
  }
  return std::make_unique<RankWork>(transform_work(problem), ranks, options);
}

}  // namespace texfft::detail::multi
