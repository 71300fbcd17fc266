#include <ostream>
#include <sstream>
#include <vector>

#include <texfft/cli/formats/audio.hpp>
#include <texfft/cli/formats/quantiser.hpp>
#include <texfft/cli/formats/sound_file.hpp>
#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

struct Container {
  std::string_view extension;
  int code;
};

constexpr std::array<Container, 8> kContainers = {{{".wav", SF_FORMAT_WAV},
                                                   {".flac", SF_FORMAT_FLAC},
                                                   {".aiff", SF_FORMAT_AIFF},
                                                   {".aif", SF_FORMAT_AIFF},
                                                   {".caf", SF_FORMAT_CAF},
                                                   {".w64", SF_FORMAT_W64},
                                                   {".au", SF_FORMAT_AU},
                                                   {".ogg", SF_FORMAT_OGG}}};

/// WAV and AIFF count their bytes in 32 bits. RF64 is WAV with 64.
int container_for(std::string_view extension, Index data_bytes) {
  constexpr Index kSmallFileBytes = (Index{1} << 32) - (Index{1} << 16);
  const int code = std::ranges::find(kContainers, extension, &Container::extension)->code;
  if (data_bytes < kSmallFileBytes) return code;
  if (code == SF_FORMAT_AIFF) refuse("an AIFF file cannot hold ", data_bytes, " bytes; write .wav or .flac");
  return code == SF_FORMAT_WAV ? SF_FORMAT_RF64 : code;
}

void check_channel_order(std::string_view extension, int container, int channels, const ChannelLayout& layout) {
  const bool keeps_order =
      layout.own_order != 0 ? container == layout.own_order : container != SF_FORMAT_OGG || !ogg_reorders(channels);
  if (!keeps_order) {
    refuse("a ", extension, " file orders ", channels, " channels differently from the input, so they would reach the ",
           "wrong speakers; write the input's kind of file, or .npy");
  }
}

/// The Vorbis and FLAC encoders object to a rate or a number of channels only once they get a sample.
bool encoder_accepts(SF_INFO info) {
  std::ostringstream scratch;
  const SoundFile trial(scratch, SFM_WRITE, info);
  const std::vector<double> silence(info.channels);
  return trial.handle() != nullptr && sf_writef_double(trial.handle(), silence.data(), 1) == 1;
}

}  // namespace

bool is_audio_extension(std::string_view extension) {
  return std::ranges::find(kContainers, extension, &Container::extension) != kContainers.end();
}

AudioWriter::AudioWriter(std::ostream& stream, std::string_view extension, const AudioFormat& format,
                         const Shape& shape) {
  constexpr Index kMaxChannels = 1024;  // libsndfile's
  if (shape.size() > 2 || (shape.size() == 2 && (shape.front() < 1 || shape.front() > kMaxChannels))) {
    refuse("shape ", detail::shape_text(shape), " is not (samples) or (channels, samples); write .npy");
  }
  SF_INFO info{.samplerate = format.rate, .channels = shape.size() == 2 ? static_cast<int>(shape.front()) : 1};
  std::vector<int> speakers = format.layout.speakers;
  int container = container_for(extension, element_count(shape) * (format.bits / 8));
  if (container == SF_FORMAT_WAV && !speakers.empty()) container = SF_FORMAT_WAVEX;
  const auto* encoding = std::ranges::find_if(kEncodings, [&](const Encoding& candidate) {
    info.format = container | candidate.code;
    const bool too_wide =
        candidate.bits > format.bits || (candidate.bits == 32 && candidate.floating > format.floating);
    return !too_wide && sf_format_check(&info) != 0;
  });
  if (encoding == kEncodings.end()) refuse("a ", extension, " file cannot hold ", info.channels, " channels");
  check_channel_order(extension, container, info.channels, format.layout);
  if (!encoder_accepts(info)) {
    refuse("a ", extension, " file cannot hold ", info.channels, info.channels == 1 ? " channel" : " channels",
           " at a rate of ", info.samplerate, " Hz; write .wav");
  }
  file_ = std::make_shared<SoundFile>(stream, SFM_WRITE, info);
  if (file_->handle() == nullptr) refuse(sf_strerror(nullptr));
  if (!speakers.empty()) {
    sf_command(file_->handle(), SFC_SET_CHANNEL_MAP_INFO, speakers.data(), std::span(speakers).size_bytes());
  }
  if (!encoding->floating) integer_bits_ = encoding->bits;
  if (encoding->floating && encoding->bits < 64) precision_ = Precision::f32;
}

double AudioWriter::largest_sample() const { return integer_bits_ > 0 ? 1 - std::ldexp(1, 1 - integer_bits_) : 1; }

Index AudioWriter::write(const Array& piece) {
  const Index samples = piece.shape().back();
  const Index channels = piece.rank() == 2 ? piece.shape().front() : 1;
  const double full_scale = std::ldexp(1, integer_bits_ - 1);
  Quantiser quantiser{.lowest = -full_scale, .highest = full_scale - 1};
  std::vector<double> block(kBlockSamples * channels);
  std::vector<int> integers(block.size());
  for (Index first = 0; first < samples; first += kBlockSamples) {
    const Index count = std::min<Index>(kBlockSamples, samples - first);
    visit_numbers(piece, [&](auto numbers) {
      for (Index channel = 0; channel < channels; ++channel) {
        for (Index i = 0; i < count; ++i) block[i * channels + channel] = numbers[channel * samples + first + i];
      }
    });
    // libsndfile takes integers of any width in the high bits of an int.
    for (Index i = 0; integer_bits_ > 0 && i < count * channels; ++i) {
      integers[i] = static_cast<int>(quantiser(block[i] * full_scale)) << (32 - integer_bits_);
    }
    const Index written = integer_bits_ > 0 ? sf_writef_int(file_->handle(), integers.data(), count)
                                            : sf_writef_double(file_->handle(), block.data(), count);
    if (written != count) refuse("its samples could not be written");
  }
  return quantiser.clipped;
}

}  // namespace texfft::cli
