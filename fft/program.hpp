#pragma once

#include <functional>

#include <texfft/core/device.hpp>
#include <texfft/fft/planner/target.hpp>
#include <texfft/fft/render.hpp>
#include <texfft/lut/table.hpp>

namespace texfft::detail {

/// The target for a plan with these options, on a GPU with these limits or on their own device.
Target target_for(Precision precision, const Options& options, const Limits& limits);
Target target_for(Precision precision, const Options& options);

/// `grid` as a programmatic dependent launch that follows one of `before`.
Grid as_dependent(Grid grid, const Grid& before, const Limits& limits);

/// A schedule on a GPU: its kernels compiled and its tables built. Transforms and convolutions both run as one.
class Program {
 public:
  using Planner = std::function<Schedule(const Target&)>;

  /// Plans for `target`, and again with smaller clusters if the GPU has no room for those it asked for.
  Program(const Planner& planner, Target target, const Options& options);

  /// Enqueues every launch; the GPU must be current. `arguments` is of the schedule's type, which starts with an
  /// `Arguments`. The caller sets the arrays that it owns, the signs and the scale; the rest is set here.
  void run(Arguments& arguments, void* workspace, Stream stream) const;

  [[nodiscard]] std::size_t workspace_bytes() const { return schedule_.region_start(Slot::count); }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Table& table() const { return *table_; }
  /// Of the tables of roots, which only lengths other than powers of two have.
  [[nodiscard]] Index root_bytes() const;
  /// The most that any of its kernels uses.
  [[nodiscard]] Resources resources() const;
  [[nodiscard]] std::string describe() const;

 private:
  /// A launch with what it reads.
  struct Loaded {
    Grid grid;
    RenderedLaunch rendered;
    std::shared_ptr<const Kernel> kernel;
    TableHandle roots;
    Index root_bytes = 0;
    std::vector<std::pair<Slot, void*>> arrays;
    std::vector<std::shared_ptr<const void>> owners;
  };

  void load();
  void build_tables(const Launch& launch, Loaded& loaded) const;
  [[nodiscard]] int cluster_without_room() const;

  const Context& context_;
  int gpu_;
  Source source_;
  Schedule schedule_;
  std::shared_ptr<const Table> table_;
  std::vector<Loaded> loaded_;
};

}  // namespace texfft::detail
