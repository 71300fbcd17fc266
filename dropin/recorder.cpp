#include <texfft/dropin/recorder.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <map>

#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>

namespace texfft::detail::dropin {
namespace {

constexpr std::string_view kCallsKey = R"(, "calls": )";
constexpr int kCountDigits = 12;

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
  if (has_basic_layout(problem) || !request.input.strides.empty() || !request.output.strides.empty()) return line;
  return concat(line, R"(, "input": )", json_of(request.input), R"(, "output": )", json_of(request.output));
}

/// A line with its count, which is padded so that it can grow where it stands.
std::string counted(std::string_view line, Index calls) {
  return concat(line, kCallsKey, std::setw(kCountDigits), calls, "}");
}

/// `$TEXFFT_RECORD`, open and locked against other threads and processes. A failure leaves `good()` false.
class LockedRecord {
 public:
  explicit LockedRecord(const char* path) : file_(open(path, kFlags, 0666)) {
    good_ = file_ >= 0 && flock(file_, LOCK_EX) == 0;
  }
  ~LockedRecord() {
    if (file_ < 0) return;
    flock(file_, LOCK_UN);  // a child that was forked meanwhile would hold it on
    close(file_);
  }
  LockedRecord(const LockedRecord&) = delete;
  LockedRecord& operator=(const LockedRecord&) = delete;

  [[nodiscard]] bool good() const { return good_; }

  /// Adds a call to the line, if that is at `offset`.
  bool count_at(std::size_t offset, const std::string& line) {
    std::string text = counted(line, 0);
    const ssize_t bytes = pread(file_, text.data(), text.size(), static_cast<off_t>(offset));
    if (bytes != std::ssize(text) || text != counted(line, calls_in(text))) return false;
    write_at(offset, counted(line, calls_in(text) + 1));
    return true;
  }

  /// Writes the file anew with one more call of the line, and returns the line's offset.
  std::size_t rewrite_counting(const std::string& line) {
    std::string before(good_ ? lseek(file_, 0, SEEK_END) : 0, '\0');
    good_ = good_ && pread(file_, before.data(), before.size(), 0) == std::ssize(before);
    std::map<std::string_view, Index> counts = {{line, 1}};
    for (const std::string_view row : split(before, '\n')) {
      if (const std::size_t key = row.rfind(kCallsKey); key != row.npos) counts[row.substr(0, key)] += calls_in(row);
    }
    std::vector<std::string> rows;
    rows.reserve(counts.size());
    for (const auto& [each, calls] : counts) rows.push_back(counted(each, calls));
    const std::string text = concat("[\n", join(rows, ",\n"), "\n]\n");
    write_at(0, text);
    good_ = good_ && ftruncate(file_, std::ssize(text)) == 0;
    return text.find(concat(line, kCallsKey));
  }

 private:
  static constexpr int kFlags = O_RDWR | O_CREAT | O_CLOEXEC;

  static Index calls_in(std::string_view row) {
    const std::size_t key = row.rfind(kCallsKey);
    return key == row.npos ? 0 : std::strtoll(&row[key] + kCallsKey.size(), nullptr, 10);
  }

  void write_at(std::size_t offset, const std::string& text) {
    good_ = good_ && pwrite(file_, text.data(), text.size(), static_cast<off_t>(offset)) == std::ssize(text);
  }

  int file_;
  bool good_;
};

}  // namespace

void Tally::count(const Request& request, const Problem& problem) {
  static const char* const path = std::getenv("TEXFFT_RECORD");
  static std::atomic<bool> recording = path != nullptr && *path != '\0';
  if (!recording) return;
  if (line_.empty()) line_ = line_of(request, problem);
  LockedRecord record(path);
  if (!record.count_at(offset_, line_)) offset_ = record.rewrite_counting(line_);
  // A record that cannot be written does not stop the program.
  if (!record.good() && recording.exchange(false)) std::fprintf(stderr, "texfft: %s: %s\n", path, std::strerror(errno));
}

}  // namespace texfft::detail::dropin
