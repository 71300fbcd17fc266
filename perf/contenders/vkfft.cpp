#include <dlfcn.h>

#include <texfft/perf/contenders/entries.hpp>
#include <texfft/perf/counters/timing.hpp>

namespace texfft::perf {
namespace {

using detail::concat;
using Longs = std::vector<long>;

/// pyvkfft's value for an option that it leaves to VkFFT.
constexpr int kDefault = -1;

/// The C interface of pyvkfft 2025.1, in its src/vkfft_cuda.cu. The library is never unloaded.
class Pyvkfft {
 public:
  explicit Pyvkfft(const std::string& path) : library_(dlopen(path.c_str(), RTLD_NOW)) {
    if (library_ == nullptr || dlsym(library_, "vkfft_max_fft_dimensions") == nullptr) {
      throw InvalidArgument(concat("cannot load pyvkfft's CUDA library: ", dlerror()));
    }
  }

  /// The arguments must have exactly the types of the function's parameters.
  template <class Result, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library_, name))(arguments...);
  }

 private:
  void* library_;
};

/// What pyvkfft's `VkFFTApp` plans with `norm=0`. VkFFT owns its temporary buffer, and is bound to one stream.
class Vkfft {
 public:
  Vkfft(const Pyvkfft& library, const Case& subject, int use_lut) : library_(library), op_(subject.op) {
    if (subject.interleaved && op_ != Op::c2c) throw Unsupported("VkFFT's real transforms take the fastest axis");
    Longs sizes(subject.shape.rbegin(), subject.shape.rend());
    if (subject.interleaved) sizes.insert(sizes.begin(), subject.batch);
    const std::size_t rank = sizes.size();
    const auto most_axes = library_.call<std::uint32_t>("vkfft_max_fft_dimensions");
    if (rank > most_axes) throw Unsupported(concat("VkFFT takes at most ", most_axes, " axes"));
    sizes.resize(most_axes, 1);
    Longs skipped(most_axes);
    skipped[0] = subject.interleaved ? 1 : 0;
    const Longs grouped(most_axes, kDefault);

    // Only whether an address is null counts here. Each call brings the true ones.
    void* input = this;
    void* output = subject.placement == Placement::in_place ? nullptr : this;
    const std::size_t scalar_bytes = ElementType{subject.precision, Domain::real}.bytes();
    const auto batch = static_cast<std::size_t>(subject.interleaved ? 1 : subject.batch);
    configuration_ =
        owned("free_config", library_.call<void*>("make_config", sizes.data(), rank, input, output, stream_->get(),
                                                  /*norm*/ 0, scalar_bytes, /*r2c*/ op_ == Op::c2c ? 0 : 1, /*dct*/ 0,
                                                  /*dst*/ 0, kDefault, kDefault, use_lut, kDefault, batch,
                                                  skipped.data(), kDefault, kDefault, kDefault, kDefault, kDefault,
                                                  kDefault, kDefault, grouped.data(), kDefault));
    if (!configuration_) throw DeviceError("VkFFT finds no CUDA context");

    int status = 0;
    std::size_t temporary_bytes = 0;
    Longs bluestein(most_axes);
    Longs uploads(most_axes);
    application_ = owned("free_app", library_.call<void*>("init_app", configuration_.get(), &status, &temporary_bytes,
                                                          bluestein.data(), uploads.data()));
    if (!application_) throw Unsupported(concat("VkFFT makes no plan: VkFFTResult ", status));
    for (std::size_t axis = rank; axis-- > static_cast<std::size_t>(skipped[0]);) {
      schedule_ +=
          concat(sizes[axis], " points: ", uploads[axis], " uploads", bluestein[axis] ? ", Bluestein\n" : "\n");
    }
    schedule_ += concat("temporary buffer: ", temporary_bytes, " bytes\n");
  }

  /// In both directions, the real array is the first argument.
  void run(const Buffers& buffers) const {
    if (buffers.stream != stream_->get()) throw Error("VkFFT was planned for another stream");
    const int status = op_ == Op::c2r ? library_.call<int>("ifft", application_.get(), buffers.output, buffers.input)
                                      : library_.call<int>("fft", application_.get(), buffers.input, buffers.output);
    if (status != 0) throw Unsupported(concat("VkFFT cannot launch its plan: VkFFTResult ", status));
  }

  [[nodiscard]] Costs costs() const { return {.schedule = schedule_}; }

 private:
  std::shared_ptr<void> owned(const char* destroy, void* object) const {
    if (object == nullptr) return nullptr;
    return {object, [library = library_, destroy](void* held) { library.call<void>(destroy, held); }};
  }

  Pyvkfft library_;
  Op op_;
  SharedStream stream_ = timing_stream(detail::current_gpu());
  std::shared_ptr<void> configuration_;
  std::shared_ptr<void> application_;
  std::string schedule_;
};

}  // namespace

std::vector<Entry> vkfft_entries(const Case& subject, const std::string& library) {
  const Pyvkfft loaded(library);
  const auto entry = [&](const char* variant, int use_lut) {
    const auto plan = [=] {
      const auto vkfft = std::make_shared<const Vkfft>(loaded, subject, use_lut);
      return contender_of([vkfft](const Buffers& buffers) { vkfft->run(buffers); }, vkfft->costs());
    };
    return Entry{subject, {"vkfft", variant}, plan};
  };
  if (subject.precision == Precision::f64) return {entry("", kDefault)};
  return {entry("", kDefault), entry("useLUT", 1)};
}

}  // namespace texfft::perf
