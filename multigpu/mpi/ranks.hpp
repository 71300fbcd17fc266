#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <texfft/core/driver.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail::multi {

/// Something that all ranks must have alike.
struct Fact {
  std::string subject;          ///< for the message: "the shape (4, 8)"
  std::string value = subject;  ///< what is compared
};

/// A fact whose value is an enumerator or a flag.
template <class Enum>
Fact choice(std::string subject, Enum value) {
  return {std::move(subject), std::to_string(static_cast<int>(value))};
}

/// A private copy of a communicator. Making it, destroying it, `all`, `broadcast`, `together` and `agree` are
/// collective.
class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator) {
    int initialised = 0;
    MPI_Initialized(&initialised);
    if (initialised == 0) throw InvalidArgument("MPI_Init has not been called");
    if (communicator == MPI_COMM_NULL) throw InvalidArgument("the communicator is MPI_COMM_NULL");
    MPI_Comm_dup(communicator, &communicator_);
    // No call's status needs checking, then: after a lost message the ranks could not even agree to stop.
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank_);
    MPI_Comm_size(machine, &local_size_);
    MPI_Allreduce(&rank_, &host_, 1, MPI_INT, MPI_MIN, machine);
    MPI_Comm_free(&machine);
  }

  ~Ranks() {
    int finalised = 0;
    MPI_Finalized(&finalised);
    if (finalised == 0) MPI_Comm_free(&communicator_);
  }

  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  [[nodiscard]] MPI_Comm communicator() const { return communicator_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// Among the ranks on this machine.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  [[nodiscard]] int local_size() const { return local_size_; }
  /// The first rank on this machine.
  [[nodiscard]] int host() const { return host_; }
  [[nodiscard]] std::vector<double> weights() const { return std::vector<double>(size_, 1); }

  /// The options, where `Device::automatic()` becomes the GPU that this rank has set or used, else its turn among the
  /// machine's GPUs, else the CPU.
  [[nodiscard]] Options resolved(Options options) const {
    if (options.device != Device::automatic()) return options;
    const bool has_chosen = gpu_count() > 0 && context_id(nullptr) != 0;
    options.device =
        has_chosen || gpu_count() == 0 ? options.device.resolved() : Device::gpu(local_rank_ % gpu_count());
    return options;
  }

  /// Whether `holds` on every rank.
  [[nodiscard]] bool all(bool holds) const {
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LAND, communicator_);
    return holds;
  }

  /// Gives every rank the text of rank `root`.
  void broadcast(std::string& text, int root) const {
    auto length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, root, communicator_);
    text.resize(length);
    MPI_Bcast(text.data(), length, MPI_CHAR, root, communicator_);
  }

  /// Runs `action`, which must leave no other rank waiting if it throws. Every rank then throws an Error with the
  /// number and the message of the first such rank.
  void together(const std::function<void()>& action) const {
    std::string message;
    int failed = size_;
    try {
      action();
    } catch (const std::exception& error) {
      message = error.what();
      failed = rank_;
    }
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, communicator_);
    if (failed == size_) return;
    broadcast(message, failed);
    throw Error(concat("rank ", failed, ": ", message));
  }

  /// Throws on every rank, as `together` does, unless all have the facts of rank 0.
  void agree(const std::vector<Fact>& facts) const {
    std::string text;
    for (const Fact& fact : facts) text += fact.value + '\0';
    broadcast(text, 0);
    together([&] {
      const std::vector<std::string_view> first = detail::split(text, '\0');
      for (std::size_t i = 0; i < facts.size(); ++i) {
        if (i < first.size() && facts[i].value == first[i]) continue;
        throw InvalidArgument(facts[i].subject + " differs from rank 0's, but all ranks must have the same");
      }
    });
  }

 private:
  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
  int host_ = 0;
};

}  // namespace texfft::detail::multi
