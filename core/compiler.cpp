#include <texfft/core/compiler.hpp>

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include <texfft/core/disk_cache.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/lifetime.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

/// Without the last, NVRTC raises the stack limit of the whole process while it compiles.
constexpr std::array kFlags = {"--std=c++20", "--device-as-default-execution-space", "--ptxas-options=-v",
                               "--modify-stack-limit=false"};

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw CompileError(concat("NVRTC failed: ", nvrtcGetErrorString(status)));
}

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};
using Program = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram>;

std::string main_text(const KernelSource& source) {
  std::string text;
  for (const std::string& name : source.includes) text += concat("#include <", name, ">\n");
  return text + "using namespace texfft;\nusing namespace texfft::detail;\n";
}

Program create_program(const KernelSource& source) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const std::span<const Header> headers : {library_headers(), std::span(source.extra_headers)}) {
    for (const Header& header : headers) {
      names.push_back(header.name.c_str());
      texts.push_back(header.text.c_str());
    }
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, main_text(source).c_str(), "kernel.cu", static_cast<int>(names.size()),
                           texts.data(), names.data()));
  return Program(program);
}

template <class Size, class Get>
std::string read(const Program& program, Size size_of, Get get) {
  std::size_t size = 0;
  check(size_of(program.get(), &size));
  std::string bytes(size, '\0');
  check(get(program.get(), bytes.data()));
  return bytes;
}

/// Returns the log.
std::string build(const Program& program, const std::vector<std::string>& more_flags) {
  std::vector<const char*> flags(kFlags.begin(), kFlags.end());
  for (const std::string& flag : more_flags) flags.push_back(flag.c_str());
  const nvrtcResult status = nvrtcCompileProgram(program.get(), static_cast<int>(flags.size()), flags.data());
  std::string log = read(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  std::erase(log, '\0');
  if (status != NVRTC_SUCCESS) throw CompileError(concat("a kernel did not compile:\n", log));
  return log;
}

/// The newest architecture that NVRTC knows and whose code the GPU can run. A binary serves the later GPUs of its major
/// version, and the driver compiles PTX for any later one.
int known_architecture(int architecture) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtcGetSupportedArchs(known.data()));
  // Some minor versions are embedded GPUs, whose binaries serve no other.
  std::erase_if(known, [&](int other) { return other != architecture && (other > architecture || other % 10 != 0); });
  return known.empty() ? architecture : std::ranges::max(known);
}

Binary run_nvrtc(const KernelSource& source, int architecture, std::vector<std::string> flags = {}) {
  const Program program = create_program(source);
  check(nvrtcAddNameExpression(program.get(), source.instantiation.c_str()));
  const int known = known_architecture(architecture);
  const bool cubin = known / 10 == architecture / 10;
  flags.push_back(concat("--gpu-architecture=", cubin ? "sm_" : "compute_", known));
  if (!source.contracts) flags.emplace_back("--fmad=false");
  for (const std::string& folder : source.disk_headers.folders) flags.push_back("--include-path=" + folder);
  const std::string log = build(program, flags);
  const char* symbol = nullptr;
  check(nvrtcGetLoweredName(program.get(), source.instantiation.c_str(), &symbol));
  return {symbol, cubin ? read(program, nvrtcGetCUBINSize, nvrtcGetCUBIN) : read(program, nvrtcGetPTXSize, nvrtcGetPTX),
          log};
}

std::string digest_of(std::span<const Header> headers) {
  std::string all;
  for (const Header& header : headers) all += concat(header.name, "\n", header.text, "\n");
  return digest(all);
}

/// The number before `unit` in the assembler's log, as in "Used 40 registers".
int count_in(const Binary& binary, std::string_view unit) {
  const std::string& log = binary.log;
  const std::size_t end = log.find(unit, log.find("Compiling entry function '" + binary.symbol));
  if (end == std::string::npos) throw CompileError(concat("the compiler's log has no count of", unit, ":\n", log));
  int count = 0;
  std::from_chars(&log[log.rfind(' ', end - 1) + 1], &log[end], count);
  return count;
}

}  // namespace

std::vector<std::string> cuda_include_folders() {
  Dl_info nvrtc{};
  if (dladdr(reinterpret_cast<void*>(&nvrtcVersion), &nvrtc) == 0) throw CompileError("NVRTC's library was not found");
  const auto root = std::filesystem::weakly_canonical(nvrtc.dli_fname).parent_path().parent_path();
  if (root.filename() == "cuda_nvrtc") {  // each of CUDA 12's PyPI packages has a folder of its own
    const auto packages = root.parent_path();
    return {packages / "cuda_runtime/include", packages / "cuda_nvcc/include", packages / "cuda_cccl/include"};
  }
  const auto include = root / "include";
  return {include, include / "cccl"};  // CUDA 13 moved libcu++ into the second
}

std::string fingerprint(const KernelSource& source, int architecture) {
  static const std::string library = concat(join(kFlags, " "), " ", digest_of(library_headers()));
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  return concat("nvrtc ", major, ".", minor, " ", library, " sm_", architecture, " ", digest_of(source.extra_headers),
                source.disk_headers.digest, " ", source.contracts, "\n", main_text(source), source.instantiation);
}

Binary compile(const KernelSource& source, int architecture) {
  const std::string key = fingerprint(source, architecture);
  if (const auto fields = recall(key); fields.size() == 3) return {fields[0], fields[1], fields[2]};
  Binary binary = run_nvrtc(source, architecture);
  remember(key, {binary.symbol, binary.image, binary.log});
  return binary;
}

std::shared_ptr<const Binary> compile_once(const KernelSource& source, int architecture) {
  return immortal<SharedPool<Binary>>().get(fingerprint(source, architecture),
                                            [&] { return std::make_shared<Binary>(compile(source, architecture)); });
}

std::string link_time_code(const KernelSource& source, int architecture) {
  const Program program = create_program(source);
  build(program, {"--relocatable-device-code=true", "-dlto",
                  concat("--gpu-architecture=compute_", known_architecture(architecture))});
  return read(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
}

RegisterUse register_use(const KernelSource& source, int architecture) {
  Binary binary = compile(source, architecture);
  // Beside a driver, NVRTC 12.9 and later may answer from a cache of their own, which keeps no log.
  if (binary.log.find("ptxas info") == std::string::npos) binary = run_nvrtc(source, architecture, {"--no-cache"});
  return {.registers = count_in(binary, " registers"),
          .spilled_bytes = count_in(binary, " bytes spill stores"),
          .stack_bytes = count_in(binary, " bytes stack frame")};
}

}  // namespace texfft::detail
