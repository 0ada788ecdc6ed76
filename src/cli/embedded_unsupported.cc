// For the platforms that have no libexif and no minizip.

#include "src/base/errors.h"
#include "src/cli/embedded.h"

namespace kernsmith::cli {

Result<int> ExifOrientation(std::string_view photo) {
  const std::string_view mark =
      photo.starts_with("\x89PNG") ? "eXIf" : std::string_view("Exif\0\0", 6);
  if (photo.find(mark) == std::string_view::npos) return 1;
  return Unsupported("this build cannot read EXIF; turn the photo upright and save it without");
}

Result<std::string> ReadPackedFile(const std::string&, const std::string& name, size_t) {
  return Unsupported("this build cannot unpack ", Quote(name));
}

}  // namespace kernsmith::cli
