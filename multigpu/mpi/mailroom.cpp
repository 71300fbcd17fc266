#include <texfft/multigpu/mpi/mailroom.hpp>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/calls.hpp>

namespace texfft::detail::multi {
namespace {

int mailbox_memory(Device device, const Postage& postage) {
  if (!device.is_gpu()) return kPageable;
  return postage.cuda_aware ? device.ordinal() : kPinned;
}

/// Copies each block of `from` to its twin in `to`, unless they are one.
void copy_moved(const std::vector<Letter>& to, const std::vector<Letter>& from) {
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (to[i].block.address != from[i].block.address) copy_block(to[i].block, from[i].block, nullptr);
  }
}

std::vector<Letter> only_for(int rank, std::vector<Letter> letters) {
  std::erase_if(letters, [&](const Letter& letter) { return letter.rank != rank; });
  return letters;
}

/// Before version 5, Open MPI's query tells how it was built, even where its CUDA support is switched off.
[[maybe_unused]] bool query_tells_only_the_build() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  constexpr std::string_view kName = "Open MPI v";
  return std::string_view(text.data()).starts_with(kName) && std::strtol(&text[kName.size()], nullptr, 10) < 5;
}

}  // namespace

bool mpi_is_cuda_aware() {
  if (const char* given = std::getenv("TEXFFT_CUDA_AWARE_MPI"); given != nullptr && *given != '\0') {
    const std::string_view word = given;
    if (word != "0" && word != "1") throw InvalidArgument(concat("TEXFFT_CUDA_AWARE_MPI is '", word, "', not 0 or 1"));
    return word == "1";
  }
  // Open MPI defines the first macro, and MPICH the second, where the query exists.
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  return !query_tells_only_the_build() && MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

Mailroom::Mailroom(const Ranks& ranks, Device device, Postage postage)
    : ranks_(ranks),
      device_(device),
      postage_(postage),
      outbox_(mailbox_memory(device, postage)),
      inbox_(outbox_.memory()) {}

void Mailroom::together(const std::function<void()>& action) const {
  ranks_.together([&] {
    const OnDevice current(device_);
    action();
    if (device_.is_gpu()) await_default_stream(device_.ordinal());
  });
}

bool Mailroom::needs_mailbox(const Letter& letter) const {
  const bool taken = letter.block.memory < 0 || postage_.cuda_aware;
  return letter.rank != ranks_.rank() && !(taken && letter.block.contiguous());
}

/// The letters as MPI sees them.
std::vector<Letter> Mailroom::as_posted(std::vector<Letter> letters, Store& mailbox) const {
  Index bytes = 0;
  for (const Letter& letter : letters) bytes += needs_mailbox(letter) ? letter.block.bytes() : 0;
  mailbox.reserve(bytes);
  std::byte* next = mailbox.data();
  for (Letter& letter : letters) {
    if (!needs_mailbox(letter)) continue;
    letter.block = {next, mailbox.memory(), letter.block.width, letter.block.height, letter.block.width};
    next += letter.block.bytes();
  }
  return letters;
}

void Mailroom::post(const std::vector<Letter>& outgoing, const std::vector<Letter>& incoming) const {
  const OnDevice current(device_);
  std::vector<MPI_Request> requests;
  const auto start = [&](const std::vector<Letter>& letters, auto begin_message) {
    for (const auto& [rank, block] : letters) {
      if (rank == ranks_.rank()) continue;
      for (const Range message : chunks_of({0, block.bytes()}, postage_.longest_message)) {
        begin_message(block.address + message.begin, static_cast<int>(message.size()), MPI_BYTE, rank, 0,
                      ranks_.communicator(), &requests.emplace_back());
      }
    }
  };
  start(incoming, MPI_Irecv);
  start(outgoing, MPI_Isend);
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void Mailroom::exchange(const std::vector<Letter>& outgoing, const std::vector<Letter>& incoming) {
  std::vector<Letter> sent;
  std::vector<Letter> received;
  together([&] {
    sent = as_posted(outgoing, outbox_);
    received = as_posted(incoming, inbox_);
    copy_moved(sent, outgoing);
    copy_moved(only_for(ranks_.rank(), incoming), only_for(ranks_.rank(), outgoing));
  });
  post(sent, received);
  together([&] { copy_moved(incoming, received); });
}

}  // namespace texfft::detail::multi
