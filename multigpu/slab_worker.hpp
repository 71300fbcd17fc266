#pragma once

#include <array>
#include <span>
#include <string>

#include <texfft/multigpu/copies.hpp>
#include <texfft/multigpu/slabs.hpp>

/// Runs lists of stages: for all the GPUs of a machine at once, or for one MPI rank.
namespace texfft::detail::multi {

/// Where a sharer's slabs start.
struct Addresses {
  int memory = kPageable;
  std::array<std::byte*, kSlabs> slabs{};

  [[nodiscard]] std::byte* at(const Spot& spot) const {
    return slabs[static_cast<std::size_t>(spot.slab)] + spot.offset;
  }
  /// One end of a transfer.
  [[nodiscard]] ByteBlock block(const Transfer& transfer, const Spot& end) const {
    return {at(end), memory, transfer.width, transfer.height, end.pitch};
  }
  void bind(const void* input, void* output);
};

/// How blocks get from one sharer to another. On a GPU both functions order themselves with the sharer's stream.
class Transport {
 public:
  virtual ~Transport() = default;

  /// `worker` counts the workers of this process.
  virtual void start(std::size_t worker, const Start& start) = 0;
  /// For all of them.
  virtual void wait(const Wait& wait) = 0;
};

/// One sharer's stages, plans and scratch, on the CPU or a GPU.
class SlabWorker {
 public:
  /// The device in `options` is resolved.
  SlabWorker(const Slabs& slabs, std::size_t sharer, const Options& options);
  /// Its share of the work is one piece. Rows need no transfers, and stretches fetch their halos from the others.
  SlabWorker(const Work& work, const std::vector<double>& weights, std::size_t sharer, const Options& options);

  /// What `allocate` takes.
  [[nodiscard]] Index scratch_bytes() const { return scratch_starts_.back() + workspace_bytes_; }
  void allocate();

  /// Sets the arrays and the stream of the next call.
  void bind(const void* input, void* output, Stream stream);
  [[nodiscard]] const Addresses& addresses() const { return addresses_; }

  /// None in a direction that the transform does not have.
  [[nodiscard]] const Stages& stages(Direction direction) const { return stages_[static_cast<int>(direction)]; }
  /// Runs or enqueues a stage that is a `Compute`.
  void compute(Direction direction, std::size_t stage) const;

 private:
  explicit SlabWorker(Device device);
  void add_scratch_slab(Index bytes);
  void add_stage(Direction direction, Stage stage, Task task = {});

  std::string name_;
  std::array<Stages, 2> stages_;
  std::array<std::vector<Task>, 2> tasks_;  ///< one for each stage, empty where there is nothing to compute
  Shape scratch_starts_ = {0};              ///< of each slab from the first on, and then of the workspace
  Index workspace_bytes_ = 0;
  Store scratch_;
  Addresses addresses_;
  Stream stream_ = nullptr;
};

/// A benchmark times the kernels without the exchanges, and the exchanges without the kernels.
enum class Only { everything, compute, exchange };

/// Takes the workers through their stages in step.
void execute(std::span<const SlabWorker> workers, Transport& transport, Direction direction,
             Only only = Only::everything);

}  // namespace texfft::detail::multi
