#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <istream>
#include <regex>
#include <vector>

#include <texfft/cli/formats/audio.hpp>
#include <texfft/cli/formats/sound_file.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

/// SF_FORMAT_MPEG, which libsndfile has from version 1.1.
constexpr int kMpeg = 0x230000;

constexpr std::string_view kShorter = "it is shorter than its header says, and is read as far as it goes";

/// The size that a WAV, AIFF or CAF file gives a chunk, or 0. `start` gets the chunk's first bytes.
std::uint32_t read_chunk(SNDFILE* file, std::string_view id, std::span<unsigned char> start = {}) {
  SF_CHUNK_INFO chunk{.id_size = static_cast<unsigned>(id.size())};
  id.copy(chunk.id, id.size());
  const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(file, &chunk);
  if (found == nullptr || sf_get_chunk_size(found, &chunk) != 0) return 0;
  SF_CHUNK_INFO wanted{.datalen = static_cast<unsigned>(start.size()), .data = start.data()};
  if (!start.empty()) sf_get_chunk_data(found, &wanted);
  return chunk.datalen;
}

/// libsndfile takes MATLAB's arrays for audio, and knows three kinds of file by so few bits that raw samples pass.
void check_container(int container, std::string_view extension) {
  if (container == SF_FORMAT_MAT4 || container == SF_FORMAT_MAT5) refuse("it is a MATLAB file, not a recording");
  const bool guessed = container == kMpeg || container == SF_FORMAT_HTK || container == SF_FORMAT_MPC2K;
  const bool named =
      extension.starts_with(".mp") || extension == ".htk" || extension == ".snd" || is_audio_extension(extension);
  if (guessed && !named) refuse("it has no header that marks it as a recording");
}

/// The header of a plain WAV file does not say where a sample lies in a wider word, and libsndfile guesses.
void check_sample_width(SNDFILE* file, const SF_INFO& info, int bits) {
  constexpr int kBlockAlignAt = 12;
  std::array<unsigned char, 16> format{};
  read_chunk(file, "fmt ", format);
  const bool big = (info.format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG;
  const int word_bytes =
      (format[kBlockAlignAt + (big ? 1 : 0)] + 256 * format[kBlockAlignAt + (big ? 0 : 1)]) / info.channels;
  if (8 * word_bytes > bits) {
    refuse("its header gives ", bits, "-bit samples ", word_bytes, " bytes each, and does not say which of those hold ",
           "the sample; record with no spare bytes, as S24_3LE and S32_LE do");
  }
}

std::string log_of(SNDFILE* file) {
  std::array<char, 4096> log{};
  sf_command(file, SFC_GET_LOG_INFO, log.data(), log.size());
  return log.data();
}

/// libsndfile reads what there is of a file whose header promises more, and says so only in its log. Tags can fill the
/// log before the data's line, but not before the first line, which has the size of the whole file.
bool header_promises_more(SNDFILE* file) {
  constexpr Index kSlackBytes = 8;  // some programs count the first two words, or a padding byte that they omit
  const std::string log = log_of(file);
  const std::regex complaint(R"((^|\n) *(RIF[FX]|FORM|riff|Riff size|data|SSND|Data Size) +: (\d+) \(should be (\d+))");
  for (std::cregex_iterator line(log.data(), log.data() + log.size(), complaint), end; line != end; ++line) {
    const Index missing = std::strtoll((*line)[3].first, nullptr, 10) - std::strtoll((*line)[4].first, nullptr, 10);
    const bool whole_file = line->str(2).starts_with("RIF") || line->str(2) == "FORM";
    if (missing > (whole_file ? kSlackBytes : 0)) return true;
  }
  return std::regex_search(log, std::regex("Seems to be a truncated|File seems to be truncated|ended unexpectedly"));
}

/// The same for uncompressed WAV and CAF, whatever the log holds. CAF's chunk starts with a count of four bytes.
bool data_chunk_promises_more(SNDFILE* file, const SF_INFO& info, int bits) {
  const std::uint32_t promised = read_chunk(file, "data");
  const Index prefix = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_CAF ? 4 : 0;
  return promised != UINT32_MAX && (promised - prefix) / (info.channels * bits / 8) > info.frames;
}

/// The number that is the first group of `pattern`, or 0.
Index number_in(const std::string& text, const char* pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex(pattern)) ? std::strtoll(match.str(1).c_str(), nullptr, 10) : 0;
}

/// The length in the header of a kind of file that libsndfile measures by its size instead, or 0. NIST's header is
/// text.
Index ignored_length(SNDFILE* file, int container, std::istream& stream) {
  if (container == SF_FORMAT_AVR || container == SF_FORMAT_MPC2K) return number_in(log_of(file), R"(Frames +: (\d+))");
  if (container == SF_FORMAT_WVE) return number_in(log_of(file), R"(Data length (\d+) should be)");
  if (container != SF_FORMAT_NIST) return 0;
  std::string header(1024, ' ');
  const std::streampos position = stream.tellg();
  stream.seekg(0).read(header.data(), std::ssize(header));
  stream.seekg(position);
  return number_in(header, R"(\nsample_count -i (\d+))");
}

/// libsndfile would fill what a MIDI sample dump lacks with its last block.
void check_sample_dump(SNDFILE* file, Index frames) {
  if (number_in(log_of(file), R"(Frames +: (\d+))") < frames) refuse("it is cut short or damaged");
}

/// libsndfile reads the first stream of an Ogg file, up to its last whole page, and tells of nothing that is missing.
/// Each page starts with "OggS", a zero, and flags that mark a stream's first and last page.
bool ogg_stream_ends(std::istream& stream) {
  constexpr int kFirstPage = 2;
  constexpr int kLastPage = 4;
  const std::streampos position = stream.tellg();
  int streams = 0;
  int flags = 0;
  stream.seekg(0);
  for (std::string after; std::getline(stream, after, 'O');) {
    if (!after.starts_with(std::string_view("ggS\0", 4))) continue;
    flags = static_cast<unsigned char>(after[4]);
    streams += (flags & kFirstPage) != 0 ? 1 : 0;
  }
  stream.clear();
  stream.seekg(position);
  if (streams > 1) refuse("it holds ", streams, " Ogg streams; convert it to WAV with another program");
  return (flags & kLastPage) != 0;
}

/// How many bits of PCM hold what a compressed encoding gives.
int compressed_bits(int encoding) {
  if (encoding == SF_FORMAT_ALAC_32) return 32;
  return encoding == SF_FORMAT_ALAC_24 || encoding == SF_FORMAT_ALAC_20 || encoding == SF_FORMAT_DWVW_24 ? 24 : 16;
}

ChannelLayout layout_of(SNDFILE* file, int container, int channels) {
  constexpr std::array kWavOrder = {SF_CHANNEL_MAP_LEFT,
                                    SF_CHANNEL_MAP_RIGHT,
                                    SF_CHANNEL_MAP_CENTER,
                                    SF_CHANNEL_MAP_LFE,
                                    SF_CHANNEL_MAP_REAR_LEFT,
                                    SF_CHANNEL_MAP_REAR_RIGHT,
                                    SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER,
                                    SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER,
                                    SF_CHANNEL_MAP_REAR_CENTER,
                                    SF_CHANNEL_MAP_SIDE_LEFT,
                                    SF_CHANNEL_MAP_SIDE_RIGHT};
  if (container == SF_FORMAT_OGG) return {.own_order = ogg_reorders(channels) ? container : 0};
  std::vector<int> speakers(channels);
  const auto bytes = static_cast<int>(std::span(speakers).size_bytes());
  if (channels <= 2 || sf_command(file, SFC_GET_CHANNEL_MAP_INFO, speakers.data(), bytes) == SF_FALSE) return {};
  const auto place = [&](int speaker) { return std::ranges::find(kWavOrder, speaker) - kWavOrder.begin(); };
  return {speakers, std::ranges::is_sorted(speakers, {}, place) ? 0 : container};
}

}  // namespace

AudioReader::AudioReader(std::istream& stream, std::string_view extension) {
  SF_INFO info{};
  file_ = std::make_shared<SoundFile>(stream, SFM_READ, info);
  SNDFILE* file = file_->handle();
  if (file == nullptr && sf_error(nullptr) == SF_ERR_MALFORMED_FILE) refuse("it is cut short or damaged");
  if (file == nullptr) refuse("it cannot be read as audio: ", sf_strerror(nullptr));
  const int container = info.format & SF_FORMAT_TYPEMASK;
  check_container(container, extension);
  format_ = {.rate = info.samplerate,
             .bits = compressed_bits(info.format & SF_FORMAT_SUBMASK),
             .layout = layout_of(file, container, info.channels)};
  if (container == SF_FORMAT_SDS) check_sample_dump(file, info.frames);
  if (header_promises_more(file) || ignored_length(file, container, stream) > info.frames) doubt_ = kShorter;
  if (container == SF_FORMAT_OGG && !ogg_stream_ends(stream))
    doubt_ = "it lacks its end, and is read as far as it goes";
  const auto* known = std::ranges::find(kEncodings, info.format & SF_FORMAT_SUBMASK, &Encoding::code);
  if (known != kEncodings.end() && known->bits > 0) {
    check_sample_width(file, info, known->bits);
    if (data_chunk_promises_more(file, info, known->bits)) doubt_ = kShorter;
    format_.bits = known->bits;
    format_.floating = known->floating;
    can_seek_ = info.frames != SF_COUNT_MAX;
  }
  // An MP3's length may be an estimate, and a FLAC that went through a pipe has none.
  if (container == kMpeg || (container == SF_FORMAT_FLAC && info.frames == SF_COUNT_MAX)) {
    info.frames = count_by_decoding(stream, info.frames);
  }
  if (info.frames == SF_COUNT_MAX) refuse("it does not say how long it is, and may be cut short");
  shape_ = info.channels == 1 ? Shape{info.frames} : Shape{info.channels, info.frames};
}

Index AudioReader::count_by_decoding(std::istream& stream, Index estimate) {
  constexpr Index kTagBytes = 1024;
  SF_INFO info{};
  file_ = std::make_shared<SoundFile>(stream.seekg(0), SFM_READ, info);
  std::vector<float> block(kBlockSamples * info.channels);
  Index samples = 0;
  while (const Index found = sf_readf_float(file_->handle(), block.data(), kBlockSamples)) samples += found;
  const Index decoded = stream.tellg();
  if (const Index left = Index{stream.seekg(0, std::ios::end).tellg()} - decoded; left > kTagBytes) {
    doubt_ = detail::concat("decoding stops after ", samples, " samples, with ", left,
                            " bytes unread; unless those are tags, convert it to WAV with another program");
  } else if (estimate != SF_COUNT_MAX && estimate - samples > kBlockSamples + estimate / 100) {
    doubt_ = kShorter;
  }
  file_ = std::make_shared<SoundFile>(stream.seekg(0), SFM_READ, info = {});
  return samples;
}

Array AudioReader::read(Index first, Index count, Precision precision) {
  if (first != position_ && sf_seek(file_->handle(), first, SEEK_SET) != first) {
    refuse("it is cut short or damaged before sample ", first, " of ", shape_.back());
  }
  position_ = first;
  Shape shape = shape_;
  shape.back() = count;
  Array piece(shape, {precision, Domain::real});
  const Index channels = shape.size() == 2 ? shape.front() : 1;
  std::vector<double> block(kBlockSamples * channels);
  for (Index done = 0; done < count; done += kBlockSamples) {
    const Index wanted = std::min<Index>(kBlockSamples, count - done);
    const Index found = sf_readf_double(file_->handle(), block.data(), wanted);
    position_ += found;
    if (found != wanted) refuse("it is cut short or damaged after ", position_, " of ", shape_.back(), " samples");
    visit_numbers(piece, [&](auto numbers) {
      for (Index channel = 0; channel < channels; ++channel) {
        for (Index i = 0; i < found; ++i) numbers[channel * count + done + i] = block[i * channels + channel];
      }
    });
  }
  return piece;
}

}  // namespace texfft::cli
