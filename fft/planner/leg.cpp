#include <texfft/fft/planner/leg.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/device/tile.cuh>

namespace texfft::detail {
namespace {

bool contains(const Digits& digits, int digit) { return std::ranges::count(digits, digit) > 0; }

std::string_view name_of(Order order) {
  return order == Order::along_line ? "Order::along_line" : "Order::across_lines";
}

int thread_stages(const Pass& pass, const LaunchMethod& method) {
  return std::min(ceil_log2(method.points), pass.stages());
}

class LegWriter {
 public:
  LegWriter(const Grouping& grouping, std::span<const Pass> passes, const LaunchMethod& method, const Target& target)
      : grouping_(grouping),
        passes_(passes),
        method_(method),
        target_(target),
        tile_(tile_elements(passes[0], method)) {
    for (const Pass& pass : passes) {
      if (!contains(own_digits_, pass.digit)) own_digits_.push_back(pass.digit);
    }
    // Passes over columns hold a strip of them, so that their loads and stores fill cache lines.
    for (const int digit :
         {fastest_at(passes.front(), passes.front().load), fastest_at(passes.back(), passes.back().store)}) {
      if (passes.size() > 1 && !contains(own_digits_, digit)) own_digits_.push_back(digit);
    }
    code_.cluster_blocks =
        static_cast<int>(std::clamp<Index>(product_of(passes[0].extents, own_digits_) / tile_, 1, 1024));
  }

  [[nodiscard]] bool possible() const {
    if (code_.cluster_blocks > target_.limits.cluster_blocks) return false;
    for (const Pass& pass : passes_) {
      if (tile_elements(pass, method_) != tile_ || lanes(pass) < (mirrored_digits(pass).empty() ? 1 : 2)) return false;
    }
    return passes_.size() == 1 || can_hand_over();
  }

  LegCode write() {
    std::vector<std::string> types = {concat(grouping_.unit_elements(passes_[0]))};
    for (const Pass& pass : passes_) types.push_back(write_pass(pass));
    code_.type = concat("Leg<", join(types), ">");
    return code_;
  }

 private:
  [[nodiscard]] int lanes(const Pass& pass) const { return static_cast<int>(tile_ >> pass.stages()); }

  [[nodiscard]] int fastest_at(const Pass& pass, const std::optional<Policy>& end) const {
    return fastest_digit(pass, grouping_.distances(end));
  }

  /// A handover replaces only a plain store and load of the same points, and permutes the bits of their numbers.
  /// A line's mirror image must lie within the leg.
  [[nodiscard]] bool can_hand_over() const {
    const auto own = [&](int digit) { return contains(own_digits_, digit); };
    for (const Pass& pass : passes_) {
      if (pass.extents != passes_[0].extents || !std::ranges::all_of(mirrored_digits(pass), own)) return false;
      if (&pass != &passes_.front() && (pass.digit == (&pass - 1)->digit || (pass.load && pass.load->name != "Load"))) {
        return false;
      }
      if (&pass != &passes_.back() && pass.store && pass.store->name != "Store") return false;
    }
    return is_power_of_two(product_of(passes_[0].extents, own_digits_));
  }

  /// Mirrored digits, then the leg's own, then the rest of the unit in an order that all the leg's passes share.
  [[nodiscard]] Lines lines_of(const Pass& pass) const {
    Digits inner = mirrored_digits(pass);
    const auto add = [&](const Digits& digits, const Pass& judge) {
      for (const int digit : sorted_by(digits, grouping_.lane_distances(judge))) {
        if (digit != pass.digit && !contains(inner, digit)) inner.push_back(digit);
      }
    };
    add(own_digits_, pass);
    add(grouping_.inner, passes_.front());
    return {pass.extents, inner, grouping_.outer, pass.digit};
  }

  /// Within a block, sender and receiver both lie across their lines and a pad keeps them off each other's banks.
  [[nodiscard]] int handover_pitch(const Pass& receiver) const {
    return lanes(receiver) + (code_.cluster_blocks > 1 ? 0 : 1);
  }

  [[nodiscard]] std::string send(const Pass& pass, const Pass& next) {
    need_exchange(Index{handover_pitch(next)} << next.stages());
    // Beyond the leg's own digits both passes count their lines alike: one more digit stands for all the rest.
    const auto local = [&](const Pass& of) {
      Lines lines = lines_of(of);
      lines.inner.resize(own_digits_.size() - 1);
      lines.outer = {static_cast<int>(lines.extents.size())};
      lines.extents.push_back(1);
      return lines;
    };
    const Weights numbering = local(next).numbering();
    Weights point(numbering.size());
    point[next.digit] = 1;
    return concat("Send<", code_.cluster_blocks, ", ", local(pass).form(numbering), ", ", local(pass).form(point), ", ",
                  numbering[pass.digit], ", ", line_order(next), ", ", lanes(next), ", ", handover_pitch(next), ">");
  }

  void need_exchange(Index points) {
    code_.exchange_bytes = std::max(code_.exchange_bytes, points * target_.point_bytes());
  }

  [[nodiscard]] Order order_at(const Pass& pass, const std::optional<Policy>& end) const {
    return fastest_at(pass, end) == pass.digit ? Order::along_line : Order::across_lines;
  }

  /// A cluster's senders follow the receiver's lanes, which makes their remote stores contiguous.
  [[nodiscard]] Order sending_order(const Pass& pass, const Pass& next) const {
    return code_.cluster_blocks > 1 && lines_of(next).inner.front() == pass.digit ? Order::along_line
                                                                                  : Order::across_lines;
  }

  [[nodiscard]] std::string tile_type(const Pass& pass) {
    const Order in = &pass == &passes_.front() ? order_at(pass, pass.load) : Order::across_lines;
    const Order out = &pass == &passes_.back() ? order_at(pass, pass.store) : sending_order(pass, *(&pass + 1));
    const int in_thread = thread_stages(pass, method_);
    if (in_thread < pass.stages() || pass.mirror_half > 0) {
      const bool across = in == Order::across_lines || out == Order::across_lines;
      need_exchange(Index{lanes(pass)} *
                    line_pitch(pass.stages(), in_thread, lanes(pass), static_cast<int>(target_.point_bytes()), across));
    }
    return concat("Tile<", real_type(target_.precision), ", ", pass.stages(), ", ", in_thread, ", ", lanes(pass), ", ",
                  name_of(in), ", ", name_of(out), ">");
  }

  [[nodiscard]] std::string line_order(const Pass& pass) const {
    if (pass.mirror_half == 0) return "LinesInOrder";
    const Index columns = product_of(pass.extents, mirrored_digits(pass));
    return concat("MirroredLines<", columns, ", ", std::min<Index>(columns, lanes(pass)) / 2, ", ", pass.mirror_half,
                  ">");
  }

  /// For a launch's input and output. Where both fit L2 with room to spare, they should stay for the next launch.
  [[nodiscard]] std::string_view outer_cache() const {
    const Index bytes = grouping_.units() * grouping_.unit_elements(passes_.front()) * target_.point_bytes();
    return bytes <= target_.limits.l2_bytes / 6 ? "ordinary" : "streaming";
  }

  /// Streaming loads leave L2 to what passes between legs and launches. A leg alone measured faster without the hint:
  /// by 2% where it holds whole lines, and by 9% where it prefetches rows that are narrower than a cache line.
  [[nodiscard]] std::string_view load_cache(const Pass& pass, const Policy& load) const {
    if (&pass != &grouping_.chain.passes.front()) return "shared";
    if (load.rereads) return "reused";
    const bool whole_lines = passes_.size() > 1 || order_at(pass, load) == Order::along_line;
    const bool alone = passes_.size() == grouping_.chain.passes.size();
    return alone && (whole_lines || method_.ahead_kib > 0) ? "ordinary" : outer_cache();
  }

  [[nodiscard]] std::string write_pass(const Pass& pass) {
    const std::vector<Pass>& launch = grouping_.chain.passes;
    const Lines lines = lines_of(pass);
    std::vector<std::string> parts = {tile_type(pass), line_order(pass)};

    if (&pass != &passes_.front()) {
      parts.push_back(concat("Receive<", handover_pitch(pass), ">"));
    } else if (pass.load) {
      const std::string load = lines.policy(*pass.load, concat(", Cache::", load_cache(pass, *pass.load)));
      parts.push_back(load);
      const Index ahead = Index{method_.ahead_kib} * 1024 / target_.point_bytes() / tile_ * lanes(pass);
      if (&pass == &launch.front() && ahead > 0) {
        parts.push_back(
            concat("Prefetch<", load, ", ", ahead, ", ", grouping_.unit_elements(pass) >> pass.stages(), ">"));
      }
    }

    auto transforms_left = std::ranges::count(pass.body, kTransform, &Policy::name);
    for (Policy policy : pass.body) {
      if (policy.name == kTransform) {
        policy.name = target_.transform_policy;
        policy.arguments += concat(std::boolalpha, ", ", --transforms_left == 0, ", ", method_.fetch_each);
      }
      parts.push_back(lines.policy(policy));
    }

    if (&pass != &passes_.back()) {
      parts.push_back(send(pass, *(&pass + 1)));
    } else if (pass.store) {
      parts.push_back(
          lines.policy(*pass.store, concat(", Cache::", &pass != &launch.back() ? "shared" : outer_cache())));
    }
    return concat("Pass<", join(parts), ">");
  }

  const Grouping& grouping_;
  std::span<const Pass> passes_;
  const LaunchMethod& method_;
  const Target& target_;
  Index tile_;
  Digits own_digits_;
  LegCode code_;
};

}  // namespace

Index tile_elements(const Pass& pass, const LaunchMethod& method) {
  return Index{method.threads} << thread_stages(pass, method);
}

std::optional<LegCode> write_leg(const Grouping& grouping, std::span<const Pass> passes, const LaunchMethod& method,
                                 const Target& target) {
  LegWriter writer(grouping, passes, method, target);
  if (!writer.possible()) return {};
  return writer.write();
}

}  // namespace texfft::detail
