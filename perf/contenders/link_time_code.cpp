#include <texfft/perf/contenders/cufft_plan.hpp>

#include <nvrtc.h>

#include <array>
#include <vector>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/arrays/kernels.hpp>

namespace texfft::perf {
namespace {

/// Empty if NVRTC has no such output.
std::string output_of(nvrtcProgram program, decltype(nvrtcGetLTOIRSize) size_of, decltype(nvrtcGetLTOIR) get) {
  std::size_t size = 0;
  if (size_of(program, &size) != NVRTC_SUCCESS) return "";
  std::string bytes(size, '\0');
  return get(program, bytes.data()) == NVRTC_SUCCESS ? bytes : "";
}

}  // namespace

std::string link_time_code(const std::string& text, int architecture) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto headers : {detail::library_headers(), detail::perf_headers()}) {
    for (const detail::Header& header : headers) {
      names.push_back(header.name.c_str());
      texts.push_back(header.text.c_str());
    }
  }
  const std::string target = detail::concat("--gpu-architecture=compute_", architecture);
  const std::array flags = {"--std=c++20", "--device-as-default-execution-space", "--relocatable-device-code=true",
                            "-dlto", target.c_str()};
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, text.c_str(), "callback.cu", static_cast<int>(names.size()), texts.data(), names.data());
  const nvrtcResult status = nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.data());
  const std::string log = output_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  std::string code = status == NVRTC_SUCCESS ? output_of(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR) : "";
  nvrtcDestroyProgram(&program);
  if (code.empty()) throw CompileError(detail::concat("a callback did not compile:\n", log.c_str()));
  return code;
}

}  // namespace texfft::perf
