// The elementwise operations on two operands. kernsmith/binary.h runs them.
#pragma once

namespace kernsmith {

// Each takes float32 and, unless noted, float16, int8 and uint8.
enum class BinaryOp {
  kAdd,
  kSubtract,
  kMultiply,  // Also int32, which wraps.
  kDivide,
  kMinimum,  // NaN if either operand is, and -0 is below +0.
  kMaximum,
  kSquaredDifference,
  kCopySign,  // The magnitude of a with the sign of b. Only float32.
  kPrelu,     // a if it is not negative, otherwise a * b. Not float16.
};

}  // namespace kernsmith
