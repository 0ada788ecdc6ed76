#include "src/cli/classes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/base/quantization.h"

namespace kernsmith::cli {
namespace {

float NumberAt(const TensorFormat& format, InputBuffer data, size_t i) {
  if (format.type == DataType::kFloat32) return reinterpret_cast<const float*>(data.data())[i];
  const int32_t code = IsInt16Codes(format) ? reinterpret_cast<const int16_t*>(data.data())[i]
                       : format.type == DataType::kInt8 ? std::to_integer<int8_t>(data[i])
                                                        : std::to_integer<uint8_t>(data[i]);
  return static_cast<float>(code - format.zero_point) * (format.scale > 0 ? format.scale : 1);
}

}  // namespace

size_t ClassCount(const TensorInfo& output) {
  const DataType type = output.format.type;
  if (output.shape.empty() || output.bytes == 0 ||
      !(IsQuantized(type) || IsInt16Codes(output.format) || type == DataType::kFloat32)) {
    return 0;
  }
  const size_t elements = output.bytes / ElementSize(type);
  const size_t row = output.shape.size() == 1 ? elements : elements / output.shape[0];
  return row > 1 && std::ranges::count(output.shape, row) > 0 ? row : 0;
}

std::vector<std::vector<ClassScore>> TopClasses(const TensorInfo& output, InputBuffer data,
                                                size_t count) {
  const size_t classes = ClassCount(output);
  const size_t elements = classes == 0 ? 0 : output.bytes / ElementSize(output.format.type);
  std::vector<std::vector<ClassScore>> items;
  std::vector<ClassScore> row(classes);
  for (size_t first = 0; first < elements; first += classes) {
    for (size_t i = 0; i < classes; ++i) row[i] = {i, NumberAt(output.format, data, first + i)};
    std::ranges::sort(row, {}, [](const ClassScore& entry) {
      return std::pair(std::isnan(entry.score) ? INFINITY : -entry.score, entry.index);
    });
    items.emplace_back(row.data(), row.data() + std::min(count, classes));
  }
  return items;
}

}  // namespace kernsmith::cli
