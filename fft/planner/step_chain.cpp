#include <texfft/fft/planner/step_chain.hpp>

#include <numeric>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/lines.hpp>

namespace texfft::detail {
namespace {

Slot slot_of(Place place) {
  return place == Place::input ? Slot::input : place == Place::output ? Slot::output : Slot::staging;
}

bool hands_over(const Method& method) { return method.front().legs.front().size() > 1; }

}  // namespace

StepChain::StepChain(const Steps& steps, std::size_t index)
    : step_(steps.steps[index]),
      first_(index == 0),
      last_(index + 1 == steps.steps.size()),
      aliased_(step_.from.place == step_.to.place || steps.in_place),
      paired_(step_.algorithm.paired),
      length_(step_.algorithm.points),
      chirped_(step_.algorithm.bluestein),
      bits_(ceil_log2(step_.algorithm.transformed)),
      corner_(step_.to.shape.size()) {}

/// The fastest axis of a view in which the step's own is not the fastest.
std::optional<int> StepChain::across_columns() const {
  for (const View* view : {&step_.from, &step_.to}) {
    Weights distances = view->strides;
    for (Index& distance : distances) distance = std::abs(distance);
    const int fastest = fastest_digit({.extents = view->shape, .digit = step_.axis}, distances);
    if (fastest != step_.axis) return fastest;
  }
  return {};
}

Access StepChain::access() const { return across_columns() ? Access::columns : Access::rows; }

Index StepChain::points() const {
  Shape extents = step_.to.shape;
  extents[step_.axis] = power_of_two(bits_);
  return std::accumulate(extents.begin(), extents.end(), Index{1}, std::multiplies<>());
}

std::string StepChain::name_as(std::string_view kind) const {
  return concat(kind, access() == Access::rows ? " rows " : " columns ", bits_);
}

std::string StepChain::name() const {
  if (chirped_) return name_as("chirp");
  return name_as(!paired_ ? "complex" : mirrored() ? "r2c" : "c2r");
}

std::vector<std::string> StepChain::signatures() const {
  if (chirped_ || mirrored()) return {name()};
  if (paired_) return {name(), name_as("in-place"), name_as("complex")};  // it needs scratch, as in place
  if (aliased_) return {name_as("in-place"), name()};
  return {name()};
}

std::vector<Method> StepChain::methods_by_rule(const Rules& rules) const {
  if (chirped_) return {rules.for_round_trip(rules.split_for_round_trip(bits_, access()), access())};
  // A last pass that trades mirror images needs whole transforms, so it is never part of a strip.
  std::vector<Method> methods = rules.for_transform(bits_, access(), mirrored() || !(aliased_ || paired_));
  if (mirrored() && access() == Access::rows) {
    if (const auto method = rules.for_long_real(bits_)) methods.insert(methods.begin(), *method);
  }
  return methods;
}

std::vector<StepChain> StepChain::parts(const Rules& rules) const {
  const std::optional<int> axis = across_columns();
  if (!axis || chirped_ || step_.kind != Kind::complex) return {*this};
  const Index width = step_.to.shape[*axis];
  const Index rest = rules.columns_to_set_aside(bits_, width);
  if (rest == 0) return {*this};
  const auto part = [&](Index first, Index count) {
    StepChain some = *this;
    some.corner_[*axis] = first;
    some.step_.from.shape[*axis] = some.step_.to.shape[*axis] = count;
    return some;
  };
  return {part(0, width - rest), part(width - rest, rest)};
}

std::vector<int> StepChain::digit_bits(const Method& method) const {
  std::vector<int> bits = stages_of(method);
  if (chirped_) bits.resize(bits.size() / 2 + 1);
  return bits;
}

Location StepChain::locate(const View& view, const Weights& position) const {
  Location location = {view.strides, position, view.strides[step_.axis]};
  location.origin = std::inner_product(corner_.begin(), corner_.end(), view.strides.begin(), Index{0});
  location.offset[step_.axis] = 0;
  location.offset.resize(position.size());
  return location;
}

Policy StepChain::load(const Weights& position) const {
  const Index needed = step_.kind == Kind::complex_to_real ? step_.length / 2 + 1 : step_.length;
  const Index held = step_.from.shape[step_.axis];
  const std::optional<Index> extent = chirped_ || held < needed ? std::optional(held) : std::nullopt;
  Policy policy = {"Load", locate(step_.from, position),
                   axis_type(slot_of(step_.from.place), step_.from.strides[step_.axis], extent)};
  if (step_.kind == Kind::real_to_complex) policy.name = paired_ ? "LoadPairs" : "LoadReal";
  if (step_.kind == Kind::complex_to_real) {
    policy.name = paired_ ? "LoadTangled" : "LoadHermitian";
    policy.arguments += concat(", ", length_);
    if (paired_) policy.arguments += concat(std::boolalpha, ", ", chirped_ ? -1 : bits_, ", ", first_);
    policy.rereads = true;
  }
  return policy;
}

Policy StepChain::store(const Weights& position) const {
  const std::optional<Index> extent = chirped_ ? std::optional(step_.to.shape[step_.axis]) : std::nullopt;
  Policy policy = {"Store", locate(step_.to, position),
                   axis_type(slot_of(step_.to.place), step_.to.strides[step_.axis], extent)};
  if (step_.kind == Kind::complex_to_real) policy.name = paired_ ? "StorePairs" : "StoreReal";
  if (mirrored()) {
    policy.name = "StoreUntangled";
    policy.arguments += concat(std::boolalpha, ", ", length_, ", ", chirped_ ? -1 : bits_, ", ", last_);
  }
  return policy;
}

/// With c[m] = exp(-j pi m^2 / N), the transform of x is c times the convolution of x c with the conjugate of c.
void StepChain::add_chirp(Chain& chain, const Shape& extents, const Split& split, const Method& method) const {
  const Weights none(extents.size());
  const Policy spectrum = {"Multiply", Location{none, spectrum_weights(extents.size(), {split}, hands_over(method))},
                           axis_type(Slot::spectrum, 1)};
  const Policy chirp = {"Multiply", Location{none, split.signal_weights(extents.size())},
                        axis_type(Slot::chirp, 1, length_)};
  chain.passes = round_trip(extents, {split}, spectrum);
  chain.passes.front().body.insert(chain.passes.front().body.begin(), chirp);
  chain.passes.back().body.insert(chain.passes.back().body.end(), {{"Conjugate"}, chirp});
}

/// Only the first pass moves points, so the others can work in the output. If that is also the input, they must wait
/// for a later launch.
void StepChain::keep_in_output(Chain& chain, const Method& method) const {
  const std::optional<Policy> home = chain.passes.back().store;
  for (std::size_t i = aliased_ ? method.front().stages().size() : 0; home && i + 1 < chain.passes.size(); ++i) {
    chain.passes[i].store = home;
    chain.passes[i + 1].load = {"Load", home->location, home->arguments};
  }
}

std::optional<Chain> StepChain::chain(const Method& method) const {
  Shape extents = step_.to.shape;
  const std::vector<int> bits = digit_bits(method);
  if (std::accumulate(bits.begin(), bits.end(), 0) != bits_) return {};
  const Split split = Split::of(step_.axis, bits, extents);
  const Weights read = split.signal_weights(extents.size());
  const Weights written = chirped_ ? read : split.frequency_weights(extents.size());

  Chain chain = {.passes = forward_passes(extents, {split}),
                 .order = locate(step_.to, written).distances(),
                 .table_stages = bits_ + (paired_ && !chirped_ ? 1 : 0)};
  if (chirped_) add_chirp(chain, extents, split, method);

  Pass& front = chain.passes.front();
  Pass& back = chain.passes.back();
  front.load = load(read);
  back.store = store(written);
  if (first_ && !paired_ && step_.kind != Kind::real_to_complex) front.body.insert(front.body.begin(), {"Orient"});
  if (last_ && !mirrored()) back.body.push_back({"Scale"});
  if (mirrored()) back.mirror_half = length_;
  if (step_.kind == Kind::complex && !chirped_) keep_in_output(chain, method);
  return chain;
}

ChirpTables StepChain::chirp_tables(const Method& method) const {
  Shape extents(1);
  const Split split = Split::of(0, digit_bits(method), extents);
  return {length_, split.bits, spectrum_weights(extents.size(), {split}, hands_over(method)), paired_};
}

}  // namespace texfft::detail
