// What photos and models carry inside them. Only Linux builds have the libraries that read it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "kernsmith/status.h"

namespace kernsmith::cli {

// The EXIF orientation of a JPEG or PNG, from 1 to 8. It is 1 for a photo that has none.
Result<int> ExifOrientation(std::string_view photo);

// A file of the ZIP archive that ends the file at `path`.
Result<std::string> ReadPackedFile(const std::string& path, const std::string& name,
                                   size_t max_bytes);

}  // namespace kernsmith::cli
