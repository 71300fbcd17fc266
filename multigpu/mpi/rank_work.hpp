#pragma once

#include <optional>

#include <texfft/multigpu/mpi/mpi_transport.hpp>

namespace texfft::detail::multi {

/// The part of `cut` that this rank holds.
Share share_of(const Cut& cut, const Ranks& ranks);

/// This rank's part of a transform or a convolution. Making it does not communicate.
class RankJob {
 public:
  virtual ~RankJob() = default;

  [[nodiscard]] virtual const Cut& input(Direction direction) const = 0;
  [[nodiscard]] virtual const Cut& output(Direction direction) const = 0;

  /// All ranks call it, on their shares. It returns when this rank's messages have arrived, and the rest is enqueued.
  virtual void enqueue(Direction direction, InputPointer input, OutputPointer output, Stream stream, Only only) = 0;

  /// Collective. Returns when the output is complete, or throws the same error on all ranks.
  void run(Direction direction, InputPointer input, OutputPointer output);

  [[nodiscard]] Device device() const { return device_; }

 protected:
  RankJob(const Ranks& ranks, Device device, MessageRules rules)
      : ranks_(ranks), device_(device), transport_(ranks, device, rules) {}

  /// Throws InvalidArgument unless the arrays can be this rank's shares.
  void check_shares(Direction direction, InputPointer input, OutputPointer output) const;

  const Ranks& ranks_;
  Device device_;
  MpiTransport transport_;
};

/// Rows need no messages; stretches fetch their halos from the other ranks.
class RankWork final : public RankJob {
 public:
  /// The device in `options` is resolved.
  RankWork(Work work, const Ranks& ranks, const Options& options);

  [[nodiscard]] const Cut& input(Direction /*direction*/) const override { return work_.input; }
  [[nodiscard]] const Cut& output(Direction /*direction*/) const override { return work_.output; }
  void enqueue(Direction direction, InputPointer input, OutputPointer output, Stream stream, Only only) override;

 private:
  void compute(Direction direction, Stream stream) const;

  Work work_;
  Piece piece_;
  Stages halos_;              ///< which bring the piece's input into the first slab
  std::optional<Task> task_;  ///< none for an empty share
  Store workspace_;
  Store stretch_;
  Store computed_;
  Addresses addresses_;
};

class RankSlabs final : public RankJob {
 public:
  /// The device in `options` is resolved.
  RankSlabs(Slabs slabs, const Ranks& ranks, const Options& options, MessageRules rules = {});

  [[nodiscard]] const Cut& input(Direction direction) const override { return slabs_.input(direction); }
  [[nodiscard]] const Cut& output(Direction direction) const override { return slabs_.output(direction); }
  void enqueue(Direction direction, InputPointer input, OutputPointer output, Stream stream, Only only) override;

 private:
  Slabs slabs_;
  SlabWorker worker_;
};

/// By slabs if the problem allows, and otherwise by rows.
std::unique_ptr<RankJob> transform_job(const Problem& problem, const Ranks& ranks, const Options& options,
                                       Spectrum spectrum, int chunks);

}  // namespace texfft::detail::multi
