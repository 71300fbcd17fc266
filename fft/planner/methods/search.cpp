#include <texfft/fft/planner/methods/search.hpp>

#include <algorithm>
#include <map>
#include <mutex>

#include <texfft/core/integers.hpp>
#include <texfft/core/lifetime.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/graph/layout.hpp>
#include <texfft/fft/planner/methods/cost.hpp>
#include <texfft/fft/planner/methods/layouts.hpp>
#include <texfft/fft/planner/methods/rules.hpp>
#include <texfft/fft/planner/passes/assemble.hpp>

namespace texfft::detail {
namespace {

/// For problems whose call takes microseconds. Over 240 of them it took half the time, and lost 0.3% by the model.
constexpr Effort kQuick = {.cut_margin = 1.15, .refined = 2, .refining_margin = 1.08};
constexpr std::size_t kRememberedChoices = 4096;

constexpr auto kByTime = [](const auto& priced) { return priced.microseconds; };

/// A launch in the making.
struct Draft {
  LaunchSpace space;
  Priced<LaunchMethod> best;

  /// Goes downhill, one knob at a time.
  void refine() {
    for (double before = 0; before != best.microseconds;) {
      before = best.microseconds;
      for (const Knob knob : kKnobs) {
        for (Priced<LaunchMethod>& other : space.around(best.method, knob)) {
          if (other.microseconds < best.microseconds) best = std::move(other);
        }
      }
    }
  }
};

LaunchSpace space_of(const std::vector<Pass>& passes, const Chain& chain, const LaunchMethod& layout,
                     const Target& target) {
  return {Unit::of(passes, chain.order, ceil_div<Index>(layout.strip_bytes, target.point_bytes())), layout, target};
}

/// The best sample, with any strip.
std::optional<Draft> draft_of(const std::vector<Pass>& passes, const Chain& chain, LaunchMethod layout,
                              const Target& target) {
  std::optional<Draft> draft;
  const Index columns = Unit::of(passes, chain.order, 1).columns;
  for (const int strip_bytes : strips_of(columns, target)) {
    // Powers of two that trail over strips which part a sector measured a third slower, which the model misses.
    const bool parts_sectors = strip_bytes % kSectorBytes != 0 && strip_bytes < columns * target.point_bytes();
    if (parts_sectors && layout.legs.size() > 1 && is_power_of_two(product_of(layout.lengths()))) continue;
    layout.strip_bytes = strip_bytes;
    LaunchSpace space = space_of(passes, chain, layout, target);
    const PricedLaunches samples = space.samples();
    const auto best = std::ranges::min_element(samples, {}, kByTime);
    if (best != samples.end() && (!draft || best->microseconds < draft->best.microseconds))
      draft = {std::move(space), *best};
  }
  return draft;
}

/// One for each launch, or none if one does not fit.
std::vector<Draft> drafts_of(const Chain& chain, const Method& layout, const Target& target) {
  Schedule unused;
  std::vector<Draft> drafts;
  for (const std::vector<Pass>& passes : cut(chain, layout, target, unused)) {
    std::optional<Draft> draft = draft_of(passes, chain, layout[drafts.size()], target);
    if (!draft) return {};
    drafts.push_back(std::move(*draft));
  }
  return drafts;
}

Priced<Method> method_of(const std::vector<Draft>& drafts) {
  Priced<Method> sum;
  for (const Draft& draft : drafts) {
    sum.method.push_back(draft.best.method);
    sum.microseconds += draft.best.microseconds;
  }
  return sum;
}

/// Equal for layouts that differ only in how they split a length. Those that pad it otherwise than `first` are apart,
/// and so is a power of two, which pads most.
Shape cut_of(const Method& layout, const Method& first) {
  const Index points = product_of(lengths_of(layout));
  Shape cut = {points == product_of(lengths_of(first)) ? 0 : is_power_of_two(points) ? 1 : 2};
  for (const LaunchMethod& launch : layout) {
    for (const LegMethod& leg : launch.legs) cut.push_back(std::ssize(leg));
    cut.push_back(0);
  }
  return cut;
}

/// The launch's method, with the radices and lines that a power of two may leave out.
LaunchMethod spelled_out(const Launch& launch) {
  LaunchMethod method = launch.method;
  for (std::size_t leg = 0; leg < method.legs.size(); ++leg) {
    for (std::size_t i = 0; i < method.legs[leg].size(); ++i) {
      const TileShape& tile = launch.legs[leg].passes[i].tile;
      if (tile.rader_run == 0)
        method.legs[leg][i] = {tile.length(), {tile.radices, tile.radices + tile.runs}, tile.lines};
    }
  }
  return method;
}

/// The size that stands for all in the class of `bytes`: too few to fill the chip, a block or two for each
/// multiprocessor, within L2, beyond it, and far beyond it.
Index typical_bytes(Index bytes, const Limits& limits) {
  const Index l2 = limits.l2_bytes;
  if (bytes <= l2 / 128) return l2 / 512;
  if (bytes <= l2 / 20) return l2 / 48;
  if (bytes <= l2 / 3) return l2 / 8;
  return bytes <= 2 * l2 ? l2 : 8 * l2;
}

/// The steps with the batch that is typical of their class. Any slow axis whose extent is dynamic counts as batch.
std::vector<Step> with_typical_batch(StepRange steps, const Target& target) {
  std::vector<Step> typical(steps.begin(), steps.end());
  const View& view = steps.front().to;
  Digits axes;
  for (int axis = 0; axis < std::ssize(view.shape); ++axis) {
    const auto is_slower = [&](const Step& step) {
      return axis != step.axis && !step.to.fixed_shape[axis] && axis_across(step) != axis &&
             std::abs(step.to.strides[axis]) >= std::abs(step.to.strides[step.axis]);
    };
    if (std::ranges::all_of(steps, is_slower) && (axis == 0 || view.shape[axis] > 1)) axes.push_back(axis);
  }
  const Index bytes = points_of(steps.front()) * target.point_bytes();
  Index item_bytes = bytes;
  for (const int axis : axes) item_bytes /= view.shape[axis];
  const Index batch = std::max<Index>(typical_bytes(bytes, target.limits) / item_bytes, item_bytes < bytes ? 2 : 1);
  for (Step& step : typical) {
    for (const int axis : axes) step.from.shape[axis] = step.to.shape[axis] = axis == axes.back() ? batch : 1;
  }
  return typical;
}

// A choice is remembered under all that the search is given, whether it looks at it or not. The structured bindings
// stop compiling when a type gains a member.

std::string key_of(const std::vector<Adaptor>& adaptors) {
  std::string key;
  for (const Adaptor& adaptor : adaptors) {
    key += concat(" +", adaptor.index(), " ");
    if (const auto* code = std::get_if<UserCode>(&adaptor)) key += shape_text(dense_strides(code->shape));
    if (const auto* by = std::get_if<Multiplier>(&adaptor)) key += concat(name_of(by->type), shape_text(by->strides));
    if (const auto* magnitude = std::get_if<Magnitude>(&adaptor)) key += concat(magnitude->exponent);
    if (const auto* framed = std::get_if<Framed>(&adaptor)) key += concat(static_cast<int>(*framed));
    if (const auto* trigonometry = std::get_if<Trigonometry>(&adaptor)) {
      const auto& [type, sine, orthogonal, length] = *trigonometry;
      key += concat(type, sine, orthogonal, length);
    }
  }
  return key;
}

std::string key_of(const View& view) {
  const auto& [place, shape, strides, origin, fixed_shape, fixed_strides, port, first] = view;
  const auto& [stored, adaptors] = port;
  return concat(" @", static_cast<int>(place), shape_text(shape), shape_text(strides), origin, shape_text(first),
                join(fixed_shape), ";", join(fixed_strides), ";", stored ? name_of(*stored) : "", key_of(adaptors));
}

std::string key_of(const Step& step) {
  const auto& [kind, axis, length, from, to, algorithm, first, last, aliased, operation] = step;
  const auto& [paired, points, bluestein, transformed] = algorithm;
  return concat("|", static_cast<int>(kind), shape_text({axis, length, points, transformed}), paired, bluestein, first,
                last, aliased, key_of(operation), key_of(from), key_of(to));
}

/// The search is for steps that no tuning entry names, and it neither allocates nor makes textures.
std::string key_of(const Target& target) {
  const auto& [limits, precision, fetch, tuning, twiddle_stages, only_binary, table_shared_bytes, remarks] = target;
  return concat(limits.name,
                shape_text({limits.architecture, limits.multiprocessors, limits.shared_bytes_per_block,
                            limits.shared_bytes_per_multiprocessor, limits.l2_bytes, limits.cluster_blocks,
                            limits.resident_threads, twiddle_stages}),
                to_text(limits.slowness), name_of(precision), static_cast<int>(fetch), only_binary);
}

}  // namespace

PricedMethods best_layouts(const std::vector<Method>& layouts, const ChainMaker& make_chain, const Target& target,
                           const Effort& effort) {
  std::vector<Priced<std::vector<Draft>>> drafted;
  std::map<Shape, double> best_of_cut;
  double best = HUGE_VAL;
  for (const Method& layout : layouts) {
    const Shape cut = cut_of(layout, layouts.front());
    if (best_of_cut.contains(cut) && best_of_cut[cut] > effort.cut_margin * best) continue;
    const Expected<Chain> chain = make_chain(layout);
    std::vector<Draft> drafts = chain ? drafts_of(*chain, layout, target) : std::vector<Draft>{};
    if (drafts.empty()) continue;
    const double time = method_of(drafts).microseconds;
    drafted.push_back({std::move(drafts), time});
    double& of_cut = best_of_cut.try_emplace(cut, time).first->second;
    of_cut = std::min(of_cut, time);
    best = std::min(best, time);
  }
  std::ranges::stable_sort(drafted, {}, kByTime);

  PricedMethods methods;
  for (auto& [drafts, microseconds] : drafted) {
    if (methods.size() < effort.refined && microseconds < effort.refining_margin * best)
      std::ranges::for_each(drafts, &Draft::refine);
    methods.push_back(method_of(drafts));
  }
  std::ranges::stable_sort(methods, {}, kByTime);
  return methods;
}

PricedMethods best_layouts(StepRange steps, const Target& target, const Effort& effort) {
  const auto make_chain = [&](const Method& layout) { return chain_of(steps, layout); };
  return best_layouts(layouts_of(steps, target), make_chain, target, effort);
}

PricedMethods methods_around(StepRange steps, const Method& method, Knob knob, const Target& target) {
  if (knob == Knob::layout) return best_layouts(steps, target);
  const Expected<Chain> chain = chain_of(steps, method);
  Expected<Schedule> schedule = chain ? assemble(*chain, method, target) : chain.refusal();
  if (!schedule) return {};
  const double whole = microseconds(*schedule, target);
  const std::vector<std::vector<Pass>> passes = cut(*chain, method, target, *schedule);
  PricedMethods methods;
  for (std::size_t i = 0; i < method.size(); ++i) {
    const LaunchMethod own = spelled_out(schedule->launches[i]);
    const double others = whole - microseconds(usage_of(schedule->launches[i]), target.limits);
    for (Priced<LaunchMethod>& launch : space_of(passes[i], *chain, own, target).around(own, knob)) {
      methods.push_back({method, others + launch.microseconds});
      methods.back().method[i] = std::move(launch.method);
    }
    if (knob != Knob::registers && knob != Knob::pace) continue;
    // The model does not price these two.
    methods.push_back({method, whole});
    LaunchMethod& switched = methods.back().method[i];
    (knob == Knob::pace ? switched.discard : switched.fetch_each) ^= true;
  }
  std::ranges::stable_sort(methods, {}, kByTime);
  return methods;
}

Expected<Method> cheapest_method(StepRange steps, const Target& target) {
  static std::mutex mutex;
  static auto& choices = immortal<std::map<std::string, Expected<Method>>>();
  const std::vector<Step> typical = with_typical_batch(steps, target);
  std::string key = key_of(target);
  for (const Step& step : typical) key += key_of(step);
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = choices.find(key); found != choices.end()) return found->second;
  }
  const bool streams = Rules{target, points_of(typical.front())}.streams();
  const PricedMethods methods = best_layouts(typical, target, streams ? Effort{} : kQuick);
  const Expected<Method> choice =
      methods.empty() ? Expected<Method>(Refusal{"no layout of passes fits"}) : methods[0].method;
  const std::scoped_lock lock(mutex);
  if (choices.size() >= kRememberedChoices) choices.clear();
  return choices.emplace(key, choice).first->second;
}

}  // namespace texfft::detail
