// NumPy's .npy files.
#pragma once

#include <string>
#include <string_view>

#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith::cli {

struct NpyArray {
  DataType type = {};
  Shape shape;
  std::string_view data;  // Part of the file, with exactly the shape's bytes.
};

bool IsNpy(std::string_view file);

// Takes every header version. Fortran order and big-endian data are refused by name.
Result<NpyArray> ParseNpy(std::string_view file);

// What goes before the data.
std::string NpyHeader(DataType type, const Shape& shape);

}  // namespace kernsmith::cli
