#include <texfft/cli/io/output_file.hpp>

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <random>

namespace texfft::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished = nullptr;

void remove_unfinished() {
  if (const char* path = unfinished.exchange(nullptr)) unlink(path);
}

void on_signal(int number) {
  remove_unfinished();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void catch_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a write past the size limit then fails like any other
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  target_ = fs::weakly_canonical(path_, error);  // a link stays a link
  if (error) refuse(path_, ": ", error.message());
  if (fs::is_symlink(target_)) target_ = target_.parent_path() / fs::read_symlink(target_);  // to a file yet to be made
  const fs::file_status old = fs::status(target_, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) refuse(path_, ": it is not a regular file");
  if (fs::exists(old) && access(target_.c_str(), W_OK) != 0) refuse(path_, ": ", std::strerror(errno));

  catch_signals();
  draft_ =
      fs::absolute(target_).parent_path() / detail::concat(".texfft-", getpid(), '-', std::random_device()(), ".part");
  unfinished = draft_.c_str();
  stream_.open(draft_, std::ios::binary);
  if (!stream_) unfinished = nullptr;
  check_stream();
  if (fs::exists(old)) fs::permissions(draft_, old.permissions(), error);
}

OutputFile::~OutputFile() { remove_unfinished(); }

void OutputFile::check_stream() const {
  if (!stream_) refuse(path_, ": ", std::strerror(errno));
}

void OutputFile::commit() {
  stream_.close();
  check_stream();
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) refuse(path_, ": ", std::strerror(errno));
  unfinished = nullptr;
}

void save_text(const fs::path& path, const std::string& text) {
  std::error_code left_to_the_file;
  fs::create_directories(path.parent_path(), left_to_the_file);
  OutputFile file(path);
  file.write([&](std::ostream& stream) { stream << text; });
  file.commit();
}

}  // namespace texfft::cli
