#include <texfft/perf/record/row.hpp>

namespace texfft::perf {

std::string describe(const Label& label) {
  std::string text = label.contender;
  for (const std::string& part : {label.twiddles, label.fetch}) {
    if (!part.empty() && part != "auto") text += " " + part;
  }
  return label.variant.empty() ? text : detail::concat(text, " (", label.variant, ")");
}

void judge(Row& row, const Accuracy& accuracy) {
  row.accuracy = accuracy;
  for (const double error : {accuracy.l2, accuracy.whole.value_or(0)}) {
    if (error <= accuracy.limit) continue;  // NaN is not
    row.status = Status::wrong;
    row.reason = detail::concat("the relative L2 error is ", error, ", and the limit ", accuracy.limit);
  }
}

double joules_per_transform(const Row& row) {
  return row.energy->watts * row.energy->call_ms / 1000 / static_cast<double>(row.subject.batch * row.repeats());
}

}  // namespace texfft::perf
