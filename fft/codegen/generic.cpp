#include <texfft/fft/codegen/generic.hpp>

#include <algorithm>
#include <limits>
#include <map>

#include <texfft/core/device/narrow.cuh>
#include <texfft/fft/codegen/address_text.hpp>
#include <texfft/fft/graph/layout.hpp>
#include <texfft/lut/device/roots.cuh>

namespace texfft::detail {
namespace {

using Action = AnyAction::Kind;

/// Of what one pass of a leg hands to the next at a time. It stays in L2.
constexpr Index kHandoverBytes = Index{16} << 20;

/// None for an adaptor that the kernel lacks. `Framed::centred` is a policy's work, and a `Trigonometry` the port's.
std::optional<AnyAdaptor> any_adaptor(const Adaptor& adaptor) {
  using Kind = AnyAdaptor::Kind;
  static const std::map<Framed, Kind> framed = {
      {Framed::in_turns, Kind::in_turns}, {Framed::continued, Kind::continued},
      {Framed::detrended, Kind::trend},   {Framed::windowed, Kind::window},
      {Framed::summed, Kind::summed},     {Framed::overlap_added, Kind::overlap_added}};
  if (const auto* one = std::get_if<Framed>(&adaptor); one != nullptr && *one != Framed::centred)
    return AnyAdaptor{framed.at(*one)};
  if (const auto* by = std::get_if<Multiplier>(&adaptor))
    return AnyAdaptor{Kind::product, by->type.domain == Domain::complex ? 1 : 0};
  if (const auto* magnitude = std::get_if<Magnitude>(&adaptor)) return AnyAdaptor{Kind::power, magnitude->exponent};
  if (std::holds_alternative<Conjugated>(adaptor)) return AnyAdaptor{Kind::conjugation};
  return {};
}

bool are_generic(const std::vector<Adapted>& adaptors) {
  return std::ranges::all_of(adaptors, [](const Adapted& one) {
    return any_adaptor(one.adaptor) || std::holds_alternative<Framed>(one.adaptor) ||
           std::holds_alternative<Trigonometry>(one.adaptor);
  });
}

std::optional<Action> action_of(const Foreign& policy) {
  if (policy.name == "Twist") return Action::twist;
  if (policy.name == "MultiplyByFilter") return Action::filter;
  if (policy.name == "CentreAndWindow") return Action::centre;
  return {};
}

bool lacks_generic_form(const TiledPass& pass) {
  const auto at_an_end = [](const std::optional<Transfer>& end) {
    if (!end || end->format != Format::foreign) return !end || are_generic(end->adaptors);
    return (end->foreign.name == "LoadTile" || end->foreign.name == "StoreTile") && !end->foreign.hook;
  };
  const auto in_the_body = [](const Policy& policy) {
    if (const auto* foreign = std::get_if<Foreign>(&policy.action)) return action_of(*foreign).has_value();
    const auto* operation = std::get_if<OnSpectrum>(&policy.action);
    return operation == nullptr || are_generic(operation->functions);
  };
  return !at_an_end(pass.load) || !at_an_end(pass.store) || !std::ranges::all_of(pass.body, in_the_body);
}

/// The run whose `Layout` a tile's threads have after a transform.
int last_run(const TileShape& tile) { return tile.uniform() ? 0 : tile.runs - 1; }

/// A run as far as it follows from its tile.
AnyRun any_run(const TileShape& tile, int run) {
  return {.radix = tile.radices[run],
          .done = tile.done(run),
          .butterflies = FastDivisor::of(tile.butterflies(run)),
          .kept = FastDivisor::of(tile.kept(run)),
          .lines = 1,
          .pitch = tile.length() | 1,
          .real = tile.real};
}

/// The same runs, cut where an axis starts within one.
TileShape cut_at_axes(const TileShape& tile, unsigned axis_starts) {
  if (axis_starts == 0) return tile;
  TileShape cut = tile;
  cut.runs = 0;
  for (int run = 0, done = 1; run < tile.runs; ++run) {
    for (int end = 2 * done; end <= tile.done(run + 1); end *= 2) {
      if ((axis_starts & end) != 0 || end == tile.done(run + 1))
        cut.radices[cut.runs++] = end / std::exchange(done, end);
    }
  }
  return cut;
}

/// A pass's lines within one set of its leg.
Numbering within_set(const Leg& leg, const TiledPass& pass) {
  Numbering lines = {pass.extents, pass.line_digits, {}, pass.digit};
  if (leg.passes.size() > 1) lines.inner.resize(leg.own_digits - 1);
  return lines;
}

class PassData {
 public:
  PassData(const Launch& launch, const Leg& leg, const TiledPass& pass, LaunchTables& tables)
      : launch_(launch),
        leg_(leg),
        pass_(pass),
        tables_(tables),
        lines_({pass.extents, pass.line_digits, launch.unit_digits, pass.digit}),
        tile_(pass.tile) {}

  /// `sets` lie in the leg's scratch together, in one of two halves of `half_bytes`.
  std::optional<GenericPass> make(Index sets, Index half_bytes) {
    const auto number = &pass_ - leg_.passes.data();
    std::span<const Policy> body = pass_.body;
    const auto is = [](const Policy& policy, Pointwise wanted) {
      const auto* pointwise = std::get_if<Pointwise>(&policy.action);
      return pointwise != nullptr && *pointwise == wanted;
    };
    data_.load = port(pass_.load, pass_, sets, true);
    data_.load.start_bytes = data_.load.slot == Slot::on_chip ? (number + 1) % 2 * half_bytes : 0;
    if (is(body.front(), Pointwise::orient)) data_.load.outermost = true, body = body.subspan(1);
    const bool scales = is(body.back(), Pointwise::scale);
    for (const Policy& policy : body.first(body.size() - (scales ? 1 : 0)))
      std::visit([&](const auto& action) { add(action, policy.location); }, policy.action);
    data_.store = port(pass_.store, pass_.store ? pass_ : *(&pass_ + 1), sets, false);
    data_.store.start_bytes = data_.store.slot == Slot::on_chip ? number % 2 * half_bytes : 0;
    data_.store.outermost |= scales;
    if (!fits_) return {};

    const auto columns = static_cast<int>(product_of(pass_.extents, pass_.mirrored_digits()));
    data_.order = {columns, data_.store.turns.half % columns, static_cast<int>(pass_.order.width)};
    data_.length = FastDivisor::of(pass_.length());
    data_.line_threads = pass_.tile.line_threads;
    data_.line_sum_bytes = pass_.store ? static_cast<int>(pass_.store->sums) * tile_.point_bytes : 0;
    const Index lines = product_of(pass_.extents, within_set(leg_, pass_).inner);
    return GenericPass{data_, binary_, columns > 1 ? lines / columns * 2 * data_.order.pairs() : lines,
                       std::max(data_.pitch(), inner_points_), aside_bytes_};
  }

 private:
  /// Returns a spare one if the array is full.
  template <class T, int Size>
  T& push(T (&array)[Size], int& count, const T& value) {
    fits_ &= count < Size;
    return array[fits_ ? count++ : 0] = value;
  }

  int sum(const Numbering& lines, const Location& location) {
    Shape key = {location.origin.n};
    const std::vector<Term> terms = terms_of(lines, location);
    for (const auto& [divisor, extent, weight] : terms) key.insert(key.end(), {divisor.n, extent.n, weight.n});
    const auto [known, is_new] = sums_.emplace(key, data_.sum_count);
    if (!is_new) return known->second;
    for (const auto& [divisor, extent, weight] : terms) push(data_.terms, term_count_, {divisor.n, extent.n, weight.n});
    push(data_.sums, data_.sum_count, {term_count_, location.origin.n});
    return known->second;
  }

  AnyWhere where(const Numbering& lines, const Location& location) {
    return {sum(lines, location), sum(lines, positions_of(location)),
            static_cast<int>(location.position[lines.point_digit])};
  }

  /// Its offset counts copies of a tile.
  AnyWhere where_in_tiles(const Foreign& policy, Location location) {
    const Shape& values = policy.arguments;  // as `Tiling` takes them
    const Shape lengths(values.begin() + 5, values.end());
    data_.tiling = {static_cast<int>(values[0]), static_cast<int>(values[2]), static_cast<int>(values[3]),
                    static_cast<int>(lengths.size()), FastDivisor::of(values[4])};
    std::ranges::transform(lengths, data_.tiling.lengths, FastDivisor::of);
    for (Value& weight : location.offset) weight.n /= element_count(lengths);
    return where(lines_, location);
  }

  AnyAdaptors adaptors(const std::vector<Adapted>& list) {
    const int first = adaptor_count_;
    for (const Adapted& one : list) {
      std::optional<AnyAdaptor> adaptor = any_adaptor(one.adaptor);
      if (!adaptor) continue;
      for (std::size_t i = 0; i < one.sums.size(); ++i) adaptor->sums[i] = sum(lines_, one.sums[i]);
      if (!one.sums.empty()) adaptor->step = one.sums[0].stride.n;
      push(data_.adaptors, adaptor_count_, *adaptor);
    }
    return {first, adaptor_count_};
  }

  /// In place of a handover to `receiver`: an array in which that pass's lines lie side by side.
  Transfer handover(const TiledPass& receiver) const {
    const Numbering lines = within_set(leg_, receiver);
    Digits digits = lines.inner;
    digits.push_back(receiver.digit);
    Location location = {dense_weights(receiver.extents, digits), Weights(receiver.extents.size())};
    location.stride = std::exchange(location.offset[pass_.digit], {});
    location.position[pass_.digit] = 1;
    location.ring_stride = product_of(receiver.extents, digits);
    return {.slot = Slot::on_chip, .location = location};
  }

  AnyPort port(const std::optional<Transfer>& given, const TiledPass& receiver, Index sets, bool loads) {
    Transfer end = given ? *given : handover(receiver);
    const bool between = end.slot == Slot::on_chip;
    if (between) end.location.ring_units = sets;
    const Trigonometry* what = end.trigonometry();
    const bool foreign = end.format == Format::foreign;
    const bool complex =
        foreign ? end.foreign.arguments[0] == 1
                : end.format != Format::reals && end.format != Format::pairs && end.format != Format::hartley;
    AnyPort port = {.format = end.format,
                    .slot = end.slot,
                    .where = foreign ? where_in_tiles(end.foreign, end.location)
                                     : where(between ? within_set(leg_, pass_) : lines_, end.location),
                    .stride = end.location.stride.n,
                    .extent = end.bound ? static_cast<int>(end.bound->extent) : std::numeric_limits<int>::max(),
                    .stored = end.stored ? any_element(*end.stored)
                                         : AnyElement{static_cast<int>(end.foreign.format), complex && what == nullptr},
                    .points = static_cast<int>(loads ? tile_.length() : tile_.kept(tile_.runs)),
                    .across = fastest_digit(pass_.extents, pass_.digit, end.location.distances()) != pass_.digit,
                    .complex = complex,
                    .chirp = end.chirp_most > 0,
                    .period = static_cast<int>(end.period),
                    .turns = {static_cast<int>(end.length)},
                    .adaptors = adaptors(end.adaptors)};
    port.plain = !end.stored && what == nullptr && port.adaptors.first == port.adaptors.end;
    port.outermost = end.format == Format::half_spectrum && end.outermost;
    if (end.format == Format::half_spectrum && !port.chirp) {
      const bool singly = end.coalesced && end.buffered == 0;
      port.turns.radix = singly ? 1 : tile_.radices[layout_run_];
      port.turns.roots = tables_.half_turn(end.length);
    }
    if (what != nullptr) {
      port.trigonometry = *what;
      port.phases = add_phases(*what, tables_.phases);
      port.count = symmetric_count(*what, end, loads);
      const Index half_turn = 4 * Index{what->length};
      port.first_phase = tile_.point_bytes == sizeof(Complex<float>)
                             ? converted<Complex<double>>(exact_turn<float>(1, half_turn))
                             : exact_turn<double>(1, half_turn);
    }
    return port;
  }

  AnyAction& add(Action kind, AnyWhere place) {
    return push(data_.actions, data_.action_count, {kind, place, any_run(tile_, layout_run_)});
  }

  void add(Pointwise pointwise, const Location& /*location*/) { add(Action{static_cast<int>(pointwise)}, AnyWhere{}); }

  void add(const Product& product, const Location& location) {
    AnyAction& action = add(Action::product, where(lines_, location));
    action.value = static_cast<int>(product.slot);
    action.most = static_cast<int>(product.chirp_most);
  }

  void add(const Foreign& policy, const Location& location) {
    const Action kind = action_of(policy).value_or(Action::centre);
    if (kind == Action::centre) {
      add(kind, where(lines_, location)).value = static_cast<int>(policy.arguments[0]);
      aside_bytes_ = std::min(tile_.line_threads, kSummingThreads) * static_cast<int>(sizeof(Complex<double>));
      return;
    }
    AnyAction& action = add(kind, where_in_tiles(policy, location));
    const int held = tile_.turns(layout_run_) * tile_.radices[layout_run_];
    const bool turns_first = data_.tiling.rank == 1 && is_power_of_two(policy.arguments.back()) && held < kLargestRadix;
    action.value = turns_first ? held : 0;
  }

  void add(const OnSpectrum& operation, const Location& location) {
    add(Action::operate, where(lines_, location));
    data_.functions = adaptors(operation.functions);
    if (operation.kind == Kind::complex) return;
    for (const int back : {0, 1}) {
      data_.halved_turns[back] = {tile_.length(), tile_.radices[back == 0 ? layout_run_ : 0],
                                  tables_.half_turn(tile_.length())};
    }
  }

  void add(const Butterflies& butterflies, const Location& location) {
    if (std::exchange(has_transformed_, true) && pass_.turns_back()) tile_ = tile_.back();
    binary_ = butterflies.binary;
    add_runs(cut_at_axes(tile_, butterflies.axis_starts), butterflies, tables_.roots_of(tile_, butterflies),
             where(lines_, location), 1);
    layout_run_ = last_run(tile_);
  }

  void add_runs(const TileShape& tile, const Butterflies& butterflies, int roots, AnyWhere place, int lines) {
    const auto outer = static_cast<int>(butterflies.outer_points);
    for (int i = 0; i < tile.runs; ++i) {
      AnyRun run = any_run(tile, i);
      run.lines = lines;
      run.outer_points = outer;
      run.roots = roots;
      run.outer_roots = butterflies.binary ? ceil_log2(Index{outer} * run.done)
                                           : roots + tile.length() + outer_rows(run.done) * row_entries(outer);
      run.axis_shift = floor_log2((butterflies.axis_starts & (2 * run.done - 1)) | 1);
      run.fetch_each = launch_.method.fetch_each;
      const int positions = run.fetch_each ? std::max(run.radix / 4, 1) : 1;
      const bool splits = outer > kTwiddleColumns * kTwiddleColumns || run.done * positions > kTwiddleColumns;
      const bool is_special = (tile.real && run.done == 1) || (butterflies.binary && splits);
      run.in_registers = runs_in_registers(run.radix, tile.point_bytes) && !is_special;
      if (i > 0 && i == tile.rader_run) {
        add_rader(run, place);
      } else if (run.radix > 1) {
        add(Action::run, place).run = run;
      }
    }
  }

  void add_rader(const AnyRun& run, AnyWhere place) {
    const LaunchTables::OfRader places = tables_.of_rader(pass_);
    const TileShape& inner = pass_.inner;
    const auto lines = static_cast<int>(run.butterflies.divisor);
    data_.rader = {places.generator, places.spectrum, FastDivisor::of(inner.length()), pass_.tile.convolves_reals()};
    inner_points_ = lines * (inner.length() | 1);
    aside_bytes_ = lines * inner.point_bytes;
    add(Action::gather, place).run = run;
    add_runs(inner, {.binary = false}, places.roots, {}, lines);
    add(Action::convolve, place).run = run;
    add_runs(inner.back(), {.binary = false}, places.back_roots, {}, lines);
    add(Action::scatter, place).run = run;
  }

  const Launch& launch_;
  const Leg& leg_;
  const TiledPass& pass_;
  LaunchTables& tables_;
  Numbering lines_;
  AnyPass data_ = {};
  std::map<Shape, int> sums_;
  int term_count_ = 0;
  int adaptor_count_ = 0;
  bool fits_ = true;
  bool binary_ = false;
  int inner_points_ = 0;
  int aside_bytes_ = 0;
  // Where the tuned kernel's threads have come to.
  TileShape tile_;
  int layout_run_ = 0;
  bool has_transformed_ = false;
};

}  // namespace

bool has_generic_form(const Schedule& schedule) {
  const auto lacks_it = [](const Launch& launch) { return launch.any_pass(lacks_generic_form); };
  return schedule.extra_headers.empty() && std::ranges::none_of(schedule.launches, lacks_it);
}

KernelSource generic_source(std::string_view name, Precision precision) {
  return {.includes = {"texfft/fft/device/generic/kernel.cuh"},
          .instantiation = type(name, real_type(precision)),
          .contracts = false};
}

std::optional<std::vector<GenericLeg>> generic_legs(const Launch& launch, LaunchTables& tables) {
  std::vector<GenericLeg> legs;
  for (const Leg& leg : launch.legs) {
    GenericLeg& own = legs.emplace_back();
    const TiledPass& first = leg.passes.front();
    own.unit_sets =
        product_of(first.extents, first.line_digits) / product_of(first.extents, within_set(leg, first).inner);
    own.most_sets = launch.units * own.unit_sets;
    Index set_bytes = 0;
    for (const TiledPass& pass : std::span(leg.passes).subspan(1)) {
      // A half spectrum has one more element than its line has points.
      const Index points = product_of(pass.extents, within_set(leg, pass).inner) * (pass.length() + 1);
      const Index elements = pass.load ? pass.load->location.ring_stride : 0;
      set_bytes = std::max(set_bytes, std::max(points, elements) * pass.tile.point_bytes);
      own.most_sets = std::clamp<Index>(kHandoverBytes / set_bytes, 1, own.most_sets);
    }
    own.scratch_bytes = own.most_sets * set_bytes * (leg.passes.size() > 2 ? 2 : 1);
    for (const TiledPass& pass : leg.passes) {
      const auto data = PassData(launch, leg, pass, tables).make(own.most_sets, own.most_sets * set_bytes);
      if (!data) return {};
      own.passes.push_back(*data);
    }
  }
  return legs;
}

}  // namespace texfft::detail
