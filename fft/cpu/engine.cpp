#include <texfft/fft/runtime/engine.hpp>

#include <algorithm>

#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/host_port.hpp>
#include <texfft/fft/cpu/loops.hpp>
#include <texfft/fft/cpu/memory.hpp>
#include <texfft/fft/cpu/runner.hpp>
#include <texfft/fft/cpu/threads.hpp>

namespace texfft::detail {
namespace cpu {
namespace {

template <class Real>
std::unique_ptr<Runner<Real>> make_runner(const Step& step, const Scheme& scheme, int wanted_threads) {
  const int threads =
      reserve_threads(wanted_threads, std::min(count_of(scheme.loops), kMaxLength) * scheme.transformed);
  return scheme.in_lanes ? make_short_runner<Real>(step, scheme, threads)
                         : make_long_runner<Real>(step, scheme, threads);
}

void* address_of(Place place, const Call& call) {
  // A step only reads the input.
  return place == Place::input ? const_cast<void*>(call.input) : place == Place::output ? call.output : call.workspace;
}

/// The first line of one of a step's arrays.
template <class Real>
Line<Real> line_of(const Step& step, const Scheme& scheme, const View& view, bool real, void* address) {
  Real* data = static_cast<Real*>(address) + view.origin * (real || view.port.trigonometry() != nullptr ? 1 : 2);
  const Index extent = view.shape[step.axis];
  const Index stride = view.strides[step.axis];
  if ((real && scheme.paired) || view.port.trigonometry() != nullptr)
    return {data, 2 * stride, stride, ceil_div(extent, 2), extent / 2};
  if (!real) return {data, 2 * stride, 1, extent, extent};
  return {data, stride, 0, extent, 0};
}

std::string text_of(const Step& step, const Scheme& scheme) {
  const char* kind = step.kind == Kind::complex           ? " complex"
                     : step.kind == Kind::real_to_complex ? " real to complex"
                                                          : " complex to real";
  return concat("axis ", step.axis - 1, ": ", step.length, kind, scheme.bluestein() ? ", by Bluestein's chirp" : "");
}

/// Whether a runner can work on the array itself, as it does for the reals of a cosine or sine transform.
template <class Real>
bool is_direct(const Port& port) {
  return port.trigonometry() != nullptr
             ? port.stored == ElementType{sizeof(Real) == sizeof(float) ? Precision::f32 : Precision::f64, Domain::real}
             : port.is_plain();
}

/// A step between arrays of the type that it computes with: its own, or the buffers of its ports.
template <class Real>
struct Stage {
  Stage(const Step& given, int threads) : step(given), from(given.from.place), to(given.to.place) {
    if (!is_direct<Real>(given.from.port)) step.from = load.emplace(given, true, threads).buffer();
    if (!is_direct<Real>(given.to.port)) step.to = store.emplace(given, false, threads).buffer();
    scheme = scheme_of(step, kLanes<Real>);
    runner = make_runner<Real>(step, scheme, threads);
  }

  Step step;
  Scheme scheme;
  Place from;
  Place to;
  std::optional<HostPort<Real>> load;
  std::optional<HostPort<Real>> store;
  std::unique_ptr<Runner<Real>> runner;
};

/// The workspace holds the staging array, a buffer for loads, one for stores, and the runners' scratch.
template <class Real>
class CpuEngine final : public Engine {
 public:
  CpuEngine(const Steps& steps, int threads)
      : round_trip_(steps.round_trip), staging_bytes_(steps.staging_elements * sizeof(Complex<Real>)) {
    for (const Step& step : steps.steps) {
      const Stage<Real>& stage = stages_.emplace_back(step, threads);
      if (stage.load) load_bytes_ = std::max(load_bytes_, round_up(stage.load->buffer_bytes(), kScratchAlignment));
      if (stage.store) store_bytes_ = std::max(store_bytes_, stage.store->buffer_bytes());
    }
  }

  void run(const Call& call) const override {
    const Real conjugation = call.direction == Direction::inverse ? -1 : 1;
    std::byte* buffers = static_cast<std::byte*>(call.workspace) + staging_bytes_;
    auto* loaded = reinterpret_cast<Real*>(buffers);
    auto* stored = reinterpret_cast<Real*>(buffers + load_bytes_);
    for (const auto& [step, scheme, source, target, load, store, runner] : stages_) {
      if (load) load->fill(loaded, address_of(source, call), call);
      Line<Real> from = line_of<Real>(step, scheme, step.from, step.kind == Kind::real_to_complex,
                                      load ? loaded : address_of(source, call));
      Line<Real> to = line_of<Real>(step, scheme, step.to, step.kind == Kind::complex_to_real,
                                    store ? stored : address_of(target, call));
      const bool doubled = step.kind == Kind::real_to_complex && scheme.paired;
      to.re_factor = to.im_factor = static_cast<Real>((step.last ? call.scale : 1) * (doubled ? 0.5 : 1));
      if (step.first) from.im_factor = conjugation;
      if (step.last && step.kind == Kind::complex) to.im_factor *= round_trip_ ? -conjugation : conjugation;
      runner->run(from, to, aligned_after<Pack<Real>>(call.workspace, arrays_bytes()));
      if (store) store->drain(stored, address_of(target, call), call);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    Index packs = 0;
    for (const Stage<Real>& stage : stages_) packs = std::max(packs, stage.runner->scratch_packs());
    return arrays_bytes() + kScratchAlignment + packs * sizeof(Pack<Real>);
  }

  [[nodiscard]] std::string describe() const override {
    std::string text = "twiddles: read from a table in host memory\n";
    for (const Stage<Real>& stage : stages_)
      text += concat(text_of(stage.step, stage.scheme), "; ", stage.runner->describe(), "\n");
    return text;
  }

 private:
  [[nodiscard]] std::size_t arrays_bytes() const { return staging_bytes_ + load_bytes_ + store_bytes_; }

  bool round_trip_;
  std::size_t staging_bytes_;
  Index load_bytes_ = 0;
  Index store_bytes_ = 0;
  std::vector<Stage<Real>> stages_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Engine> make_cpu_engine(const Steps& steps, const Options& options) {
  if (steps.precision == Precision::f32) return std::make_unique<cpu::CpuEngine<float>>(steps, options.threads);
  return std::make_unique<cpu::CpuEngine<double>>(steps, options.threads);
}

}  // namespace texfft::detail
