#include <algorithm>
#include <array>
#include <charconv>
#include <istream>
#include <string_view>

#include <texfft/cli/formats/npy.hpp>
#include <texfft/cli/messages.hpp>
#include <texfft/core/integers.hpp>

// A file starts with the magic, two bytes of version, the length of the text (two bytes in version 1, then four), and
// the text: a Python dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
namespace texfft::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxAxes = 64;  // NumPy's own limit
constexpr std::array<std::string_view, 16> kTypes = {"b1", "i1", "i2", "i4", "i8",  "u1", "u2",  "u4",
                                                     "u8", "f2", "f4", "f8", "f16", "c8", "c16", "c32"};

/// What stands between `opening` and `closing`, in a dictionary without spaces.
std::string_view field(std::string_view text, std::string_view key, std::string_view opening, const char* closing) {
  const std::string prefix = detail::concat('\'', key, "':", opening);
  const std::size_t start = text.find(prefix);
  const std::size_t end = start == text.npos ? start : text.find_first_of(closing, start + prefix.size());
  if (end == text.npos) refuse("the .npy header has no readable '", key, "'");
  return text.substr(start + prefix.size(), end - start - prefix.size());
}

void parse_type(std::string_view descr, NpyHeader& header) {
  header.big_endian = descr.starts_with('>');
  const std::string_view type = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (std::ranges::find(kTypes, type) == kTypes.end()) {
    refuse("its type '", descr, "' is not an integer, float or complex type");
  }
  header.kind = type.front() == 'c' ? 'f' : type.front();
  header.parts = type.front() == 'c' ? 2 : 1;
  header.number_bytes = std::stoi(std::string(type.substr(1))) / header.parts;
}

Shape parse_shape(std::string_view text) {
  Shape shape;
  for (std::string_view rest = text; !rest.empty();) {
    Index extent = -1;
    rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), extent).ptr - rest.data());
    if (rest.starts_with('L')) rest.remove_prefix(1);  // Python 2
    if (extent < 0 || !(rest.empty() || rest.starts_with(','))) refuse("its shape (", text, ") cannot be right");
    if (shape.size() == kMaxAxes) refuse("its shape has more than ", kMaxAxes, " axes");
    if (!rest.empty()) rest.remove_prefix(1);
    shape.push_back(extent);
  }
  return shape;
}

NpyHeader parse_dictionary(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return letter <= ' '; });
  std::ranges::replace(text, '"', '\'');
  if (text.find("'descr':[") != text.npos) refuse("it holds a structured array, not plain numbers");
  NpyHeader header{.shape = parse_shape(field(text, "shape", "(", ")"))};
  parse_type(field(text, "descr", "'", "'"), header);
  const std::string_view order = field(text, "fortran_order", "", ",}");
  if (order != "True" && order != "False") refuse("its fortran_order is '", order, "', not True or False");
  header.fortran_order = order == "True";
  return header;
}

}  // namespace

ElementType NpyHeader::type() const {
  const bool single = kind == 'f' ? number_bytes <= 4 : scaled && number_bytes <= 2;
  return {single ? Precision::f32 : Precision::f64, parts == 2 ? Domain::complex : Domain::real};
}

NpyHeader read_npy_header(std::istream& stream) {
  const Index file_bytes = stream.seekg(0, std::ios::end).tellg();
  stream.seekg(0);
  const auto take = [&](Index bytes) {
    if (bytes > file_bytes - stream.tellg()) refuse("it ends inside its .npy header, after ", file_bytes, " bytes");
    std::string text(bytes, '\0');
    stream.read(text.data(), bytes);
    return text;
  };
  if (take(kMagic.size()) != kMagic) refuse("it does not start as a .npy file does");
  const int version = static_cast<unsigned char>(take(2).front());
  if (version < 1 || version > 3) refuse("it is of .npy version ", version, ", and only 1 to 3 are known");
  const std::string length = take(version == 1 ? 2 : 4);
  Index text_bytes = 0;
  for (auto byte = length.rbegin(); byte != length.rend(); ++byte) {
    text_bytes = text_bytes * 256 + static_cast<unsigned char>(*byte);
  }

  NpyHeader header = parse_dictionary(take(text_bytes));
  header.data_offset = stream.tellg();
  const Index data_bytes = element_count(header.shape) * header.element_bytes();
  if (data_bytes > file_bytes - header.data_offset) {
    refuse("it is cut short: shape ", detail::shape_text(header.shape), " needs ", data_bytes,
           " bytes of data, and it has ", file_bytes - header.data_offset);
  }
  return header;
}

std::vector<std::string> raw_type_names() {
  return {"i8", "u8", "i16", "i32", "f32", "f64", "ci8", "cu8", "ci16", "ci32", "cf32", "cf64"};
}

NpyHeader raw_header(std::string_view name, Index file_bytes) {
  const bool pairs = name.starts_with('c');
  const std::string number(name.substr(pairs ? 1 : 0));
  NpyHeader header{.kind = number.front(),
                   .number_bytes = std::stoi(number.substr(1)) / 8,
                   .parts = pairs ? 2 : 1,
                   .scaled = number.front() != 'f'};
  header.shape = {file_bytes / header.element_bytes()};
  if (header.shape.front() > 0) return header;
  refuse("it has ", file_bytes, " bytes, and one sample of ", name, " takes ", header.element_bytes());
}

std::string npy_header(const Shape& shape, ElementType type) {
  constexpr std::size_t kPrefixBytes = kMagic.size() + 4;
  constexpr std::size_t kAlignment = 64;
  std::string text = detail::concat("{'descr': '<", type.domain == Domain::real ? 'f' : 'c', type.bytes(),
                                    "', 'fortran_order': False, 'shape': (", detail::join(shape),
                                    shape.size() == 1 ? "," : "", "), }");
  const std::size_t length = detail::round_up(kPrefixBytes + text.size() + 1, kAlignment) - kPrefixBytes;
  text.resize(length - 1, ' ');
  return detail::concat(kMagic, '\1', '\0', static_cast<char>(length % 256), static_cast<char>(length / 256), text,
                        '\n');
}

}  // namespace texfft::cli
