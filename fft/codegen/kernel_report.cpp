#include <texfft/fft/codegen/kernel_report.hpp>

#include <texfft/core/text.hpp>
#include <texfft/fft/codegen/render.hpp>
#include <texfft/lut/table.hpp>

namespace texfft::detail {

std::string report_kernels(const Schedule& schedule, const Source& source, int architecture, std::string_view label) {
  compile(table_builder(source, schedule.precision), architecture);  // no launch instantiates the source's `fill`
  std::string text;
  int number = 0;
  for (const Launch& launch : schedule.launches) {
    const RegisterUse use = register_use(render(schedule, launch, source).kernel, architecture);
    text += concat(label, " ", ++number, " on sm_", architecture, ": ", use.registers, " registers, ",
                   use.spilled_bytes, " bytes spilled, ", use.stack_bytes, " bytes of stack\n");
  }
  return text;
}

}  // namespace texfft::detail
