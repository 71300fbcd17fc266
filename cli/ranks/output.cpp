#include <texfft/cli/ranks/job.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <texfft/cli/io/files.hpp>

namespace texfft::cli {
namespace {

namespace fs = std::filesystem;

/// MPI counts in `int`.
constexpr Index kLongestWrite = Index{1} << 30;

/// Makes a folder the current one for a scope.
class InFolder {
 public:
  explicit InFolder(const fs::path& folder) { fs::current_path(folder); }
  ~InFolder() {
    std::error_code ignored;
    fs::current_path(previous_, ignored);
  }
  InFolder(const InFolder&) = delete;
  InFolder& operator=(const InFolder&) = delete;

 private:
  fs::path previous_ = fs::current_path();
};

/// Empty for success.
std::string failure_of(int status, std::string_view action) {
  if (status == MPI_SUCCESS) return {};
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  return detail::concat("MPI-IO could not ", action, " it: ", text.data());
}

/// Why the bytes could not be written, or nothing. On a full disk Open MPI reports success and a short count, and
/// only `errno` has the cause.
std::string write_at(MPI_File file, Index offset, const char* data, Index bytes) {
  for (Index done = 0; done < bytes;) {
    const auto wanted = static_cast<int>(std::min(bytes - done, kLongestWrite));
    MPI_Status status{};
    errno = 0;
    const int outcome = MPI_File_write_at(file, offset + done, data + done, wanted, MPI_BYTE, &status);
    const int cause = errno;
    int written = 0;
    if (outcome == MPI_SUCCESS) MPI_Get_count(&status, MPI_BYTE, &written);
    if (written <= 0 && cause != 0) return std::strerror(cause);
    if (written <= 0) return failure_of(outcome == MPI_SUCCESS ? MPI_ERR_IO : outcome, "write");
    done += written;
  }
  return {};
}

}  // namespace

SharedOutput::SharedOutput(const detail::multi::Ranks& ranks, std::string path)
    : ranks_(ranks), path_(std::move(path)) {
  ranks.agree({{"the output " + path_}});
  std::string draft;
  ranks.together([&] {
    if (kind_of(path_) != FileKind::npy) refuse(path_, ": several ranks can write only .npy");
    if (ranks.rank() == 0) draft = file_.emplace(path_).draft();
  });
  ranks.broadcast(draft, 0);
  draft_ = draft;
  ranks.together([&] {
    if (access(draft_.c_str(), W_OK) == 0) return;
    refuse(path_, ": ", std::strerror(errno), "; every rank must see the same folder");
  });
  std::signal(SIGXFSZ, SIG_IGN);  // a write past the size limit then fails like any other
}

void SharedOutput::fill_draft(const Shape& shape, const Share& share, const Array& part) const {
  // MPI gets the bare name: Open MPI 4 overflows a buffer with a long path, and ROMIO reads all before a colon as the
  // name of a file system.
  std::optional<InFolder> beside_draft;
  std::string header;
  ranks_.together([&] {
    beside_draft.emplace(draft_.parent_path());
    header = npy_header(shape, part.type());
  });
  const auto check = [&](const std::string& failure) {
    ranks_.together([&] {
      if (!failure.empty()) refuse(path_, ": ", failure);
    });
  };
  MPI_File file = MPI_FILE_NULL;
  check(failure_of(
      MPI_File_open(ranks_.communicator(), draft_.filename().c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &file), "open"));

  // The writes are not collective, and every rank must reach the two calls that are, whatever has failed.
  std::string failure = ranks_.rank() == 0 ? write_at(file, 0, header.data(), std::ssize(header)) : "";
  for_each_run(share, part, [&](Index start, const char* run, Index bytes) {
    if (failure.empty()) failure = write_at(file, std::ssize(header) + start, run, bytes);
  });
  const int flushed = MPI_File_sync(file);
  const int closed = MPI_File_close(&file);
  check(failure.empty() ? failure_of(flushed != MPI_SUCCESS ? flushed : closed, "finish") : failure);
}

void SharedOutput::write(const Shape& shape, const Share& share, const Array& part) {
  fill_draft(shape, share, part);
  ranks_.together([&] {
    if (file_) file_->commit();
  });
  const std::int64_t own = count_not_finite(part);
  std::int64_t all = 0;
  MPI_Reduce(&own, &all, 1, MPI_INT64_T, MPI_SUM, 0, ranks_.communicator());
  if (file_) warn_of_not_finite(path_, all);
}

}  // namespace texfft::cli
