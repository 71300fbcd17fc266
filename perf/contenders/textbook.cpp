#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/arrays/kernels.hpp>
#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/contenders/table_costs.hpp>

namespace texfft::perf {
namespace {

using detail::concat;

class Textbook : public Contender {
 public:
  Textbook(const Case& subject, const std::string& twiddles)
      : source_(detail::find_source(twiddles)),
        precision_(subject.precision),
        stages_(detail::ceil_log2(subject.shape[0])),
        points_(points_of(subject)),
        table_(detail::Table::get(source_, precision_, stages_, detail::current_gpu())) {
    const std::string_view real = detail::real_type(precision_);
    reverse_ = load_kernel("textbook.cuh", concat("reverse_bits<", real, ", ", stages_, ">"), detail::current_gpu());
    butterflies_ = table_->load_reader(source_.added_to(kernel_source(
        "textbook.cuh", concat("butterflies<", real, ", ", detail::twiddles_type(source_, precision_, stages_), ">"))));
  }

  void run(const Buffers& buffers) const override {
    reverse_->launch(grid_for(points_), buffers.stream, buffers.input, buffers.output, points_);
    detail::Grid grid = grid_for(points_ / 2);
    grid.shared_bytes = table_->shared_bytes();
    for (int stage = 0; stage < stages_; ++stage) {
      butterflies_->launch(grid, buffers.stream, buffers.output, points_ / 2, stage, table_->handle());
    }
  }

  [[nodiscard]] Costs costs() const override {
    Costs costs{.table = table_costs(source_, precision_, stages_), .schedule = concat(stages_ + 1, " launches")};
    count_kernel(costs, *reverse_);
    count_kernel(costs, *butterflies_);
    return costs;
  }

 private:
  detail::Source source_;
  Precision precision_;
  int stages_;
  Index points_;
  std::shared_ptr<const detail::Table> table_;
  SharedKernel reverse_;
  SharedKernel butterflies_;
};

}  // namespace

Entry textbook_entry(const Case& subject, const std::string& twiddles) {
  return {subject, {.contender = "textbook", .twiddles = twiddles}, [=] {
            const Index length = subject.shape[0];
            if (subject.op != Op::c2c || subject.placement != Placement::out_of_place || subject.shape.size() != 1 ||
                !detail::is_power_of_two(length) || length < 2 || length > detail::power_of_two(kTwiddleStages)) {
              throw Unsupported("the textbook transform is complex and out of place, of a power of two from 2 to 2^30");
            }
            return std::make_unique<Textbook>(subject, twiddles);
          }};
}

}  // namespace texfft::perf
