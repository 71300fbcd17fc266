// Graphs that no public class builds.

#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/runtime/executable.hpp>
#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/random_problem.hpp>
#include <texfft/tests/support/transform.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

namespace node = detail::node;

TEXFFT_DEVICE_SUITE(Graphs);

/// A chain of nodes, with its exact result so far.
class Chain {
 public:
  Chain(Device device, const Shape& shape, Domain domain) : device_(device) {
    exact_ = add_input(shape, domain);
    last_ = graph_.read(0);
  }

  void transform(int axis, Direction direction) {
    const Shape whole = shape();
    const bool halves = is_real() && direction == Direction::forward;
    const Problem problem = {
        .shape = whole, .kind = halves ? Kind::real_to_complex : Kind::complex, .axes = {axis}, .norm = Norm::none};
    exact_ = reference_transform(problem, direction, exact_);
    last_ = graph_.add(node::Transform{problem.kind, {axis}, {whole[axis]}, direction}, {last_});
  }

  /// By a new operand, which is broadcast along the axes before `first`.
  void multiply(int first, Domain domain) {
    const Values factors = add_input({shape().begin() + first, shape().end()}, domain);
    for (std::size_t i = 0; i < exact_.size(); ++i) exact_[i] *= factors[i % factors.size()];
    last_ = graph_.add(node::Multiply{}, {last_, graph_.read(static_cast<int>(arrays_.size()) - 1)});
  }

  void square() {
    for (Exact& value : exact_) value = std::norm(value);
    last_ = graph_.add(node::Magnitude{2}, {last_});
  }

  void sum(int axis) {
    const Index inner = count_of({shape().begin() + axis + 1, shape().end()});
    Values sums(exact_.size() / shape()[axis]);
    for (Index i = 0; i < std::ssize(exact_); ++i) sums[i / inner / shape()[axis] * inner + i % inner] += exact_[i];
    exact_ = sums;
    last_ = graph_.add(node::Sum{axis}, {last_});
  }

  /// Makes the result so far an output.
  void write() {
    const ElementType type = {Precision::f64, graph_.nodes[last_].domain};
    graph_.operands.push_back(detail::result_of("output", type, shape()));
    arrays_.emplace_back(device_, type, shape());
    expected_.emplace_back(arrays_.size() - 1, exact_);
    graph_.write(last_, static_cast<int>(arrays_.size()) - 1);
  }

  /// Returns the description.
  [[nodiscard]] std::string expect_right() const {
    const detail::Executable executable(graph_, {device_});
    std::vector<InputPointer> addresses;
    addresses.reserve(arrays_.size());
    for (const Array& array : arrays_) addresses.emplace_back(array.data());
    executable.run(addresses, {});
    for (const auto& [operand, values] : expected_) {
      EXPECT_LE(relative_error(arrays_[operand].read(), values), 1e-13) << executable.describe();
      EXPECT_TRUE(arrays_[operand].guards_intact());
    }
    return executable.describe();
  }

  [[nodiscard]] const Shape& shape() const { return graph_.nodes[last_].shape; }
  [[nodiscard]] bool is_real() const { return graph_.nodes[last_].domain == Domain::real; }

 private:
  Values add_input(const Shape& shape, Domain domain) {
    const ElementType type = {Precision::f64, domain};
    Values values = random_values(count_of(shape), type, arrays_.size() + 1);
    graph_.operands.push_back(detail::operand_of("input", type, shape));
    arrays_.emplace_back(device_, type, shape).write(values);
    return values;
  }

  Device device_;
  detail::Graph graph_ = {.precision = Precision::f64};
  detail::NodeId last_ = 0;
  Values exact_;
  std::vector<Array> arrays_;
  std::vector<std::pair<std::size_t, Values>> expected_;
};

TEST_P(Graphs, SeededChainsWithSeveralInputsAndOutputs) {
  check_each(device(), by_device(300, 2, 16), [](Index seed) {
    Dice dice(seed);
    const auto domain = [&] { return dice.pick({Domain::real, Domain::complex}); };
    Chain chain(device(), {dice.extent(4), dice.extent(40), dice.extent(12), dice.extent(20)}, domain());
    for (Index nodes = dice.between(1, by_device(7, 3, 5)); nodes > 0; --nodes) {
      const auto rank = std::ssize(chain.shape());
      const auto axis = static_cast<int>(dice.between(1, rank - 1));
      const Index choice = dice.between(0, 6);
      if (choice < 3) chain.transform(axis, dice.pick({Direction::forward, Direction::inverse}));
      if (choice == 3 || choice == 4) chain.multiply(axis, domain());
      if (choice == 5) chain.square();
      if (choice == 6 && rank > 2) chain.sum(axis);
      if (nodes == 1 || dice.one_in(4)) chain.write();
    }
    std::ignore = chain.expect_right();
  });
}

TEST_P(Graphs, MapsJoinTheTransformBetweenThem) {
  Chain chain(device(), {3, 16}, Domain::complex);
  chain.multiply(1, Domain::real);
  chain.transform(1, Direction::forward);
  chain.square();
  chain.write();
  const std::string description = chain.expect_right();
  EXPECT_EQ(description.find(on_gpu() ? "launch" : "axis"), description.rfind(on_gpu() ? "launch" : "axis"));
}

/// Checking a workspace asks the driver about it, which the stand-in spares itself for arrays that it has seen.
TEST_P(Graphs, AnUncheckedRunDoesNotCheckItsWorkspace) {
  const Problem problem = {.shape = {128, 129}, .precision = Precision::f64, .kind = Kind::complex_to_real};
  const detail::Executable executable(detail::graph_of(problem), {device()});
  ASSERT_GT(executable.workspace_bytes(), 0U);
  Array input(device(), detail::input_type(problem), problem.shape);
  input.write(Values(count_of(problem.shape), 1));
  const Array output(device(), detail::output_type(problem), output_shape(problem));
  const auto workspace = detail::allocate_on(device(), executable.workspace_bytes());
  const std::array<InputPointer, 2> arrays = {input.data(), output.data()};
  const detail::Invocation understated = {.workspace = {workspace.get(), 1}};
  EXPECT_THROW(executable.run(arrays, understated), InvalidArgument);
  executable.run_unchecked(arrays, understated);
  Values impulse(count_of(output_shape(problem)));
  impulse[0] = 1;
  EXPECT_LE(relative_error(output.read(), impulse), 1e-13);
}

}  // namespace
}  // namespace texfft::test
