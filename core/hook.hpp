#pragma once

#include <array>
#include <string>
#include <vector>

namespace texfft {

/// A device function of the user's, which is compiled into a plan's kernels: see docs/fusion.md. It is given as source
/// text or as the path of a file, and defines `on_load`, `on_store` or `on_spectrum`:
///
///     auto on_store(auto value, auto at) { return value * at.scalar(0); }
struct Hook {
  std::string source;
  std::string path;
  /// What the calls' arrays hold, such as "float" or "texfft::Complex<double>", the same for all hooks of a plan. A
  /// hook that reads one of them as another type does not compile. An array with no type, or "", is taken on trust.
  std::vector<std::string> array_types = {};

  [[nodiscard]] bool empty() const { return source.empty() && path.empty(); }
};

/// What the hooks of a call get as `at.array<T>(i)` and `at.scalar(i)`. The arrays live on the plan's GPU.
struct HookArguments {
  std::array<const void*, 8> arrays = {};
  std::array<double, 8> scalars = {};
};

}  // namespace texfft
