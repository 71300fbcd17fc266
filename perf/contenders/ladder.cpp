#include <texfft/core/error.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/contenders/table_costs.hpp>

namespace texfft::perf {
namespace {

using detail::concat;

int stages_of(const Case& subject) {
  const Index length = subject.shape[0];
  if (subject.op != Op::c2c || subject.placement != Placement::out_of_place || subject.shape.size() != 1 ||
      !detail::is_power_of_two(length) || length < 2 || length > detail::power_of_two(kTwiddleStages)) {
    throw Unsupported("a plain radix-2 transform is complex and out of place, of a power of two from 2 to 2^30");
  }
  return detail::ceil_log2(length);
}

/// What the lower rungs share: a source, and its table on the current GPU.
struct Rung {
  detail::Source source;
  Precision precision;
  int stages;
  int gpu = detail::current_gpu();
  std::shared_ptr<const detail::Table> table = detail::Table::get(source, precision, stages, gpu);

  /// A kernel of ladder.cuh, whose template arguments are the precision, the twiddles and `more`.
  [[nodiscard]] SharedKernel reader(std::string_view name, std::string_view more = "") const {
    const std::string twiddles = detail::twiddles_type(source, precision, stages);
    return table->load_reader(source.added_to(
        kernel_source("ladder.cuh", concat(name, "<", detail::real_type(precision), ", ", twiddles, more, ">"))));
  }

  [[nodiscard]] std::unique_ptr<Contender> contender(Run run, const SharedKernel& kernel,
                                                     const std::string& schedule) const {
    return std::make_unique<Contender>(std::move(run), [=, *this] {
      Costs costs{.table = table_costs(source, precision, stages), .schedule = schedule};
      count_kernel(costs, *kernel);
      return costs;
    });
  }
};

std::unique_ptr<Contender> plan_textbook(const Rung& rung, Index points) {
  const SharedKernel reverse = load_kernel(
      "ladder.cuh", concat("reverse_bits<", detail::real_type(rung.precision), ", ", rung.stages, ">"), rung.gpu);
  const SharedKernel butterflies = rung.reader("butterflies");
  const auto run = [=](const Buffers& buffers) {
    reverse->launch(grid_for(points), buffers.stream, buffers.input, buffers.output, points);
    detail::Grid grid = grid_for(points / 2);
    grid.shared_bytes = rung.table->shared_bytes();
    for (int stage = 0; stage < rung.stages; ++stage)
      butterflies->launch(grid, buffers.stream, buffers.output, points / 2, stage, rung.table->handle());
  };
  return rung.contender(run, butterflies, concat(rung.stages + 1, " launches"));
}

std::unique_ptr<Contender> plan_shared_memory(const Rung& rung, Index points) {
  const Index tile = std::max<Index>(detail::power_of_two(rung.stages), 1024);
  const auto point_bytes = static_cast<Index>(ElementType{rung.precision, Domain::complex}.bytes());
  const detail::Grid grid = {.blocks = detail::ceil_div(points, tile),
                             .threads = static_cast<int>(std::min<Index>(tile / 4, 1024)),
                             .shared_bytes = rung.table->shared_bytes() + tile * point_bytes};
  if (const Index room = detail::limits_of(rung.gpu).shared_bytes_per_block; grid.shared_bytes > room) {
    throw Unsupported(concat("it would take ", grid.shared_bytes, " bytes of shared memory, and a block has ", room));
  }
  const SharedKernel kernel = rung.reader("stages_in_shared_memory", concat(", ", grid.threads, ", ", tile));
  const auto run = [=](const Buffers& buffers) {
    kernel->launch(grid, buffers.stream, buffers.input, buffers.output, points, rung.table->handle());
  };
  return rung.contender(run, kernel, concat(tile, " points in a block of ", grid.threads, " threads"));
}

}  // namespace

std::vector<Entry> ladder_entries(const Case& subject, const std::string& twiddles) {
  const auto entry = [&](const char* name, auto plan) {
    return Entry{subject, {.contender = name, .twiddles = twiddles}, [=] {
                   return plan({detail::find_source(twiddles), subject.precision, stages_of(subject)},
                               points_of(subject));
                 }};
  };
  return {entry("textbook", plan_textbook), entry("shared-memory", plan_shared_memory)};
}

}  // namespace texfft::perf
