#include <texfft/fft/planner/passes/step_passes.hpp>

#include <algorithm>
#include <numeric>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

Values values_of(const Shape& numbers, const std::vector<bool>& fixed) {
  Values values(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) values[i] = {numbers[i], fixed[i]};
  return values;
}

std::string name_as(const Step& step, std::string_view kind) {
  return concat(kind, access_of(step) == Access::rows ? " rows " : " columns ",
                length_text(step.algorithm.transformed));
}

std::string name_of_step(const Step& step) {
  if (step.algorithm.bluestein) return name_as(step, "chirp");
  if (step.kind == Kind::complex) return name_as(step, "complex");
  const std::string_view kind = step.kind == Kind::real_to_complex ? "r2c" : "c2r";
  return name_as(step, step.algorithm.paired ? kind : concat("odd-", kind));
}

/// A word, with a space after it, for ports that change which method is best.
std::string_view qualifier_of(const Step& step) {
  const auto is_narrow = [](const View& view) {
    return view.port.stored && view.port.stored->format != ElementFormat::native;
  };
  if (step.to.port.sums()) return "summed ";
  if (step.to.port.trigonometry() != nullptr) return "trigonometric ";
  if (step.from.port.has(Framed::windowed)) return "windowed ";
  return is_narrow(step.from) || is_narrow(step.to) ? "narrow " : "";
}

bool is_odd_and_real(const Step& step) { return step.kind != Kind::complex && !step.algorithm.paired; }

/// The longest transform that shares a kernel with this step; 0 for a step without a chirp. Just one length takes over
/// half of the padded one, and the others should not pay for it.
Index chirp_most(const Step& step) {
  const Index padded = step.algorithm.transformed;
  return step.algorithm.bluestein ? std::max(is_odd_and_real(step) ? 2 * padded / 3 : padded / 2, step.algorithm.points)
                                  : 0;
}

/// The offset that weighs each index of a line by its entry in `weights`.
Location weighted(const Step& step, Values weights, const Weights& position, Index origin) {
  const Value stride = std::exchange(weights[step.axis], {});
  weights.resize(position.size());
  return {weights, position, stride, {origin, origin == 0}};
}

std::vector<Adapted> adapted(const Step& step, const View& view, const std::vector<Adaptor>& adaptors,
                             std::size_t digits) {
  std::vector<Adapted> all;
  for (const Adaptor& adaptor : adaptors) {
    std::vector<Location> sums;
    for (const Shape& weights : index_sums(adaptor, view.shape.size())) {
      Values values;
      for (const Index weight : weights) values.push_back({weight, weight <= 1});
      const Index origin = std::inner_product(view.first.begin(), view.first.end(), weights.begin(), Index{0});
      sums.push_back(weighted(step, values, Weights(digits), origin));
    }
    all.push_back({adaptor, sums});
  }
  return all;
}

Transfer transfer(const Step& step, const View& view, Format format, Slot slot, const Weights& position) {
  const bool stages = view.place == Place::staging || (view.place == Place::input && slot == Slot::interim);
  Transfer result = {.format = format,
                     .slot = stages ? Slot::staging : slot,
                     .location = weighted(step, values_of(view.strides, view.fixed_strides), position, view.origin),
                     .length = step.algorithm.points,
                     .chirp_most = chirp_most(step),
                     .stored = view.port.stored,
                     .adaptors = adapted(step, view, view.port.adaptors, position.size())};
  const Index held = view.shape[step.axis];
  if (const Trigonometry* what = view.port.trigonometry()) {
    if (held < what->length) result.bound = {held, what->length};
  } else if (step.algorithm.bluestein) {
    result.bound = {held, elements_in(format, result.chirp_most)};
  } else if (held < elements_in(format, result.length)) {
    result.bound = {held, elements_in(format, result.length)};
  }
  return result;
}

Transfer load_of(const Step& step, const Weights& position) {
  Format format = Format::points;
  if (step.kind == Kind::real_to_complex) format = step.algorithm.paired ? Format::pairs : Format::reals;
  if (step.kind == Kind::complex_to_real) format = step.algorithm.paired ? Format::half_spectrum : Format::hermitian;
  Transfer load = transfer(step, step.from, format, step.first ? Slot::input : Slot::interim, position);
  load.outermost = step.first && step.from.port.trigonometry() == nullptr;
  load.aliased = step.aliased;
  return load;
}

Transfer store_of(const Step& step, const Weights& position, const Shape& lengths) {
  const Algorithm& algorithm = step.algorithm;
  Format format = Format::points;
  if (is_mirrored(step)) {
    format = Format::half_spectrum;
  } else if (step.kind == Kind::complex_to_real || (algorithm.paired && !step.operation.empty())) {
    format = algorithm.paired ? Format::pairs : algorithm.bluestein ? Format::reals : Format::hartley;
  } else if (step.kind == Kind::real_to_complex) {
    format = Format::hermitian;
  }
  Transfer store = transfer(step, step.to, format, step.last ? Slot::output : Slot::interim, position);
  // A single pass keeps just the half that is stored, and Bluestein's algorithm computes all and drops the rest.
  if (format == Format::hermitian && (lengths.size() == 1 || algorithm.bluestein)) store.format = Format::points;
  store.period = lengths.front();
  store.outermost = step.last;
  if (step.to.port.sums()) store.sums = step.to.shape[step.axis];
  store.complex_sums = step.kind == Kind::complex && step.to.port.has(Framed::overlap_added);
  return store;
}

/// With c[m] = exp(-j pi m^2 / N), the transform of x is c times the convolution of x c with the conjugate of c.
Chain around_chirp(const Step& step, const Values& extents, const Split& split, bool handed_over) {
  const Index length = step.algorithm.points;
  const Weights stored = spectrum_weights(extents.size(), {split}, handed_over);
  const auto is_halved_by = [&](Kind kind) { return step.kind == kind && is_odd_and_real(step); };
  const auto chirp = [&](bool halved) -> Policy {
    return {Product{Slot::chirp, halved ? chirp_most(step) / 2 + 1 : chirp_most(step)},
            at_positions(split.signal_weights(extents.size()))};
  };
  Chain chain = {.passes = round_trip(extents, {split}, {Product{Slot::spectrum}, at_positions(stored)}),
                 .chirp_length = length};
  chain.passes.front().body.insert(chain.passes.front().body.begin(), chirp(is_halved_by(Kind::complex_to_real)));
  chain.passes.back().body.insert(chain.passes.back().body.end(),
                                  {{Pointwise::conjugate}, chirp(is_halved_by(Kind::real_to_complex))});

  ChirpSpectrum spectrum = {length, is_halved_by(Kind::real_to_complex) ? length / 2 + 1 : length, split.lengths};
  for (const int digit : split.digits) spectrum.stored_weights.push_back(stored[digit]);
  chain.tables = {{Slot::chirp, RootRow{0, length, 1, 2 * length, true}}, {Slot::spectrum, spectrum}};
  if (step.algorithm.paired) chain.tables.push_back({Slot::turns, RootRow{0, length, 1, 2 * length}});
  return chain;
}

/// Real pre-processing has a conjugation of its own, and reals need none.
Chain around_operation(const Step& step, const Values& extents, const Split& split) {
  const OnSpectrum operation = {adapted(step, step.to, step.operation, extents.size()), step.kind};
  Chain chain = {round_trip(extents, {split}, {operation, at_positions(split.frequency_weights(extents.size()))})};
  std::vector<Policy>& body = chain.passes.front().body;
  if (step.algorithm.paired) body.erase(body.end() - 2);
  return chain;
}

/// The first pass of an odd number of reals keeps half of its outputs, so the others have half the lines.
void halve(std::vector<Pass>& passes, Kind kind) {
  passes.front().real = true;
  for (std::size_t i = 1; i < passes.size(); ++i) passes[i].extents = passes.front().extents_after();
  if (kind == Kind::complex_to_real) passes.front().body.insert(passes.front().body.begin(), {Pointwise::add_parts});
}

/// Only the first pass moves points, so those from `first` on can work in the array that the last one writes.
void work_in_target(std::vector<Pass>& passes, std::size_t first) {
  std::optional<Transfer> home = passes.back().store;
  if (home && home->slot == Slot::output) home->slot = Slot::interim;
  for (std::size_t i = first; i + 1 < passes.size(); ++i) passes[i].store = passes[i + 1].load = home;
}

/// `lengths` are those of the step's digits.
Chain chain_of(const Step& step, const Shape& lengths, const LaunchMethod& first_launch) {
  const Algorithm& algorithm = step.algorithm;
  Values extents = values_of(step.to.shape, step.to.fixed_shape);
  const Split split = Split::of(step.axis, lengths, extents);
  Chain chain = algorithm.bluestein ? around_chirp(step, extents, split, first_launch.legs.front().size() > 1)
                : returns(step)     ? around_operation(step, extents, split)
                                    : Chain{forward_passes(extents, {split})};
  if (is_power_of_two(algorithm.transformed)) {
    chain.table_stages = ceil_log2(algorithm.transformed) + (algorithm.paired && !algorithm.bluestein ? 1 : 0);
  }
  if (is_odd_and_real(step) && !algorithm.bluestein) halve(chain.passes, step.kind);

  const Weights read = split.signal_weights(extents.size());
  const Transfer store = store_of(step, returns(step) ? read : split.frequency_weights(extents.size()), lengths);
  chain.order = store.location.distances();
  Pass& front = chain.passes.front();
  front.load = load_of(step, read);
  chain.passes.back().store = store;
  if (step.first && !algorithm.paired && step.kind != Kind::real_to_complex) {
    front.body.insert(front.body.begin(), {Pointwise::orient});
  }
  if (step.from.port.has(Framed::centred)) {
    const Index parts = algorithm.paired ? 2 : 1;
    front.body.insert(front.body.begin(), {Foreign{"CentreAndWindow", "Fixed", {parts}, false}, at_positions(read)});
  }
  if (step.last && !is_mirrored(step)) chain.passes.back().body.push_back({Pointwise::scale});
  // If the target is also the source, it is free only after the first launch.
  if (may_work_in_target(step)) {
    work_in_target(chain.passes, step.aliased ? first_launch.lengths().size() : 0);
  }
  return chain;
}

}  // namespace

std::optional<int> axis_across(const Step& step) {
  for (const View* view : {&step.from, &step.to}) {
    Weights distances = view->strides;
    for (Index& distance : distances) distance = std::abs(distance);
    const int fastest = fastest_digit(values_of(view->shape, view->fixed_shape), step.axis, distances);
    if (fastest != step.axis) return fastest;
  }
  return {};
}

bool needs_single_pass(const Step& step) {
  const bool binary_and_complex = step.kind == Kind::complex && is_power_of_two(step.length);
  return step.to.port.sums() || (!step.operation.empty() && !binary_and_complex);
}

Index points_of(const Step& step) {
  Shape extents = step.to.shape;
  extents[step.axis] = step.algorithm.transformed;
  return product_of(extents);
}

Step columns_of(Step step, Index first, Index count) {
  const int axis = axis_across(step).value_or(step.axis);
  for (View* view : {&step.from, &step.to}) {
    view->shape[axis] = count;
    view->first.resize(view->shape.size());
    view->first[axis] += first;
    view->origin += first * view->strides[axis];
  }
  return step;
}

std::vector<std::string> signatures_of(StepRange steps) {
  const Step& step = steps.front();
  const std::string names = join_texts(steps, name_of_step, " + ");
  std::vector<std::string> signatures = {names};
  if (steps.size() == 1 && !step.algorithm.bluestein) {
    // The first two need scratch, as in place.
    if (step.kind == Kind::complex_to_real && step.algorithm.paired) {
      signatures.insert(signatures.end(), {name_as(step, "in-place"), name_as(step, "complex")});
    } else if (step.kind == Kind::complex && (step.aliased || !may_work_in_target(step))) {
      signatures.insert(signatures.begin(), name_as(step, "in-place"));
    }
  }
  if (steps.size() == 1 && step.algorithm.may_chirp() && !step.algorithm.bluestein)
    signatures.push_back(name_of_step(with_chirp(step, ceil_power_of_two(2 * step.algorithm.points - 2))));
  const bool operates = std::ranges::any_of(steps, operates_on_spectrum);
  const std::string_view qualifier = operates ? "operator " : std::max(qualifier_of(step), qualifier_of(steps.back()));
  if (operates || step.to.port.sums()) signatures.clear();
  if (!qualifier.empty()) signatures.insert(signatures.begin(), concat(qualifier, names));
  return signatures;
}

Step with_chirp(Step step, Index padded) {
  step.algorithm.bluestein = true;
  step.algorithm.transformed = padded;
  // The length is given at run time, and so are the strides that follow from it.
  for (View* view : {&step.from, &step.to}) {
    view->fixed_shape[step.axis] = false;
    for (std::size_t axis = 0; axis < view->strides.size(); ++axis) {
      if (std::abs(view->strides[axis]) > std::abs(view->strides[step.axis])) view->fixed_strides[axis] = false;
    }
  }
  return step;
}

Expected<Step> as_run_by(const Step& step, const Method& method) {
  const Algorithm& algorithm = step.algorithm;
  const auto product = [](std::span<const Index> lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), Index{1},
                           [](Index sum, Index length) { return std::min(sum * length, 2 * kMaxLength); });
  };
  const Shape lengths = lengths_of(method);
  const Index there = product(std::span(lengths).first(lengths.size() / 2 + 1));
  if (!algorithm.bluestein && (returns(step) ? there : product(lengths)) == algorithm.points) return step;
  const bool pads = algorithm.may_chirp() && step.operation.empty() && lengths.size() % 2 != 0 &&
                    there >= algorithm.least_padded(step.kind) && there <= kMaxLength;
  if (!pads || (algorithm.bluestein && there != algorithm.transformed))
    return Refusal{"the passes do not multiply to the length"};
  return with_chirp(step, there);
}

Expected<Chain> chain_of(StepRange steps, const Method& method) {
  if (steps.size() == 1) {
    Shape lengths = lengths_of(method);
    if (needs_single_pass(steps[0]) && lengths.size() > 1) return Refusal{"a block must hold the whole transform"};
    const Expected<Step> step = as_run_by(steps[0], method);
    if (!step) return step.refusal();
    if (returns(*step)) lengths.resize(lengths.size() / 2 + 1);  // the others are the way back
    return chain_of(*step, lengths, method.front());
  }
  if (std::ranges::adjacent_find(steps, {}, &Step::axis) != steps.end())
    return Refusal{"neighbours in a launch need different axes"};
  Chain chain;
  for (const Step& step : steps) {
    if (step.algorithm.bluestein) return Refusal{"a chirp shares no launch with another axis"};
    Chain own = chain_of(step, {step.algorithm.transformed}, method.front());
    chain.passes.push_back(std::move(own.passes.front()));
    chain.order = own.order;
    chain.table_stages = std::max(chain.table_stages, own.table_stages);
  }
  return chain;
}

}  // namespace texfft::detail
