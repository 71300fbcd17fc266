#pragma once

#include <texfft/core/background.hpp>
#include <texfft/core/error.hpp>
#include <texfft/fft/codegen/render.hpp>
#include <texfft/fft/planner/passes/target.hpp>
#include <texfft/lut/table.hpp>

namespace texfft::detail {

/// The target for a plan with these options on a GPU with these limits. Only a GPU can tell how many stages the twiddle
/// source serves and what its table takes of shared memory, so this one takes it to serve all and to take none.
Target target_for(Precision precision, const Options& options, const Limits& limits);
/// The same on the options' own GPU. While `source` lives, the kernel that describes the twiddle source stays loaded.
Target target_on_device(Precision precision, const Options& options, std::shared_ptr<const void>& source);

/// What a Program throws if the GPU, or the caller's part of it, cannot hold one of its clusters.
struct NoRoomForCluster : Unsupported {
  explicit NoRoomForCluster(int blocks) : Unsupported("the GPU has no room for a cluster"), blocks(blocks) {}

  int blocks;
};

/// `grid` as a programmatic dependent launch that follows one of `before`.
Grid as_dependent(Grid grid, const Grid& before, const Limits& limits);

class GenericProgram;

/// A schedule on a GPU, with its tables and its kernels. Transforms and convolutions both run as one. Where its options
/// allow it, and the generic kernel has all that it needs, it starts on that.
class Program {
 public:
  Program(Schedule schedule, const Options& options);
  ~Program();

  /// Enqueues every launch; the GPU must be current. `arguments` is of the schedule's type, which starts with an
  /// `Arguments`, and but for a causal convolution's with a `PortArguments`. The caller sets the arrays that it owns,
  /// the signs and the scale; the rest is set here.
  void run(Arguments& arguments, void* workspace, Stream stream) const;

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] const Table& table() const { return *table_; }
  /// Of the tables of roots, which only lengths other than powers of two have.
  [[nodiscard]] Index root_bytes() const;
  /// The most that any of its tuned kernels uses.
  [[nodiscard]] Resources resources() const;
  [[nodiscard]] std::string describe_tables() const;
  /// A line while it runs on the generic kernel.
  [[nodiscard]] std::string describe_kernels() const { return late_ ? late_->describe() : ""; }

 private:
  /// A launch with what it reads.
  struct Loaded {
    Grid grid;
    RenderedLaunch rendered;
    std::shared_ptr<const TableMemory> roots;
    std::map<Slot, std::shared_ptr<const void>> arrays;
  };

  void start_on_generic_kernels(Kernels kernels);
  /// Returns the blocks of a cluster that the GPU has no room for, or 0.
  int load_kernels();
  void build_tables(const Launch& launch, Loaded& loaded) const;

  const Context& context_;
  int gpu_;
  Source source_;
  Schedule schedule_;
  std::shared_ptr<const Table> table_;
  std::vector<Loaded> loaded_;
  std::vector<std::shared_ptr<const Kernel>> kernels_;
  std::unique_ptr<const GenericProgram> generic_;
  std::optional<LateKernels> late_;  ///< if it has `generic_`
};

}  // namespace texfft::detail
