#include "test/harness/matmul/matmul_case.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "test/reference/matmul/matmul.h"

namespace kernsmith::testing {
namespace {

using enum MatMulOperand;
using enum MatMulType;
using reference::MatrixOffset;

constexpr unsigned char kUntouched = 0xA5;  // What a GuardedBuffer starts as.

size_t Rows(const MatMulParams& params, MatMulOperand operand) {
  return operand == kB ? params.k : params.m;
}

size_t Columns(const MatMulParams& params, MatMulOperand operand) {
  return operand == kA ? params.k : params.n;
}

size_t ElementBytes(MatMulType type, MatMulOperand operand) {
  if (operand == kC) return type == kF16 || type == kS8S16 ? 2 : 4;
  if (type == kF32) return 4;
  return type == kF16 || type == kS16S32 ? 2 : 1;
}

// Up to the last element, and not the gap after it.
size_t MatrixBytes(const MatMulParams& params, MatMulOperand operand) {
  const size_t rows = Rows(params, operand);
  const size_t columns = Columns(params, operand);
  if (rows == 0 || columns == 0) return 0;
  return (MatrixOffset(params, operand, rows - 1, columns - 1) + 1) *
         ElementBytes(params.type, operand);
}

double HalfValue(uint32_t bits) {
  const uint32_t exponent = bits >> 10 & 31;
  const uint32_t fraction = bits & 1023;
  if (exponent == 31) return NAN;  // No test expects an infinity.
  const uint64_t units = exponent == 0 ? fraction : uint64_t{1024 + fraction} << (exponent - 1);
  return static_cast<double>(units) * ((bits & 0x8000) != 0 ? -0x1p-24 : 0x1p-24);
}

struct Element {
  uint32_t bits;
  double number;
};

Element DrawInteger(int32_t least, int32_t greatest, Values values, Random& random) {
  int32_t code = least;
  if (values == Values::kExtremes) code = random.Pick({least, greatest});
  if (values == Values::kAny) code = random.Int(least, greatest);
  if (values == Values::kAboveLeast) code = random.Int(least + 1, greatest);
  return {static_cast<uint32_t>(code), static_cast<double>(code)};
}

Element Draw(MatMulType type, Values values, Random& random) {
  if (type == kF32) {
    const float number =
        values == Values::kAny ? random.Float(-4, 4) : static_cast<float>(random.Int(-9, 9));
    return {std::bit_cast<uint32_t>(number), number};
  }
  if (type == kF16) {
    // Any magnitude below 2, subnormals included; or 0, 1 and 2.
    const uint32_t magnitude =
        values == Values::kAny ? random.Int(0u, 0x3FFFu) : random.Pick({0u, 0x3C00u, 0x4000u});
    const uint32_t bits = magnitude | random.Pick({0u, 0x8000u});
    return {bits, HalfValue(bits)};
  }
  if (type == kS16S32) return DrawInteger(INT16_MIN, INT16_MAX, values, random);
  if (type == kQu8S32) return DrawInteger(0, UINT8_MAX, values, random);
  return DrawInteger(INT8_MIN, INT8_MAX, values, random);
}

std::vector<double> Fill(const MatMulParams& params, MatMulOperand operand, Values values,
                         unsigned char* storage, Random& random) {
  const size_t size = ElementBytes(params.type, operand);
  const size_t rows = Rows(params, operand);
  const size_t columns = Columns(params, operand);
  const int zero_point = operand == kA ? params.a_zero_point : params.b_zero_point;
  std::vector<double> numbers(rows * columns);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      const Element element = Draw(params.type, values, random);
      std::memcpy(storage + MatrixOffset(params, operand, row, column) * size, &element.bits, size);
      numbers[row * columns + column] = element.number - zero_point;
    }
  }
  return numbers;
}

double Decode(MatMulType type, const unsigned char* element) {
  if (ElementBytes(type, kC) == 2) {
    uint16_t bits = 0;
    std::memcpy(&bits, element, sizeof(bits));
    return type == kF16 ? HalfValue(bits) : static_cast<int16_t>(bits);
  }
  int32_t bits = 0;
  std::memcpy(&bits, element, sizeof(bits));
  return type == kF32 ? double{std::bit_cast<float>(bits)} : bits;
}

double Wrap(MatMulType type, double sum) {
  if (type == kF32 || type == kF16) return sum;
  const auto whole = static_cast<int64_t>(sum);
  return type == kS8S16 ? static_cast<int16_t>(whole) : static_cast<int32_t>(whole);
}

// (K + 1) * epsilon * the sum of absolute products, and the rounding of an f16 output. Each f16
// rounding can also lose half of the smallest subnormal.
double Tolerance(const MatMulParams& params, bool sums_in_f16, double sum, double magnitude) {
  const auto roundings = static_cast<double>(params.k + 1);
  if (sums_in_f16) return roundings * (0x1p-11 * magnitude + 0x1p-25);
  const double summing = roundings * 0x1p-24 * magnitude;
  return params.type == kF32 ? summing : summing + (std::abs(sum) + summing) * 0x1p-11 + 0x1p-25;
}

::testing::AssertionResult Failure(const MatMulParams& params) {
  return ::testing::AssertionFailure()
         << "M " << params.m << ", N " << params.n << ", K " << params.k << ", transposes "
         << params.transpose_a << " " << params.transpose_b << ", strides " << params.a_stride
         << " " << params.b_stride << " " << params.c_stride << ": ";
}

}  // namespace

MatMulCase::MatMulCase(const MatMulParams& params, Values a_values, Values b_values, Guard guard,
                       Random& random)
    : params_(params),
      exact_((params.type != kF32 && params.type != kF16) ||
             (a_values != Values::kAny && b_values != Values::kAny)),
      a_(MatrixBytes(params, kA), guard),
      b_(MatrixBytes(params, kB), guard),
      c_(MatrixBytes(params, kC), guard),
      a_numbers_(Fill(params, kA, a_values, a_.data(), random)),
      b_numbers_(Fill(params, kB, b_values, b_.data(), random)) {}

void MatMulCase::Spoil(MatMulOperand operand) const {
  for (unsigned char& byte : operand == kA ? a_ : b_) byte = kUntouched;
}

::testing::AssertionResult MatMulCase::HoldsProduct(bool sums_in_f16) const {
  const size_t m = params_.m;
  const size_t n = params_.n;
  const size_t size = ElementBytes(params_.type, kC);
  const auto product = reference::MultiplyMatrices(m, n, params_.k, a_numbers_, b_numbers_);
  for (size_t row = 0; row < m; ++row) {
    for (size_t column = 0; column < n; ++column) {
      const size_t i = row * n + column;
      const double expected = Wrap(params_.type, product.sums[i]);
      const double actual =
          Decode(params_.type, &c_[MatrixOffset(params_, kC, row, column) * size]);
      if (actual == expected) continue;
      if (exact_ || !(std::abs(actual - expected) <=
                      Tolerance(params_, sums_in_f16, expected, product.magnitudes[i]))) {
        return Failure(params_) << "C(" << row << ", " << column << ") is " << actual << ", not "
                                << expected;
      }
    }
  }
  for (size_t row = 1; n != 0 && params_.c_stride != 0 && row < m; ++row) {
    for (size_t i = ((row - 1) * params_.c_stride + n) * size; i < row * params_.c_stride * size;
         ++i) {
      if (c_[i] != kUntouched) return Failure(params_) << "wrote in the gap before row " << row;
    }
  }
  return ::testing::AssertionSuccess();
}

void VaryStorage(MatMulParams& params, bool may_transpose, Random& random) {
  if (params.type == kQu8S32) {
    params.a_zero_point = random.Pick<uint8_t>({0, 128, 255, random.Int<uint8_t>(0, 255)});
    params.b_zero_point = random.Pick<uint8_t>({0, 128, 255, random.Int<uint8_t>(0, 255)});
  }
  if (params.layout != MatMulLayout::kRowMajor) return;
  params.transpose_a = may_transpose && random.Int(0, 2) == 0;
  params.transpose_b = may_transpose && random.Int(0, 2) == 0;
  const auto stride = [&](size_t length) {
    return random.Pick<size_t>({0, length, length + random.Int<size_t>(1, 9)});
  };
  params.a_stride = stride(params.transpose_a ? params.m : params.k);
  params.b_stride = stride(params.transpose_b ? params.k : params.n);
  params.c_stride = stride(params.n);
}

}  // namespace kernsmith::testing
