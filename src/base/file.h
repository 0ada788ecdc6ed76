// Reading a whole file.
#pragma once

#include <cstddef>
#include <string>

#include "kernsmith/status.h"
#include "src/base/buffer.h"

namespace kernsmith {

// A file of more than `max_bytes` is refused unread. Errors name the file.
Result<Buffer> ReadFile(const std::string& path, size_t max_bytes);

}  // namespace kernsmith
