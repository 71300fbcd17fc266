#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/contenders/table_costs.hpp>

namespace texfft::perf {
namespace {

using detail::concat;

std::unique_ptr<Contender> plan_textbook(const Case& subject, const std::string& twiddles) {
  const Index length = subject.shape[0];
  if (subject.op != Op::c2c || subject.placement != Placement::out_of_place || subject.shape.size() != 1 ||
      !detail::is_power_of_two(length) || length < 2 || length > detail::power_of_two(kTwiddleStages)) {
    throw Unsupported("the textbook transform is complex and out of place, of a power of two from 2 to 2^30");
  }
  const detail::Source source = detail::find_source(twiddles);
  const Precision precision = subject.precision;
  const int stages = detail::ceil_log2(length);
  const int gpu = detail::current_gpu();
  const auto table = detail::Table::get(source, precision, stages, gpu);
  const std::string_view real = detail::real_type(precision);
  const SharedKernel reverse = load_kernel("textbook.cuh", concat("reverse_bits<", real, ", ", stages, ">"), gpu);
  const SharedKernel butterflies = table->load_reader(source.added_to(kernel_source(
      "textbook.cuh", concat("butterflies<", real, ", ", detail::twiddles_type(source, precision, stages), ">"))));

  const auto run = [=, points = points_of(subject)](const Buffers& buffers) {
    reverse->launch(grid_for(points), buffers.stream, buffers.input, buffers.output, points);
    detail::Grid grid = grid_for(points / 2);
    grid.shared_bytes = table->shared_bytes();
    for (int stage = 0; stage < stages; ++stage)
      butterflies->launch(grid, buffers.stream, buffers.output, points / 2, stage, table->handle());
  };
  return std::make_unique<Contender>(run, [=] {
    Costs costs{.table = table_costs(source, precision, stages), .schedule = concat(stages + 1, " launches")};
    count_kernel(costs, *reverse);
    count_kernel(costs, *butterflies);
    return costs;
  });
}

}  // namespace

Entry textbook_entry(const Case& subject, const std::string& twiddles) {
  return {subject, {.contender = "textbook", .twiddles = twiddles}, [=] { return plan_textbook(subject, twiddles); }};
}

}  // namespace texfft::perf
