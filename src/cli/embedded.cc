#include "src/cli/embedded.h"

#include <libexif/exif-data.h>
#include <minizip/unzip.h>

#include <memory>

#include "src/base/errors.h"

namespace kernsmith::cli {
namespace {

constexpr std::string_view kExifMark("Exif\0\0", 6);

size_t BigEndian(std::string_view bytes) {
  size_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

// A PNG is its mark and then chunks: a length, a name, the data and a checksum.
std::string_view PngChunk(std::string_view png, std::string_view name) {
  for (size_t at = 8; at + 12 <= png.size();) {
    const size_t length = BigEndian(png.substr(at, 4));
    if (length > png.size() - at - 12) break;
    if (png.substr(at + 4, 4) == name) return png.substr(at + 8, length);
    at += length + 12;
  }
  return {};
}

// A JPEG's header is segments: 0xFF, a marker, and a length that counts itself. libexif would stop
// looking at the first comment or table.
std::string_view JpegExif(std::string_view jpeg) {
  constexpr char kExifMarker = '\xE1', kPixelsMarker = '\xDA';
  for (size_t at = 2;
       at + 4 <= jpeg.size() && jpeg[at] == '\xFF' && jpeg[at + 1] != kPixelsMarker;) {
    const std::string_view data = jpeg.substr(at + 4, BigEndian(jpeg.substr(at + 2, 2)) - 2);
    if (jpeg[at + 1] == kExifMarker && data.starts_with(kExifMark)) return data;
    at += jpeg[at + 1] == '\xFF' ? 1 : 4 + data.size();  // A marker may be padded.
  }
  return {};
}

}  // namespace

Result<int> ExifOrientation(std::string_view photo) {
  const std::string block = photo.starts_with("\x89PNG")
                                ? Concat(kExifMark, PngChunk(photo, "eXIf"))
                                : std::string(JpegExif(photo));
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(reinterpret_cast<const uint8_t*>(block.data()),
                              static_cast<unsigned>(block.size())),
      exif_data_unref);
  const ExifEntry* entry =
      exif == nullptr ? nullptr
                      : exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(exif.get());
  const uint32_t orientation = entry->size == 2   ? exif_get_short(entry->data, order)
                               : entry->size == 4 ? exif_get_long(entry->data, order)
                                                  : 1;
  return orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1;
}

Result<std::string> ReadPackedFile(const std::string& path, const std::string& name,
                                   size_t max_bytes) {
  const std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen64(path.c_str()), unzClose);
  unz_file_info64 facts = {};
  if (archive == nullptr || unzLocateFile(archive.get(), name.c_str(), 1) != UNZ_OK ||
      unzGetCurrentFileInfo64(archive.get(), &facts, nullptr, 0, nullptr, 0, nullptr, 0) !=
          UNZ_OK) {
    return InvalidArgument("it does not hold ", Quote(name));
  }
  if (facts.uncompressed_size > max_bytes) {
    return Unsupported(Quote(name), " is past the limit of ", max_bytes, " bytes");
  }
  std::string contents(static_cast<size_t>(facts.uncompressed_size), 0);
  const auto size = static_cast<int>(contents.size());
  if (unzOpenCurrentFile(archive.get()) != UNZ_OK ||
      unzReadCurrentFile(archive.get(), contents.data(), size) != size ||
      unzCloseCurrentFile(archive.get()) != UNZ_OK) {
    return InvalidArgument("its ", Quote(name), " is damaged");
  }
  return contents;
}

}  // namespace kernsmith::cli
