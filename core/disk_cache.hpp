#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

/// Compiled kernels, kept between processes. The cache only saves time: an entry that is missing, damaged or cannot be
/// written costs a compilation. The first that cannot be written is reported on standard error.
namespace texfft::detail {

/// Some thousands of kernels.
inline constexpr std::uintmax_t kCacheBytes = std::uintmax_t{256} << 20;

/// `$TEXFFT_CACHE_DIR`, else `$XDG_CACHE_HOME/texfft`, else `~/.cache/texfft`. Empty means no cache.
std::filesystem::path cache_directory();

/// A short name for a long text.
std::string digest(std::string_view bytes);

/// The fields stored under `key`, or none.
std::vector<std::string> recall(const std::string& key);

/// Then removes the entries that were used longest ago, until the cache fits kCacheBytes. Only a plan that has just
/// compiled a kernel pays for that.
void remember(const std::string& key, const std::vector<std::string>& fields);

}  // namespace texfft::detail
