#include <texfft/perf/counters/counters.hpp>

#include <texfft/core/driver.hpp>
#include <texfft/core/error.hpp>

#ifdef TEXFFT_CUPTI

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>

#include <memory>

#include <texfft/core/text.hpp>

namespace texfft::perf {
namespace {

using detail::concat;
using Image = std::vector<std::uint8_t>;

template <class Function>
Function* function_named(const char* name) {
  // The loader's choice, or else that of the build: some toolkits keep CUPTI in a folder of its own.
  static void* const library = [] {
    void* const found = dlopen(concat("libcupti.so.", CUDA_VERSION / 1000).c_str(), RTLD_NOW);
    return found != nullptr ? found : dlopen(TEXFFT_CUPTI, RTLD_NOW);
  }();
  if (library == nullptr) throw Unsupported(concat("libcupti.so.", CUDA_VERSION / 1000, " was not found"));
  void* const function = dlsym(library, name);
  if (function == nullptr) throw Unsupported(concat("this CUPTI lacks ", name));
  return reinterpret_cast<Function*>(function);
}

/// Returns the parameters, which hold the results.
template <class Parameters>
Parameters call(const char* name, Parameters parameters) {
  const CUptiResult status = function_named<CUptiResult(Parameters*)>(name)(&parameters);
  if (status == CUPTI_SUCCESS) return parameters;
  if (status == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
      status == CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES) {
    throw Error("this user is not permitted to read the GPU's counters (NVIDIA's ERR_NVGPUCTRPERM)");
  }
  const char* cause = "an unknown error";
  function_named<decltype(cuptiGetResultString)>("cuptiGetResultString")(status, &cause);
  throw Error(concat(name, " failed with ", cause));
}

// Each of CUPTI's functions takes one structure, which starts with its size.
#define CALL_CUPTI(function, Parameters, ...) \
  call(#function, Parameters{.structSize = Parameters##_STRUCT_SIZE, __VA_ARGS__})

/// It passes over failures, as a deleter must.
struct Release {
  void operator()(auto* object) const {
    Row ignored;
    attempt(ignored, [&] { end(object); });
  }
  static void end(CUpti_Profiler_Host_Object* host) {
    CALL_CUPTI(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host);
  }
  static void end(CUpti_RangeProfiler_Object* profiler) {
    CALL_CUPTI(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler);
  }
};

/// What CUPTI makes of our metrics for one kind of chip.
class Setup {
 public:
  Setup(const char* chip, const std::uint8_t* available) {
    for (const auto& [name, zero] : wanted_metrics()) names_.push_back(name.c_str());
    host_.reset(CALL_CUPTI(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                           .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                           .pCounterAvailabilityImage = available)
                    .pHostObject);
    // Metrics that are added one by one would each get a pass of their own.
    CALL_CUPTI(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
               .pHostObject = host_.get(), .ppMetricNames = names_.data(), .numMetrics = names_.size());
    config_.resize(CALL_CUPTI(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params,
                              .pHostObject = host_.get())
                       .configImageSize);
    CALL_CUPTI(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host_.get(),
               .configImageSize = config_.size(), .pConfigImage = config_.data());
  }

  std::vector<const char*>& names() { return names_; }
  [[nodiscard]] const Image& config() const { return config_; }

  int passes() {
    return static_cast<int>(CALL_CUPTI(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params,
                                       .configImageSize = config_.size(), .pConfigImage = config_.data())
                                .numOfPasses);
  }

  Metrics evaluate(const Image& counts, std::size_t range) {
    std::vector<double> values(names_.size());
    CALL_CUPTI(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
               .pHostObject = host_.get(), .pCounterDataImage = counts.data(), .counterDataImageSize = counts.size(),
               .rangeIndex = range, .ppMetricNames = names_.data(), .numMetrics = names_.size(),
               .pMetricValues = values.data());
    Metrics metrics;
    for (std::size_t i = 0; i < values.size(); ++i) metrics[names_[i]] = values[i];
    return metrics;
  }

 private:
  std::vector<const char*> names_;
  std::unique_ptr<CUpti_Profiler_Host_Object, Release> host_;
  Image config_;
};

/// Holds the counters of the current GPU, for one set of trials. Each trial is a range.
class Session {
 public:
  Session(Setup& setup, std::size_t ranges) {
    profiler_.reset(
        CALL_CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = detail::context_of(nullptr))
            .pRangeProfilerObject);
    counts_.resize(CALL_CUPTI(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
                              .pRangeProfilerObject = profiler_.get(), .pMetricNames = setup.names().data(),
                              .numMetrics = setup.names().size(), .maxNumOfRanges = ranges,
                              .maxNumRangeTreeNodes = static_cast<std::uint32_t>(ranges))
                       .counterDataSize);
    CALL_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
               .pRangeProfilerObject = profiler_.get(), .counterDataSize = counts_.size(),
               .pCounterData = counts_.data());
    CALL_CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
               .pRangeProfilerObject = profiler_.get(), .configSize = setup.config().size(),
               .pConfig = setup.config().data(), .counterDataImageSize = counts_.size(),
               .pCounterDataImage = counts_.data(), .range = CUPTI_UserRange, .replayMode = CUPTI_UserReplay,
               .maxRangesPerPass = ranges, .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
  }

  /// Says whether it was the last.
  bool run_pass(const std::vector<Trial>& trials, Stream stream) {
    CALL_CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler_.get());
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const std::string name = concat("trial", i);
      trials[i].untimed();
      detail::check(cudaStreamSynchronize(stream), "preparing to count");
      CALL_CUPTI(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange_Params,
                 .pRangeProfilerObject = profiler_.get(), .pRangeName = name.c_str());
      trials[i].timed();
      detail::check(cudaStreamSynchronize(stream), "counting");
      CALL_CUPTI(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params,
                 .pRangeProfilerObject = profiler_.get());
    }
    return CALL_CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler_.get())
               .isAllPassSubmitted != 0;
  }

  const Image& decode(std::size_t ranges) {
    CALL_CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
               .pRangeProfilerObject = profiler_.get());
    const std::size_t kept =
        CALL_CUPTI(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
                   .pCounterDataImage = counts_.data(), .counterDataImageSize = counts_.size())
            .numTotalRanges;
    if (kept != ranges) throw Error(concat("CUPTI counted ", kept, " of ", ranges, " calls"));
    return counts_;
  }

 private:
  Image counts_;
  std::unique_ptr<CUpti_RangeProfiler_Object, Release> profiler_;
};

Image available_counters() {
  Image image(CALL_CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params)
                  .counterAvailabilityImageSize);
  CALL_CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
             .counterAvailabilityImageSize = image.size(), .pCounterAvailabilityImage = image.data());
  return image;
}

}  // namespace

Profiler cupti_profiler(int gpu) {
  CALL_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
  const char* chip =
      CALL_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = static_cast<std::size_t>(gpu))
          .pChipName;
  const auto available = std::make_shared<Image>(available_counters());
  return [available, setup = std::make_shared<Setup>(chip, available->data())](const std::vector<Trial>& trials,
                                                                               Stream stream) {
    Session session(*setup, trials.size());
    for (int left = 2 * setup->passes(); !session.run_pass(trials, stream);) {
      if (--left == 0) throw Error("CUPTI asks for pass after pass");
    }
    const Image& counts = session.decode(trials.size());
    std::vector<Metrics> metrics(trials.size());
    for (std::size_t i = 0; i < trials.size(); ++i) metrics[i] = setup->evaluate(counts, i);
    return metrics;
  };
}

int cupti_passes(const std::string& chip) { return Setup(chip.c_str(), nullptr).passes(); }

}  // namespace texfft::perf

#else

namespace texfft::perf {

constexpr const char* kAbsent = "texfft was built with a CUDA toolkit that lacks CUPTI";

Profiler cupti_profiler(int /*gpu*/) { throw Unsupported(kAbsent); }
int cupti_passes(const std::string& /*chip*/) { throw Unsupported(kAbsent); }

}  // namespace texfft::perf

#endif
