#include <libexif/exif-data.h>

#include <texfft/cli/formats/image_codecs.hpp>

namespace texfft::cli {

int exif_orientation(std::span<const std::uint8_t> block) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_data(block.data(), block.size()),
                                                            exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 0;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

}  // namespace texfft::cli
