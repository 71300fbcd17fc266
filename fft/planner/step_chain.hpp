#pragma once

#include <texfft/fft/planner/chain.hpp>
#include <texfft/fft/planner/rules.hpp>
#include <texfft/fft/schedule.hpp>
#include <texfft/fft/steps.hpp>

namespace texfft::detail {

/// One step of a problem as complex transforms of a power of two.
class StepChain {
 public:
  StepChain(const Steps& steps, std::size_t index);

  /// log2 of the length that the passes transform.
  [[nodiscard]] int bits() const { return bits_; }
  /// Whether it goes by Bluestein's chirp, which is a round trip.
  [[nodiscard]] bool chirped() const { return chirped_; }
  /// Whether its last pass trades mirror images.
  [[nodiscard]] bool mirrored() const { return paired_ && step_.kind == Kind::real_to_complex; }
  [[nodiscard]] Access access() const;
  /// That a pass moves, over the whole batch.
  [[nodiscard]] Index points() const;
  /// "complex rows 16": see TuningEntry.
  [[nodiscard]] std::string name() const;
  /// The names under which its method may have been measured, the closest first.
  [[nodiscard]] std::vector<std::string> signatures() const;

  [[nodiscard]] std::vector<Method> methods_by_rule(const Rules& rules) const;

  /// The step over all whole strips of its columns, and over the few that are left, where `rules` favour that. Joined
  /// passes cannot work on strips otherwise, and the width of a real array's spectrum is odd.
  [[nodiscard]] std::vector<StepChain> parts(const Rules& rules) const;

  /// The passes that `method` asks for, or nothing if their stages do not add up.
  [[nodiscard]] std::optional<Chain> chain(const Method& method) const;
  /// What a chirped chain by that method needs.
  [[nodiscard]] ChirpTables chirp_tables(const Method& method) const;

 private:
  [[nodiscard]] std::optional<int> across_columns() const;
  [[nodiscard]] std::string name_as(std::string_view kind) const;
  [[nodiscard]] std::vector<int> digit_bits(const Method& method) const;
  [[nodiscard]] Location locate(const View& view, const Weights& position) const;
  [[nodiscard]] Policy load(const Weights& position) const;
  [[nodiscard]] Policy store(const Weights& position) const;
  void add_chirp(Chain& chain, const Shape& extents, const Split& split, const Method& method) const;
  void keep_in_output(Chain& chain, const Method& method) const;

  Step step_;
  bool first_;
  bool last_;
  bool aliased_;  ///< it may overwrite what it reads
  bool paired_;   ///< two reals make a point
  Index length_;  ///< in points
  bool chirped_;
  int bits_;
  Shape corner_;  ///< where in its views the step starts, if it is a part
};

}  // namespace texfft::detail
