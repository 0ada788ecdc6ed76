// What tensors are made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/export.h"

namespace kernsmith {

enum class DataType {
  kFloat32,
  kFloat16,  // An IEEE half, held in a uint16_t.
  kInt8,
  kUint8,
  kInt16,
  kInt32,
  kInt64,
  kBool,       // A byte that is 0 or 1.
  kComplex64,  // Two float32: the real part, then the imaginary.
  kUint32,
  kBfloat16,  // The upper half of a float32.
  // For constants only. Two's complement, packed with the first element in a byte's lowest bits.
  kInt4,
  kInt2,
};

// In bytes; 1 for the types that are smaller.
KERNSMITH_API size_t ElementSize(DataType type);

// The bytes that this many packed elements take, or SIZE_MAX if that overflows.
KERNSMITH_API size_t ByteSize(DataType type, size_t elements);

// NumPy's name for the type, such as "uint8".
KERNSMITH_API const char* TypeName(DataType type);

// Sizes, outermost first. Tensors are dense and row-major; images are NHWC.
using Shape = std::vector<size_t>;

// How elements stand for numbers: a code q means scale * (q - zero_point). Codes are 8-bit or
// int16, and in weights also int4 or int2.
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
  kFp32,   // Multiply in f32 and round to nearest-even. The fastest on x86.
  kRndnu,  // The exact product, rounded once with ties up.
  // The formulas of TensorFlow Lite 2.19's reference kernels, overflows and all. LiteRT's default,
  // XNNPACK, rounds otherwise. docs/operators.md says which operators give exactly their bytes.
  kTflite,
};

}  // namespace kernsmith
