#include <texfft/fft/hook_source.hpp>

#include <algorithm>

#include <texfft/core/disk_cache.hpp>
#include <texfft/core/text.hpp>
#include <texfft/lut/user_files.hpp>

namespace texfft::detail {
namespace {

/// Hooks that share a source share its copy, as it may define several of them.
void include_once(const std::vector<Header>& headers, KernelSource& kernel) {
  if (std::ranges::count(kernel.includes, headers.front().name) > 0) return;
  kernel.includes.push_back(headers.front().name);
  kernel.extra_headers.insert(kernel.extra_headers.end(), headers.begin(), headers.end());
}

}  // namespace

std::string add_hook_source(const UserCode& code, Precision precision, KernelSource& kernel) {
  include_once(
      {{"hook_types.cuh", concat("namespace texfft {\nusing Real = ", real_type(precision),
                                 ";\nusing Element = detail::HookElement<Real, ", code.shape.size() - 1, ">;\n}\n")}},
      kernel);

  const Hook& hook = code.hook;
  const std::string prefix = concat("hook_", digest(concat(hook.path, '\0', hook.source)), "_");
  const UserFiles files = hook.path.empty() ? read_user_text(hook.source, "hook", prefix)
                                            : read_user_files(hook.path, cuda_include_folders(), prefix);
  include_once(files.headers, kernel);
  kernel.disk_headers.add(files.cuda_headers);

  std::string caller = concat("texfft_call_", code.function);
  include_once({{caller + ".cuh", concat("struct ", caller, " {\n  using Element = texfft::Element;\n",
                                         "  static TEXFFT_DEVICE auto call(auto value, Element at) { return ::",
                                         code.function, "(value, at); }\n};\n")}},
               kernel);
  return caller;
}

}  // namespace texfft::detail
