#include <texfft/fft/codegen/render.hpp>

#include <algorithm>
#include <array>

#include <texfft/core/text.hpp>
#include <texfft/fft/codegen/generic.hpp>
#include <texfft/fft/codegen/port_text.hpp>
#include <texfft/fft/planner/passes/tiling.hpp>
#include <texfft/lut/table.hpp>

namespace texfft::detail {
namespace {

// In the order of their enumerations.
constexpr std::array kLoads = {"Load", "LoadReals", "LoadPairs", "LoadHalfSpectrum", "LoadHermitian"};
constexpr std::array kStores = {"Store",          "StoreReals",  "StorePairs", "StoreHalfSpectrum",
                                "StoreHermitian", "StoreHartley"};
constexpr std::array kCaches = {"Cache::streaming", "Cache::shared", "Cache::ordinary", "Cache::reused"};
constexpr std::array kOrders = {"Order::along_line", "Order::across_lines"};
constexpr std::array kPointwise = {"Conjugate", "Orient", "Scale", "AddParts"};

std::string name_in(const auto& names, auto enumerator) { return names.at(static_cast<std::size_t>(enumerator)); }

std::string length_type(const Transfer& transfer) {
  return transfer.chirp_most > 0 ? type("ChirpLength", transfer.chirp_most) : type("Fixed", transfer.length);
}

std::string line_order_type(const TiledPass& pass) {
  const LineOrder& order = pass.order;
  if (order.band == 0 || !pass.store) return type("LinesInOrder", order.count, order.places);
  const std::string centre = pass.store->chirp_most > 0 ? length_type(*pass.store) : "Fixed<0>";
  const std::string mirrored = type("MirroredLines", order.count, order.places, order.band, centre);
  return order.width > 1 ? type("LinesInGroups", order.width, mirrored) : mirrored;
}

Numbering numbering_of(const Launch& launch, const TiledPass& pass) {
  return {pass.extents, pass.line_digits, launch.unit_digits, pass.digit};
}

bool has_adaptors(const Pass& pass) {
  return pass.operates_on_spectrum() || (pass.load && !pass.load->adaptors.empty()) ||
         (pass.store && !pass.store->adaptors.empty());
}

/// Whether storing an element again would change the result.
bool stores_once(const Transfer& store) {
  return store.sums > 0 || std::ranges::any_of(store.adaptors, [](const Adapted& adapted) {
           const auto* computed = std::get_if<Computed>(&adapted.adaptor);
           return computed != nullptr ? computed->formula->has(Effect::Kind::scatter)
                                      : std::holds_alternative<UserCode>(adapted.adaptor);
         });
}

/// Whether the last run could sink behind the store's branch. A coalesced store puts a barrier between the two.
bool branches_on_liveness(const Transfer& store) {
  return store.format != Format::foreign && (!store.coalesced || store.buffered > 0);
}

class KernelText {
 public:
  KernelText(const Schedule& schedule, const Launch& launch)
      : schedule_(schedule),
        launch_(launch),
        kernel_({schedule.includes, "", schedule.extra_headers}),
        ports_(schedule.precision, addresses_, kernel_) {}

  RenderedLaunch render(const Source& source) {
    const bool adapts = launch_.any_pass(has_adaptors);
    if (adapts) kernel_.includes.emplace_back("texfft/fft/device/ports.cuh");
    std::vector<std::string> parts;
    if (launch_.trails()) parts.push_back(pace_type());
    for (const Leg& leg : launch_.legs) {
      ports_.array_start = exchange_bytes(leg);
      parts.push_back(type("Leg", join_texts(leg.passes, [&](const TiledPass& pass) { return pass_type(leg, pass); })));
    }
    if (launch_.line_sum_bytes > 0) parts = {type("Serial", parts[0], launch_.sums_start, launch_.line_sum_bytes)};
    kernel_.instantiation =
        type(launch_.trails() ? "trailing" : "direct", adapts ? ports_.arguments_type() : schedule_.arguments_type,
             twiddles_type(source, schedule_.precision, schedule_.table_stages), launch_.method.threads,
             launch_.method.residents, join(parts));
    kernel_.contracts = !has_generic_form(schedule_);
    tables_.phases = ports_.phases;
    return {source.added_to(kernel_), addresses_.values, addresses_.divisors, tables_};
  }

 private:
  std::string pass_type(const Leg& leg, const TiledPass& pass) {
    const bool in_ring = launch_.pace.ring_groups > 0;
    std::vector<std::string> policies;
    if (!pass.load) {
      policies.push_back(type("Receive", leg.handover_pitch(pass)));
    } else if (pass.load->slot == Slot::on_chip) {
      policies.push_back(transfer_type(pass, *pass.load, true));
      if (&pass != &leg.passes.back()) policies.emplace_back("Barrier");
    } else {
      const std::string load = transfer_type(pass, *pass.load, true);
      policies.push_back(pass.load->buffered > 0 ? buffered_type(pass, *pass.load, true)
                         : pass.load->coalesced  ? type("CoalescedLoad", load, pass.load->dense)
                                                 : load);
      if (&leg == &launch_.legs.front() && launch_.ahead_tiles > 0) {
        policies.push_back(launch_.line_sum_bytes > 0 ? type("PrefetchNextTurn", load)
                                                      : type("Prefetch", load, launch_.ahead_tiles));
      }
      if (launch_.method.discard && &leg == &launch_.legs.back()) {
        policies.push_back(type("DiscardTile", where(pass, pass.load->location), axis_type(pass, *pass.load, true)));
      }
      if (in_ring && &leg == &launch_.legs.back()) policies.push_back(type("FreeRoom", pace_type()));
    }
    for (const Policy& policy : pass.body) {
      policies.push_back(
          std::visit([&](const auto& action) { return policy_type(pass, policy, action); }, policy.action));
    }
    if (!pass.store) {
      policies.push_back(send_type(leg, pass, *(&pass + 1)));
    } else if (pass.store->slot == Slot::on_chip) {
      policies.insert(policies.end(), {transfer_type(pass, *pass.store, false), "Barrier"});
    } else {
      if (in_ring && &leg == &launch_.legs.front()) policies.push_back(type("AwaitRoom", pace_type()));
      if (launch_.fits_l2 && !launch_.trails() && branches_on_liveness(*pass.store))
        policies.emplace_back("FinishLastRun");
      policies.push_back(store_type(pass, *pass.store));
    }
    return type("Pass", tile_type(pass.tile), line_order_type(pass),
                concat(pass.unit_places, launch_.wide_lines ? "UL" : "U"), join(policies));
  }

  std::string store_type(const TiledPass& pass, const Transfer& store) {
    if (store.buffered > 0) return buffered_type(pass, store, false);
    const std::string plain = transfer_type(pass, store, false);
    const char* manner = stores_once(store) ? "false, true" : store.dense ? "true" : "false";
    return store.coalesced ? type("CoalescedStore", plain, manner) : plain;
  }

  std::string buffered_type(const TiledPass& pass, const Transfer& transfer, bool loads) {
    const std::string row = type(transfer.scatters() ? "SkewedRow" : "BufferedRow", transfer.buffered);
    const std::string own =
        policy_over(ports_.adapted(row, numbering_of(launch_, pass), transfer, loads), pass, transfer, loads);
    Transfer plain = transfer;
    plain.format = transfer.format == Format::hartley || transfer.scatters() ? Format::reals : Format::points;
    plain.adaptors.clear();
    const std::string both = concat(own, ", ", transfer_type(pass, plain, loads));
    return loads ? type("BufferedLoad", both, transfer.buffered, transfer.dense)
                 : type("BufferedStore", both, row, transfer.dense, plain.format == Format::reals);
  }

  [[nodiscard]] std::string pace_type() const {
    const Pace& pace = launch_.pace;
    return type("Pace", launch_.legs.size(), pace.group_units, pace.group_tiles, pace.ring_groups);
  }

  [[nodiscard]] std::string tile_type(const TileShape& tile) const {
    return type("Tile", real_type(schedule_.precision), launch_.method.threads, tile.lines, tile.line_threads,
                name_in(kOrders, tile.in), name_in(kOrders, tile.out), tile.real, tile.rader_run,
                join(std::span(tile.radices).first(tile.runs)));
  }

  std::string where(const TiledPass& pass, const Location& location) {
    return addresses_.where(numbering_of(launch_, pass), location);
  }

  std::string axis_type(const TiledPass& pass, const Transfer& transfer, bool loads) {
    if (transfer.format == Format::foreign) return ports_.tiling(transfer.foreign);
    return ports_.axis(numbering_of(launch_, pass), transfer, loads);
  }

  std::string transfer_type(const TiledPass& pass, const Transfer& transfer, bool loads) {
    return policy_over(axis_type(pass, transfer, loads), pass, transfer, loads);
  }

  /// The load or store of the transfer's format, through `axis`.
  std::string policy_over(const std::string& axis, const TiledPass& pass, const Transfer& transfer, bool loads) {
    const std::string place = where(pass, transfer.location);
    const std::string cache = name_in(kCaches, transfer.cache);
    if (transfer.format == Format::foreign) return type(transfer.foreign.name, place, axis, cache);
    const std::string name = loads ? name_in(kLoads, transfer.format) : name_in(kStores, transfer.format);
    if (transfer.format == Format::half_spectrum) {
      const int roots = transfer.chirp_most > 0 ? kBinaryRoots : tables_.half_turn(transfer.length);
      return type(name, place, axis, cache, length_type(transfer), roots, transfer.outermost);
    }
    if (transfer.format != Format::hermitian && transfer.format != Format::hartley)
      return type(name, place, axis, cache);
    return loads ? type(name, place, axis, cache, length_type(transfer))
                 : type(name, place, axis, cache, transfer.length, transfer.period);
  }

  std::string policy_type(const TiledPass& pass, const Policy& policy, const Butterflies& butterflies) {
    const bool last = std::none_of(&policy + 1, pass.body.data() + pass.body.size(), [](const Policy& later) {
      return std::holds_alternative<Butterflies>(later.action);
    });
    const bool back = last && pass.turns_back();
    const int roots = tables_.roots_of(back ? pass.tile.back() : pass.tile, butterflies);
    const auto twiddling = [&](const auto&... rader) {
      return type("Twiddling", butterflies.outer_points, roots, launch_.method.fetch_each, butterflies.axis_starts,
                  rader...);
    };
    return concat(back ? "TurnBack, " : "",
                  type(schedule_.transform_policy, where(pass, policy.location),
                       pass.tile.rader_run > 0 ? twiddling(rader_type(pass)) : twiddling(), last));
  }

  std::string rader_type(const TiledPass& pass) {
    if (tables_.rader.empty()) kernel_.includes.emplace_back("texfft/fft/device/rader.cuh");
    const auto [generator, roots, back_roots, spectrum] = tables_.of_rader(pass);
    return type("Rader", tile_type(pass.tile), tile_type(pass.inner), generator, roots, back_roots, spectrum);
  }

  std::string policy_type(const TiledPass& pass, const Policy& policy, const Product& product) {
    const std::string extent = product.chirp_most > 0 ? type("ChirpLength", product.chirp_most) : "Endless";
    return type("Multiply", where(pass, policy.location), type("Axis", slot_text(product.slot), "Fixed<1>", extent));
  }

  std::string policy_type(const TiledPass& pass, const Policy& policy, const Foreign& foreign) {
    return type(foreign.name, where(pass, policy.location), type(foreign.parameter, join(foreign.arguments)));
  }

  std::string policy_type(const TiledPass& pass, const Policy& policy, const OnSpectrum& operation) {
    const std::string place = where(pass, policy.location);
    const std::string functions = join_texts(
        operation.functions, [&](const Adapted& one) { return ports_.function(numbering_of(launch_, pass), one); });
    if (operation.kind == Kind::complex) return type("Operate", place, functions);
    if (operation.kind == Kind::complex_to_real) return type("Operate", place, type("OnPairs", functions));
    return type("OperateOnHalfSpectrum", place, pass.length(), tables_.half_turn(pass.length()), functions);
  }

  static std::string policy_type(const TiledPass& /*pass*/, const Policy& /*policy*/, Pointwise pointwise) {
    return name_in(kPointwise, pointwise);
  }

  std::string send_type(const Leg& leg, const TiledPass& pass, const TiledPass& next) {
    // Beyond the leg's own digits both passes count their lines alike: one more digit stands for all the rest.
    const auto within_leg = [&](const TiledPass& of) {
      Numbering lines = {of.extents, of.line_digits, {static_cast<int>(of.extents.size())}, of.digit};
      lines.inner.resize(leg.own_digits - 1);
      lines.extents.push_back({1});
      return lines;
    };
    const Numbering sent = within_leg(pass);
    const Numbering received = within_leg(next);
    const Location line = {dense_weights(received.extents, received.digits())};
    Location point = {Values(line.offset.size())};
    point.offset[next.digit] = {1};
    return type("Send", leg.cluster_blocks, addresses_.sum(sent, line), addresses_.sum(sent, point),
                line.offset[pass.digit].n, tile_type(next.tile), line_order_type(next), leg.handover_pitch(next));
  }

  const Schedule& schedule_;
  const Launch& launch_;
  AddressText addresses_;
  LaunchTables tables_;
  KernelSource kernel_;
  PortText ports_;
};

}  // namespace

RenderedLaunch render(const Schedule& schedule, const Launch& launch, const Source& source) {
  return KernelText(schedule, launch).render(source);
}

}  // namespace texfft::detail
