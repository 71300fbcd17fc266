#pragma once

#include <algorithm>

#include <texfft/multigpu/copies.hpp>
#include <texfft/multigpu/multi_convolver.hpp>
#include <texfft/multigpu/multi_plan.hpp>
#include <texfft/multigpu/work.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/transform.hpp>

/// Runs a MultiPlan or a MultiConvolver with its arrays in each place.
namespace texfft::test {

enum class Where { pageable, pinned, one_gpu, resident };

inline constexpr Where kEverywhere[] = {Where::pageable, Where::pinned, Where::one_gpu, Where::resident};

/// A dense array on the host or on GPU 0. Unless it is pinned, it has guards round it.
class Whole {
 public:
  Whole(Where where, const ShardedArray& like)
      : array_(where == Where::one_gpu ? Device::gpu(0) : Device::cpu(), like.type(), {count_in(like)}) {
    if (where == Where::pinned) pinned_.reserve(count_in(like) * static_cast<Index>(like.type().bytes()));
  }

  [[nodiscard]] void* data() const { return pinned_.data() != nullptr ? pinned_.data() : array_.data(); }
  [[nodiscard]] bool guards_intact() const { return array_.guards_intact(); }

  void write(const Values& values) const {
    array_.write(values);
    std::copy_n(static_cast<std::byte*>(array_.data()), pinned_.view().bytes, pinned_.data());
  }

  [[nodiscard]] Values read() const {
    std::copy_n(pinned_.data(), pinned_.view().bytes, static_cast<std::byte*>(array_.data()));
    return array_.read();
  }

 private:
  static Index count_in(const ShardedArray& array) {
    const Share& share = array.shards().front().share;
    return share.outer * share.extent * share.inner;
  }

  Array array_;
  detail::multi::Store pinned_{detail::kPinned};
};

/// What `call(input, output)` makes of `values`, given whole arrays or the two sharded ones.
template <class Call>
Values run_at(Where where, const ShardedArray& input, const ShardedArray& output, const Values& values, Call call) {
  const Whole from(where, input);
  const Whole to(where, output);
  from.write(values);
  to.write(Values(to.read().size()));
  if (where == Where::resident) {
    input.copy_from(from.data());
    call(input, output);
    output.copy_to(to.data());
  } else {
    call(from.data(), to.data());
  }
  EXPECT_TRUE(from.guards_intact() && to.guards_intact());
  EXPECT_EQ(from.read(), values);
  return to.read();
}

inline Values forward_at(Where where, const MultiPlan& plan, const Values& values) {
  return run_at(where, plan.make_input(), plan.make_output(), values,
                [&](const auto& from, const auto& to) { plan.forward(from, to); });
}

inline Values input_for(const Problem& problem) {
  const Domain domain = problem.kind == Kind::real_to_complex ? Domain::real : Domain::complex;
  return random_values(problem.batch * count_of(problem.shape), {problem.precision, domain});
}

/// What a share holds of a whole array.
inline Values part_of(const Values& whole, const Share& share) {
  Values part;
  for (Index row = 0; row < share.outer; ++row) {
    const auto begin = whole.begin() + share.start_of_run(row);
    part.insert(part.end(), begin, begin + share.count * share.inner);
  }
  return part;
}

/// In each direction that the problem has. It must not pad or cut if it is complex.
inline void expect_right_everywhere(const Problem& problem, const GpuList& gpus, Spectrum spectrum = Spectrum::natural,
                                    int chunks = 0) {
  SCOPED_TRACE(text_of(problem));
  const MultiPlan plan(problem, gpus, {}, spectrum, chunks);
  const Values values = input_for(problem);
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    const bool usual = direction == detail::multi::usual_direction(problem.kind);
    if (!usual && problem.kind != Kind::complex) continue;
    const Values expected = reference_transform(problem, direction, values);
    const auto call = [&](const auto& from, const auto& to) {
      direction == Direction::forward ? plan.forward(from, to) : plan.inverse(from, to);
    };
    for (const Where where : kEverywhere) {
      const Values actual = run_at(where, usual ? plan.make_input() : plan.make_output(),
                                   usual ? plan.make_output() : plan.make_input(), values, call);
      EXPECT_LE(relative_error(actual, expected), error_bound(problem)) << "place " << static_cast<int>(where);
    }
  }
}

/// `method` is how the convolver's description must begin.
inline void expect_right_everywhere(const Convolution& convolution, const GpuList& gpus, const std::string& method) {
  SCOPED_TRACE(text_of(convolution));
  const Values signal = random_values(count_of(convolution.signal), type_of(convolution));
  const Values taps = random_values(count_of(convolution.filter), type_of(convolution), 2);
  const Array filter(Device::gpu(0), type_of(convolution), convolution.filter);
  filter.write(taps);
  const MultiConvolver convolver(convolution, filter.data(), gpus);
  EXPECT_TRUE(convolver.describe().starts_with(method)) << convolver.describe();
  const Values expected = reference_convolution(convolution, signal, taps);
  for (const Where where : kEverywhere) {
    const Values actual = run_at(where, convolver.make_input(), convolver.make_output(), signal,
                                 [&](const auto& from, const auto& to) { convolver.execute(from, to); });
    EXPECT_LE(relative_error(actual, expected), error_bound(convolution)) << "place " << static_cast<int>(where);
  }
}

}  // namespace texfft::test
