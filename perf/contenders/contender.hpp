#pragma once

#include <functional>
#include <memory>

#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

/// What the harness lends to a call. Every contender of a case gets the same. In place, the output is the input.
struct Buffers {
  void* input = nullptr;
  void* output = nullptr;
  WorkspaceView workspace;
  Stream stream = nullptr;
};

inline void* at(const Buffers& buffers, std::size_t offset) {
  return static_cast<std::byte*>(buffers.workspace.address) + offset;
}

using Run = std::function<void(const Buffers&)>;

inline void do_nothing(const Buffers& /*buffers*/) {}

/// One way to compute a case, planned. On a GPU its calls only enqueue.
struct Contender {
  /// Timed. A sample may hold several runs, unless the case consumes its input.
  Run run;
  /// Asked once, after the plan has been timed: it may do work of its own.
  std::function<Costs()> costs;
  /// Untimed, before each sample, with the input in place. The workspace holds what another contender left.
  Run prepare = do_nothing;
  /// Untimed, before the result is checked: brings it to the output.
  Run finish = do_nothing;
};

/// A contender whose costs are known already.
std::unique_ptr<Contender> contender_of(Run run, const Costs& costs = {}, Run prepare = do_nothing,
                                        Run finish = do_nothing);

/// A contender still to be planned.
struct Entry {
  Case subject;
  Label label;
  /// Called from any thread, with the sweep's GPU current. Throws Unsupported to decline.
  std::function<std::unique_ptr<Contender>()> plan;
  bool metered = false;  ///< whether its energy is measured, which takes over half a second
};

/// A row on its way through the harness. It has a contender unless planning failed.
struct Runner {
  Row row;
  std::unique_ptr<Contender> contender;
  bool metered = false;
};

/// A larger relative L2 error is a wrong result, not a poor one: it lies well above any sound FFT's rounding, plus what
/// the twiddle source's own error can add up to over the stages.
double error_limit(const Row& row);

}  // namespace texfft::perf
