#include <texfft/fft/engine.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/loops.hpp>
#include <texfft/fft/cpu/memory.hpp>
#include <texfft/fft/cpu/passes.hpp>
#include <texfft/fft/cpu/runner.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/lut/catalogue.hpp>

namespace texfft::detail {
namespace cpu {
namespace {

/// Beyond this a tile of whole rows leaves the second-level cache, and passes are faster.
constexpr Index kMaxRowLength = 2048;
/// Passes over one column use a sliver of each cache line, so columns stay in tiles for much longer.
constexpr Index kMaxColumnLength = 65536;

template <class Real>
std::unique_ptr<Runner<Real>> make_runner(const Step& step, int wanted_threads) {
  const Index length = step.algorithm.transformed;
  const Index lines = count_of(loops_of(step));
  const int threads = reserve_threads(wanted_threads, std::min(lines, kMaxLength) * length);
  const bool fits = length <= (runs_across(step) ? kMaxColumnLength : kMaxRowLength);
  const bool in_lanes = length < kMinPassesLength || (fits && 2 * lines > kLanes<Real>);
  return in_lanes ? make_short_runner<Real>(step, threads) : make_long_runner<Real>(step, threads);
}

/// The first line of one of a step's arrays.
template <class Real>
Line<Real> line_of(const Step& step, const View& view, bool real, const Call& call) {
  // A step only reads the input.
  void* address = view.place == Place::input    ? const_cast<void*>(call.input)
                  : view.place == Place::output ? call.output
                                                : call.workspace;
  auto* data = static_cast<Real*>(address);
  const Index extent = view.shape[step.axis];
  const Index stride = view.strides[step.axis];
  if (!real) return {data, 2 * stride, 1, extent, extent};
  if (step.algorithm.paired) return {data, 2 * stride, stride, ceil_div(extent, 2), extent / 2};
  return {data, stride, 0, extent, 0};
}

std::string text_of(const Step& step) {
  const char* kind = step.kind == Kind::complex           ? " complex"
                     : step.kind == Kind::real_to_complex ? " real to complex"
                                                          : " complex to real";
  return concat("axis ", step.axis - 1, ": ", step.length, kind,
                step.algorithm.bluestein ? ", by Bluestein's chirp" : "");
}

template <class Real>
class CpuEngine final : public Engine {
 public:
  CpuEngine(const Steps& steps, int threads)
      : steps_(steps.steps), staging_bytes_(steps.staging_elements * sizeof(Complex<Real>)) {
    for (const Step& step : steps_) runners_.push_back(make_runner<Real>(step, threads));
  }

  void run(const Call& call) const override {
    const Real conjugation = call.direction == Direction::inverse ? -1 : 1;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      const bool last = i + 1 == steps_.size();
      Line<Real> from = line_of<Real>(step, step.from, step.kind == Kind::real_to_complex, call);
      Line<Real> to = line_of<Real>(step, step.to, step.kind == Kind::complex_to_real, call);
      const bool doubled = step.kind == Kind::real_to_complex && step.algorithm.paired;
      to.re_factor = to.im_factor = static_cast<Real>((last ? call.scale : 1) * (doubled ? 0.5 : 1));
      if (i == 0) from.im_factor = conjugation;
      if (last && step.kind == Kind::complex) to.im_factor *= conjugation;
      runners_[i]->run(from, to, aligned_after<Pack<Real>>(call.workspace, staging_bytes_));
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    Index packs = 0;
    for (const auto& runner : runners_) packs = std::max(packs, runner->scratch_packs());
    return staging_bytes_ + kScratchAlignment + packs * sizeof(Pack<Real>);
  }

  [[nodiscard]] std::string describe() const override {
    std::string text = "twiddles: read from a table in host memory\n";
    for (std::size_t i = 0; i < steps_.size(); ++i)
      text += concat(text_of(steps_[i]), "; ", runners_[i]->describe(), "\n");
    return text;
  }

 private:
  std::vector<Step> steps_;
  std::size_t staging_bytes_;
  std::vector<std::unique_ptr<Runner<Real>>> runners_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Engine> make_cpu_engine(const Steps& steps, const Options& options) {
  if (!find_source(options.twiddles).exact) {
    throw Unsupported(concat("twiddle source '", options.twiddles,
                             "' needs a GPU: the CPU engine reads a table of exactly rounded values, and this source "
                             "has values of its own"));
  }
  if (steps.precision == Precision::f32) return std::make_unique<cpu::CpuEngine<float>>(steps, options.threads);
  return std::make_unique<cpu::CpuEngine<double>>(steps, options.threads);
}

}  // namespace texfft::detail
