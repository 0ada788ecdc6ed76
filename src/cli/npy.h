// NumPy's .npy files.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith::cli {

struct NpyArray {
  DataType type = {};  // float32 stands for float64 too.
  Shape shape;
  std::string_view data;  // Part of the file, with exactly the shape's elements.
  bool is_float64 = false, is_big_endian = false, is_fortran_order = false;
};

bool IsNpy(std::string_view file);

// Takes every header version.
Result<NpyArray> ParseNpy(std::string_view file);

// Writes the elements as a tensor of the array's type and shape holds them.
void CopyElements(const NpyArray& array, std::byte* tensor);

// What goes before the data.
std::string NpyHeader(DataType type, const Shape& shape);

}  // namespace kernsmith::cli
