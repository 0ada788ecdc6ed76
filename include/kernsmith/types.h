// What tensors are made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/export.h"

namespace kernsmith {

// A kFloat16 element is an IEEE half, held in a uint16_t.
enum class DataType { kFloat32, kFloat16, kInt8, kUint8, kInt16, kInt32, kInt64 };

KERNSMITH_API size_t ElementSize(DataType type);

// NumPy's name for the type, such as "uint8".
KERNSMITH_API const char* TypeName(DataType type);

// Sizes, outermost first. Tensors are dense and row-major; images are NHWC.
using Shape = std::vector<size_t>;

// How elements stand for numbers: an 8-bit code q means scale * (q - zero_point).
struct TensorFormat {
  DataType type = DataType::kFloat32;
  float scale = 0;
  int32_t zero_point = 0;

  bool operator==(const TensorFormat&) const = default;
};

// A clamp applied to an operator's result.
enum class Activation {
  kNone,
  kRelu,       // [0, infinity)
  kRelu6,      // [0, 6]
  kReluN1To1,  // [-1, 1]
};

enum class Padding {
  kValid,  // Windows stay inside the image.
  kSame,   // The output size is the input size over the stride, rounded up.
};

// How an int32 accumulator becomes an 8-bit code. Each mode gives the same bytes on every CPU.
enum class Requantization {
  kFp32,    // Multiply in f32 and round to nearest-even. The fastest on x86.
  kRndnu,   // The exact product, rounded once with ties up.
  kTflite,  // TensorFlow Lite's reference arithmetic, bit for bit.
};

}  // namespace kernsmith
