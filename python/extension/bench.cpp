// The module texfft._bench. It stands apart from texfft._core because it brings cuFFT with it.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include <texfft/perf/harness/run_info.hpp>
#include <texfft/perf/record/names.hpp>
#include <texfft/perf/record/record.hpp>
#include <texfft/perf/suites/suites.hpp>

#include "errors.hpp"
#include "unlocked.hpp"

namespace texfft::python {
namespace {

namespace nb = nanobind;
using Words = std::vector<std::string>;

template <class Enum>
std::vector<Enum> choices(const nb::dict& request, const char* key) {
  const auto words = nb::cast<Words>(request[key]);
  std::vector<Enum> values(words.size());
  std::ranges::transform(words, values.begin(), perf::parse_word<Enum>);
  return values;
}

perf::Selection selection_of(const nb::dict& request) {
  return {.sizes = perf::parse_shapes(nb::cast<std::string>(request["sizes"])),
          .filters = perf::parse_shapes(nb::cast<std::string>(request["filters"])),
          .ops = choices<perf::Op>(request, "op"),
          .precisions = choices<Precision>(request, "precision"),
          .placements = choices<Placement>(request, "placement"),
          .regimes = choices<perf::Regime>(request, "regime"),
          .twiddles = nb::cast<Words>(request["twiddles"]),
          .fetches = choices<Fetch>(request, "fetch"),
          .batch = nb::cast<std::optional<Index>>(request["batch"]),
          .seed = nb::cast<std::uint64_t>(request["seed"]),
          .quick = nb::cast<bool>(request["quick"])};
}

Device device_of(int gpu) { return gpu < 0 ? Device::cpu() : Device::gpu(gpu); }

std::string sweep(const std::string& suite, const nb::dict& request, int gpu, int samples) {
  if (samples < perf::kLeastSamples) {
    throw InvalidArgument(detail::concat("samples is ", samples, ", but must be at least ", perf::kLeastSamples));
  }
  const perf::Selection selection = selection_of(request);
  Unlocked unlocked;
  // Ctrl-C ends a sweep between two cases.
  const auto check_signals = [&](const std::vector<perf::Row>& /*rows*/) { unlocked.check_signals(); };
  const Device device = device_of(gpu);
  const auto contests = perf::contests_of(perf::parse_word<perf::Suite>(suite), selection, device);
  perf::Record record{suite, perf::describe_run(device, {"texfft.bench", suite}, selection.seed)};
  for (const perf::Row& row :
       perf::run_sweep(contests, {.device = device, .samples = samples, .on_rows = check_signals}))
    record.lists["rows"].push_back(row_json(row));
  record.run["complete"] = true;
  return perf::to_json(record);
}

std::string empty_record(const std::string& suite, const Words& command, int gpu, std::uint64_t seed) {
  return perf::to_json({suite, perf::describe_run(device_of(gpu), command, seed)});
}

}  // namespace
}  // namespace texfft::python

NB_MODULE(_bench, module) {
  nanobind::register_exception_translator(texfft::python::translate_error);
  texfft::python::Unlocked::await_at_exit();
  module.def("sweep", texfft::python::sweep);
  module.def("empty_record", texfft::python::empty_record);
  module.def("gpu_slug", texfft::perf::gpu_slug);
}
