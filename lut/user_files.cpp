#include <texfft/lut/user_files.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <set>

#include <texfft/core/disk_cache.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/text_file.hpp>

namespace texfft::detail {
namespace {

namespace fs = std::filesystem;

/// The name in an `#include` line, which starts at `at` in the text. Empty if it is not written out.
struct Include {
  std::string name;
  std::size_t at;
  bool quoted;
};

std::vector<Include> includes_in(std::string_view text) {
  std::vector<Include> includes;
  for (std::string_view line : split(text, '\n')) {
    const auto take = [&](std::string_view word) {
      line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
      const bool found = line.starts_with(word);
      if (found) line.remove_prefix(word.size());
      return found;
    };
    if (!take("#") || !take("include")) continue;
    if (!take("\"") && !take("<")) {
      includes.push_back({});
      continue;
    }
    const std::size_t at = line.data() - text.data();
    const bool quoted = text[at - 1] == '"';
    const std::size_t length = line.find(quoted ? '"' : '>');
    if (length != std::string_view::npos) includes.push_back({std::string(line.substr(0, length)), at, quoted});
  }
  return includes;
}

std::optional<fs::path> find_in(const std::vector<std::string>& folders, const std::string& name) {
  for (const fs::path folder : folders) {
    std::error_code ignored;
    if (fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  return std::nullopt;
}

/// One name for a file, however it was reached.
fs::path identity(const fs::path& path) {
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  return error ? path : canonical;
}

/// The path as a C string literal. Octal escapes keep any character from ending the literal or the line.
std::string literal(const std::string& path) {
  std::string text = "\"";
  for (const char letter : path) {
    const auto code = static_cast<unsigned char>(letter);
    const bool plain = code >= ' ' && letter != '"' && letter != '\\';
    text += plain ? std::string(1, letter) : concat('\\', code / 64, code / 8 % 8, code % 8);
  }
  return text + '"';
}

/// Of the texts of CUDA's headers by these names, and of all that they include.
std::string digest_of_cuda_headers(const std::vector<std::string>& names, const std::vector<std::string>& folders) {
  std::vector<fs::path> pending;
  std::set<fs::path> seen;
  const auto add = [&](const std::optional<fs::path>& path) {
    if (path && seen.insert(path->lexically_normal()).second) pending.push_back(path->lexically_normal());
  };
  for (const std::string& name : names) add(find_in(folders, name));
  std::string digests;
  while (!pending.empty()) {
    const fs::path path = pending.back();
    pending.pop_back();
    const std::string text = concat(std::ifstream(path, std::ios::binary).rdbuf());
    digests += digest(text) + " ";
    for (const Include& include : includes_in(text)) {
      if (include.quoted) add(find_in({path.parent_path()}, include.name));
      add(find_in(folders, include.name));
    }
  }
  return digest(digests);
}

}  // namespace

std::string UserFiles::text() const {
  std::string all;
  for (const Header& header : headers) all += header.text;
  return all;
}

UserFiles read_user_files(const std::string& path, const std::vector<std::string>& cuda_folders,
                          const std::string& prefix) {
  return read_user_text(read_text_file(path), path, cuda_folders, prefix);
}

UserFiles read_user_text(const std::string& first_text, const std::string& path,
                         const std::vector<std::string>& cuda_folders, const std::string& prefix) {
  // The user's files get plain names of ours, by which they then include each other.
  const auto header_name = [&](std::size_t number) { return concat(prefix, number, ".cuh"); };
  std::vector<fs::path> paths = {path};
  std::map<fs::path, std::size_t> numbers = {{identity(path), 0}};
  std::vector<std::string> foreign;
  UserFiles files;
  for (std::size_t number = 0; number < paths.size(); ++number) {
    const fs::path file = paths[number];
    const std::string text = number == 0 ? first_text : read_text_file(file);
    std::string copy = concat("#line 1 ", literal(file), "\n");
    std::size_t copied = 0;
    for (const auto& [name, at, quoted] : includes_in(text)) {
      if (name.empty()) {
        throw InvalidArgument(concat(file.string(), ": write out the name in each #include line, since an edit to a ",
                                     "file that a macro names would go unnoticed"));
      }
      if (std::ranges::count(library_headers(), name, &Header::name) > 0) continue;
      // NVRTC itself would look in the working folder, and an edit there would go unnoticed.
      const std::optional<fs::path> found =
          quoted || name.starts_with('/') ? find_in({file.parent_path(), ""}, name) : std::nullopt;
      if (!found) {
        foreign.push_back(name);
        continue;
      }
      const auto [entry, is_new] = numbers.emplace(identity(*found), paths.size());
      if (is_new) paths.push_back(*found);
      copy += text.substr(copied, at - copied) + header_name(entry->second);
      copied = at + name.size();
    }
    files.headers.push_back({header_name(number), concat(copy, text.substr(copied), "\n")});
  }
  if (!foreign.empty()) files.cuda_headers = {cuda_folders, digest_of_cuda_headers(foreign, cuda_folders)};
  return files;
}

}  // namespace texfft::detail
