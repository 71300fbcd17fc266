#include <texfft/multigpu/mpi/mpi_transport.hpp>

#include <algorithm>
#include <utility>

#include <texfft/core/text.hpp>
#include <texfft/multigpu/operands.hpp>

namespace texfft::detail::multi {
namespace {

bool all_done(std::vector<MPI_Request>& requests, MPI_Status* statuses = MPI_STATUSES_IGNORE) {
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, statuses);
  return done != 0;
}

}  // namespace

MpiTransport::MpiTransport(const Ranks& ranks, Device device, MessageRules rules)
    : ranks_(ranks),
      device_(device),
      rules_(rules),
      buffer_(device.is_gpu() && !rules.cuda_aware ? kPinned : memory_on(device)),
      turns_(device) {
  if (!device.is_gpu()) return;
  packing_ = make_stream(device.ordinal());
  unpacking_ = make_stream(device.ordinal());
  mark_ = make_event(device.ordinal());
}

/// Both ends must cut a block alike, so this looks at the transfer alone.
bool MpiTransport::run_by_run(const Transfer& transfer) const {
  return transfer.width >= rules_.shortest_run &&
         (transfer.has_gaps(transfer.source) || transfer.has_gaps(transfer.target));
}

bool MpiTransport::buffered(const Transfer& transfer, const Spot& end) const {
  if (transfer.from == transfer.to) return false;
  return buffer_.memory() == kPinned || (transfer.has_gaps(end) && !run_by_run(transfer));
}

/// The buffer is free again after each wait for all that has been started.
void MpiTransport::reserve(const Stages& stages) {
  const DeviceGuard current(context_);
  std::size_t starts = 0;
  Index bytes = 0;
  for (const Stage& stage : stages) {
    if (const auto* start = std::get_if<Start>(&stage)) {
      for (const Transfer& sent : start->sends) bytes += buffered(sent, sent.source) ? sent.bytes() : 0;
      for (const Transfer& due : start->receives) bytes += buffered(due, due.target) ? due.bytes() : 0;
      ++starts;
    } else if (const auto* wait = std::get_if<Wait>(&stage); wait != nullptr && wait->starts == starts) {
      buffer_.reserve(std::exchange(bytes, 0));
    }
  }
  while (device_.is_gpu() && packed_.size() < starts) packed_.push_back(make_event(device_.ordinal()));
}

ByteBlock MpiTransport::as_posted(const Transfer& transfer, const Spot& end) {
  if (!buffered(transfer, end)) return addresses_->block(transfer, end);
  return {buffer_.data() + std::exchange(buffer_used_, buffer_used_ + transfer.bytes()), buffer_.memory(),
          transfer.width, transfer.height, transfer.width};
}

std::vector<ByteBlock> MpiTransport::messages_of(const Transfer& transfer, const ByteBlock& block) const {
  if (transfer.from == transfer.to) return {};
  const Index runs = run_by_run(transfer) ? block.height : 1;
  std::vector<ByteBlock> messages;
  for (Index run = 0; run < runs; ++run) {
    for (const Range part : chunks_of({0, block.bytes() / runs}, rules_.longest_message)) {
      messages.push_back({block.address + run * block.pitch + part.begin, block.memory, part.size()});
    }
  }
  return messages;
}

void MpiTransport::start(std::size_t /*worker*/, const Start& start) {
  Flight& flight = flights_[start.number];
  if (device_.is_gpu()) order(stream_, packing_.get(), mark_);
  for (const Transfer& transfer : start.sends) {
    const ByteBlock& block = flight.outgoing.emplace_back(as_posted(transfer, transfer.source));
    if (buffered(transfer, transfer.source)) {
      copy_block(block, addresses_->block(transfer, transfer.source), packing_.get());
    }
  }
  for (const Transfer& transfer : start.receives) {
    flight.incoming.push_back(as_posted(transfer, transfer.target));
  }
  ++started_;
  device_.is_gpu() ? record(packed_[start.number], packing_.get()) : progress();
}

/// Receives are posted no earlier than sends: until the flight's event, the GPU may still be using their targets.
void MpiTransport::post(Flight& flight, bool empty) const {
  const Start& start = *flight.start;
  for (std::size_t i = 0; i < start.receives.size(); ++i) {
    for (const ByteBlock& message : messages_of(start.receives[i], flight.incoming[i])) {
      MPI_Irecv(message.address, static_cast<int>(message.width), MPI_BYTE, static_cast<int>(start.receives[i].from), 0,
                ranks_.communicator(), &flight.receives.emplace_back());
    }
  }
  for (std::size_t i = 0; i < start.sends.size(); ++i) {
    for (const ByteBlock& message : messages_of(start.sends[i], flight.outgoing[i])) {
      MPI_Isend(message.address, empty ? 0 : static_cast<int>(message.width), MPI_BYTE,
                static_cast<int>(start.sends[i].to), 0, ranks_.communicator(), &flight.sends.emplace_back());
    }
  }
}

/// If all of the flight's messages have arrived, puts them and the rank's own block in place.
bool MpiTransport::land(Flight& flight) const {
  std::vector<MPI_Status> statuses(flight.receives.size());
  if (!all_done(flight.receives, statuses.data())) return false;
  for (const MPI_Status& status : statuses) {
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes == 0) throw PeerFailure(concat("rank ", status.MPI_SOURCE, " failed, and did not send its data"));
  }
  for (std::size_t i = 0; i < flight.incoming.size(); ++i) {
    const Transfer& transfer = flight.start->receives[i];
    if (!buffered(transfer, transfer.target)) continue;
    copy_block(addresses_->block(transfer, transfer.target), flight.incoming[i], unpacking_.get());
  }
  for (const Transfer& own : flight.start->sends) {
    if (own.to != own.from) continue;
    copy_block(addresses_->block(own, own.target), addresses_->block(own, own.source), unpacking_.get());
  }
  return true;
}

void MpiTransport::progress() {
  for (; posted_ < started_ && (!device_.is_gpu() || has_passed(packed_[posted_])); ++posted_) {
    post(flights_[posted_], /*empty=*/false);
  }
  while (landed_ < posted_ && land(flights_[landed_])) ++landed_;
  while (sent_ < posted_ && all_done(flights_[sent_].sends)) ++sent_;
}

void MpiTransport::wait(const Wait& wait) {
  while (std::min(landed_, sent_) < wait.starts) progress();
  if (device_.is_gpu()) order(unpacking_.get(), stream_, mark_);
  if (wait.starts == started_) buffer_used_ = 0;
}

/// The slabs may be what was wrong, so the flights that were not yet posted receive into memory of their own.
void MpiTransport::abandon() {
  if (device_.is_gpu()) {
    for (const OwnedStream* stream : {&packing_, &unpacking_}) cudaStreamSynchronize(stream->get());
    cudaGetLastError();
  }
  std::vector<Store> sinks;
  const auto sink_for = [&](const Transfer& transfer) {
    sinks.emplace_back(kPageable, transfer.bytes());
    return ByteBlock{sinks.back().data(), kPageable, transfer.width, transfer.height, transfer.width};
  };
  for (; posted_ < flights_.size(); ++posted_) {
    Flight& flight = flights_[posted_];
    flight = {flight.start};
    for (const Transfer& transfer : flight.start->sends) {
      flight.outgoing.push_back({.width = transfer.width, .height = transfer.height});
    }
    for (const Transfer& transfer : flight.start->receives) flight.incoming.push_back(sink_for(transfer));
    post(flight, /*empty=*/true);
  }
  for (Flight& flight : flights_) {
    for (auto* requests : {&flight.receives, &flight.sends}) {
      MPI_Waitall(static_cast<int>(requests->size()), requests->data(), MPI_STATUSES_IGNORE);
    }
  }
}

void MpiTransport::call(const Stages& stages, const Addresses& addresses, Stream stream,
                        const std::function<void()>& body) {
  addresses_ = &addresses;
  stream_ = stream;
  flights_.clear();
  for (const Start* start : starts_in(stages)) flights_.push_back({start});
  started_ = posted_ = landed_ = sent_ = 0;
  buffer_used_ = 0;
  std::optional<DeviceGuard> current;
  bool enqueued = false;
  try {
    current.emplace(context_);
    if (device_.is_gpu()) check_stream(stream, device_.ordinal(), "the stream");
    enqueued = device_.is_gpu();
    turns_.take(stream, body);
  } catch (...) {
    if (enqueued) cudaStreamSynchronize(stream);
    abandon();
    throw;
  }
}

}  // namespace texfft::detail::multi
