#include <texfft/dropin/recorder.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <string>

#include <texfft/core/text.hpp>
#include <texfft/fft/arrays.hpp>

namespace texfft::detail::dropin {
namespace {

constexpr std::string_view kCallsKey = R"(, "calls": )";

/// Programs often spell out the basic layout.
bool has_basic_layout(const Problem& problem) {
  Problem basic = problem;
  basic.input_strides = basic.output_strides = {};
  const Arrays own = arrays_of(problem);
  const Arrays usual = arrays_of(basic);
  return own.input.strides == usual.input.strides && own.output.strides == usual.output.strides;
}

std::string json_of(const Layout& layout) {
  return concat(R"({"embed": [)", join(layout.embed), R"(], "stride": )", layout.stride, R"(, "distance": )",
                layout.distance, "}");
}

/// A line of the file, up to its count.
std::string line_of(const Request& request, const Problem& problem) {
  constexpr const char* kOps[] = {"c2c", "r2c", "c2r"};
  std::string line =
      concat(R"({"op": ")", kOps[static_cast<int>(problem.kind)], R"(", "precision": ")", name_of(problem.precision),
             R"(", "shape": [)", join(problem.lengths), R"(], "batch": )", problem.batch, R"(, "placement": ")",
             problem.placement == Placement::in_place ? "in-place" : "out-of-place", '"');
  if (problem.input_format != ElementFormat::native) {
    line += concat(R"(, "format": ")", problem.input_format == ElementFormat::f16 ? "f16" : "bf16", '"');
  }
  if (has_basic_layout(problem)) return line;
  return concat(line, R"(, "input": )", json_of(request.input), R"(, "output": )", json_of(request.output));
}

/// Adds the counts to those in the file. The caller holds the file's lock.
bool merge_into(const std::string& path, std::map<std::string, Index> counts) {
  std::ifstream before(path);
  for (std::string line; std::getline(before, line);) {
    const std::size_t key = line.rfind(kCallsKey);
    if (key != std::string::npos)
      counts[line.substr(0, key)] += std::strtoll(&line[key + kCallsKey.size()], nullptr, 10);
  }
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [line, calls] : counts) lines.push_back(concat(line, kCallsKey, calls, "}"));
  return static_cast<bool>(std::ofstream(path) << concat("[\n", join(lines, ",\n"), "\n]\n") << std::flush);
}

class Recorder {
 public:
  /// Null unless calls are recorded. It is never destroyed, since other threads may still count.
  static Recorder* get() {
    static Recorder* const one = []() -> Recorder* {
      const char* path = std::getenv("TEXFFT_RECORD");
      if (path == nullptr || *path == '\0') return nullptr;
      std::atexit([] { get()->save(); });
      return new Recorder(path);
    }();
    return one;
  }

  /// Counts one call, and gives the counter for the others.
  std::atomic<Index>* add(const std::string& line) {
    std::unique_lock lock(mutex_);
    const auto [place, is_new] = unsaved_.try_emplace(line);
    ++place->second;
    lock.unlock();
    if (is_new) save();
    return &place->second;
  }

 private:
  explicit Recorder(const char* path) : path_(path) {}

  /// A record that cannot be written does not stop the program.
  void save() {
    if (getpid() != process_) return;  // a forked child holds its parent's counts
    const std::scoped_lock lock(mutex_);
    std::map<std::string, Index> counts;
    for (auto& [line, calls] : unsaved_) counts[line] = calls.exchange(0);
    const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || flock(file, LOCK_EX) != 0 || !merge_into(path_, std::move(counts))) {
      std::fprintf(stderr, "texfft: %s: %s\n", path_.c_str(), std::strerror(errno));
    }
    if (file >= 0) close(file);
  }

  std::string path_;
  pid_t process_ = getpid();
  std::mutex mutex_;
  std::map<std::string, std::atomic<Index>> unsaved_;
};

}  // namespace

void Tally::start(const Request& request, const Problem& problem) {
  Recorder* recorder = Recorder::get();
  calls_ = recorder != nullptr ? recorder->add(line_of(request, problem)) : &unrecorded_;
}

}  // namespace texfft::detail::dropin
