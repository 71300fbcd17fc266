#include <texfft/cli/ranks/job.hpp>

#include <algorithm>

#include <texfft/cli/messages.hpp>
#include <texfft/core/integers.hpp>

namespace texfft::cli {
namespace {

constexpr Index kBlockBytes = Index{1} << 16;
constexpr Index kSampledBlocks = 16;

/// Of the file's size and of every block or, unless `whole`, of a few that run evenly from the first to the last.
std::string checksum(const std::string& path, bool whole) {
  const auto bytes = static_cast<Index>(std::filesystem::file_size(path));
  const Index blocks = detail::ceil_div(bytes, kBlockBytes);
  const Index count = whole ? blocks : std::min(blocks, kSampledBlocks);
  std::ifstream stream(path, std::ios::binary);
  std::string block;
  std::size_t sum = 0;
  for (Index i = 0; i < count; ++i) {
    const Index start = (count == blocks ? i : i * (blocks - 1) / (count - 1)) * kBlockBytes;
    block.resize(std::min(kBlockBytes, bytes - start));
    if (!stream.seekg(start).read(block.data(), std::ssize(block))) refuse(path, ": it could not be read to the end");
    sum = 31 * sum + std::hash<std::string>{}(block);
  }
  return detail::concat(bytes, ' ', sum);
}

}  // namespace

std::string not_a_pipe(const std::string& path) {
  if (is_pipe(path)) refuse(path, ": several ranks cannot share a pipe; save it as a file");
  return path;
}

void require_same_file(const detail::multi::Ranks& ranks, const std::string& path, const InputFile& input) {
  const std::string holds = describe(input.shape(), input.type());
  ranks.agree({{detail::concat(path, ", which holds ", holds, ","), holds}});

  std::string modified;
  ranks.together([&] { modified = std::to_string(std::filesystem::last_write_time(path).time_since_epoch().count()); });
  std::string first = modified;
  ranks.broadcast(first, 0);
  const bool copies = !ranks.all(modified == first);
  std::string sum;
  ranks.together([&] { sum = checksum(path, copies); });
  ranks.agree({{"the data in " + path, sum}});
}

}  // namespace texfft::cli
