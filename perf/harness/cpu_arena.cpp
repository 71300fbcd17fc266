#include <texfft/perf/harness/arenas.hpp>

#include <algorithm>

#include <texfft/perf/arrays/data.hpp>
#include <texfft/perf/counters/timing.hpp>

namespace texfft::perf {
namespace {

/// A sample repeats a small case up to this many points, so that it lasts long enough for the clock.
constexpr Index kSamplePoints = Index{1} << 16;

}  // namespace

void measure_on_cpu(Runner& runner, const ExactSample& exact, int samples) {
  Row& row = runner.row;
  const Case& subject = row.subject;
  const bool in_place = subject.placement == Placement::in_place;
  HostArray input = host_array(input_of(subject), input_noise(subject));
  HostArray output(output_of(subject).bytes(), std::byte{0xff});  // NaN
  HostArray workspace(row.costs.workspace_bytes);
  const Buffers buffers{(in_place ? output : input).data(), output.data(), {workspace.data(), workspace.size()}};

  const int calls = in_place ? 1 : static_cast<int>(std::max<Index>(1, kSamplePoints / points_of(subject)));
  const Trial trial{.untimed =
                        [&] {
                          if (in_place) std::ranges::copy(input, output.begin());
                        },
                    .timed =
                        [&] {
                          for (int call = 0; call < calls; ++call) runner.contender->run(buffers);
                        }};
  time_on_host(trial, 1);
  judge(row, accuracy_against(exact, pick(output, subject.precision, exact.positions), error_limit(row)));
  if (!row.ok()) return;
  row.timing = {Method::host_clock, calls, time_on_host(trial, samples)};
  for (double& ms : row.timing.samples) ms /= calls;
}

}  // namespace texfft::perf
