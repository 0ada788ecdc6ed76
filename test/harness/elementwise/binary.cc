#include "src/kernels/elementwise/binary.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include "src/base/quantization.h"
#include "src/base/random.h"
#include "src/kernels/elementwise/binary_params.h"
#include "test/harness/elementwise/awkward_values.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/elementwise/elementwise.h"

namespace kernsmith::testing {
namespace {

// What a kernel must make of two elements.
template <class T>
using Expect = std::function<T(T a, T b, bool clamped)>;

size_t LongestCount(const BinaryKernel& kernel) { return 3 * kernel.tile + 1; }

template <class T>
void CheckLengths(const BinaryKernel& kernel, const BinaryKernelParams& params, const T* a,
                  const T* b, const Expect<T>& expect, unsigned flags) {
  const size_t a_step = (flags & kScalarA) != 0 ? 0 : 1, b_step = (flags & kScalarB) != 0 ? 0 : 1;
  std::vector<T> expected(LongestCount(kernel));
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = expect(a[i * a_step], b[i * b_step], (flags & kClamped) != 0);
  }
  // Against the guard after it, a buffer of each length starts at another alignment. Every length
  // meets that guard; the other one, which only the start of a buffer can touch, takes turns.
  for (size_t count = 0; count <= expected.size(); ++count) {
    for (const Guard guard : kBothGuards) {
      if (guard == Guard::kBefore && (count & 1) != ((flags & kClamped) != 0)) continue;
      const GuardedBuffer<T> x(a_step == 0 ? 1 : count, guard), y(b_step == 0 ? 1 : count, guard);
      const GuardedBuffer<T> separate(count, guard);
      for (const auto* output : {&separate, &x, &y}) {
        if ((output == &x && a_step == 0) || (output == &y && b_step == 0)) continue;
        std::copy_n(a, x.size(), x.data());
        std::copy_n(b, y.size(), y.data());
        kernel.run(count, x.data(), y.data(), output->data(), params, flags);
        ASSERT_TRUE(SameValues(output->data(), expected.data(), count))
            << "flags " << flags << (output == &separate ? "" : ", in place");
      }
    }
  }
}

// Each form, clamped and not, at every length. The operands have LongestCount elements or more.
template <class T>
void CheckForms(const BinaryKernel& kernel, const BinaryKernelParams& params, const T* a,
                const T* b, const Expect<T>& expect) {
  for (const unsigned operands : {kVectorVector, kScalarA, kScalarB}) {
    CheckLengths(kernel, params, a, b, expect, operands);
    CheckLengths(kernel, params, a, b, expect, operands | kClamped);
  }
}

// Floats and int32: all pairs of awkward values, then random ones.
template <class T>
void CheckNumbers(const BinaryKernel& kernel, const std::vector<T>& awkward, T (*draw)(Random&),
                  T (*compute)(BinaryOp, T, T, const BinaryParams&)) {
  const TensorFormat format = {kernel.type};
  const BinaryParams open = {format, format, format};
  const BinaryParams clamp = {format, format, format, -2.3f, 60.1f};
  const Expect<T> expect = [&](T a, T b, bool clamped) {
    return compute(kernel.op, a, b, clamped ? clamp : open);
  };
  const auto params = MakeBinaryKernelParams(kernel.op, clamp, Requantization::kFp32);
  ASSERT_TRUE(IsOk(params));

  std::vector<T> a, b;
  const auto add_pair = [&](T x, T y) {
    if constexpr (std::is_same_v<T, float>) {
      const bool tiny =
          IsSubnormal(x) || IsSubnormal(y) || std::abs(expect(x, y, false)) <= 0x1p-126f;
      if (tiny && FlushesSubnormals(kernel.info) && (x != 0 || y != 0)) return;
    }
    a.push_back(x);
    b.push_back(y);
  };
  Random random;
  while (a.size() < 2 * LongestCount(kernel) + 200) {
    const T x = draw(random);
    add_pair(x, a.size() % 5 == 4 ? awkward[a.size() % awkward.size()] : draw(random));
    add_pair(draw(random), x);
  }
  CheckForms(kernel, *params, a.data(), b.data(), expect);

  for (const T x : awkward) {
    for (const T y : awkward) add_pair(x, y);
  }
  for (const bool clamped : {false, true}) {
    std::vector<T> actual(a.size()), expected(a.size());
    for (size_t i = 0; i < a.size(); ++i) expected[i] = expect(a[i], b[i], clamped);
    const unsigned flags = clamped ? kClamped : kVectorVector;
    kernel.run(a.size(), a.data(), b.data(), actual.data(), *params, flags);
    ASSERT_TRUE(SameValues(actual.data(), expected.data(), a.size())) << "flags " << flags;
    for (size_t i = 0; i < a.size(); ++i) kernel.run(1, &a[i], &b[i], &actual[i], *params, flags);
    ASSERT_TRUE(SameValues(actual.data(), expected.data(), a.size())) << "in the tail";
  }
}

constexpr size_t kCodePairs = 65536;

struct Formats {
  float a_scale, b_scale, output_scale;
  int32_t a_zero, b_zero, output_zero;  // For int8.
  bool subtracts;
};

constexpr Formats kFormats[] = {
    {0.0213f, 0.0347f, 0.0411f, -9, 14, 5, false},
    {0.052f, 2.39f, 0.112f, 127, -128, 100, true},   // Results mostly saturate.
    {0.25f, 0.25f, 0.5f, -128, -128, -128, false},   // Half of the sums are ties.
    {1.27f, 1.2701f, 0.0103f, 3, 0, -1, true},       // LinearSum's coarsest weights.
    {3e7f, 3.0000002e7f, 1.7f, 20, -20, 0, false},   // Beyond them; huge terms cancel.
    {1e-11f, 0.0073f, 0.0019f, 0, 127, 127, false},  // One operand all but vanishes.
    {0.9f, 0.7f, 0.05f, 0, 0, -128, false},  // A square magnifies any rounding of its operands.
    {0, 0, 1e-30f, 1, 2, 3, true},
};

BinaryParams CodeParams(const Formats& f, DataType type) {
  const TensorFormat output = Recode({DataType::kInt8, f.output_scale, f.output_zero}, type);
  return {Recode({DataType::kInt8, f.a_scale, f.a_zero}, type),
          Recode({DataType::kInt8, f.b_scale, f.b_zero}, type), output};
}

// The reference's uint8 code for each 256 * a + b. Many kernels share each table.
const std::vector<uint8_t>& ReferenceCodes(BinaryOp op, Requantization mode,
                                           const Formats& formats) {
  static std::map<std::tuple<BinaryOp, Requantization, const Formats*>, std::vector<uint8_t>>
      tables;
  std::vector<uint8_t>& table = tables[{op, mode, &formats}];
  const BinaryParams params = CodeParams(formats, DataType::kUint8);
  for (size_t pair = table.size(); pair < kCodePairs; ++pair) {
    table.push_back(reference::BinaryCode(op, pair / 256, pair % 256, params, mode));
  }
  return table;
}

// What LinearSum's formula gives for uint8 codes.
int64_t LinearCode(const LinearSum& sum, int32_t a, int32_t b) {
  const int64_t terms = (a - 128) * sum.a_weight + (b - 128) * sum.b_weight;
  return std::clamp(static_cast<int32_t>(sum.bias + 256 * terms) >> sum.shift, -128, 127) + 128;
}

void CheckCodes(const BinaryKernel& kernel, const Formats& formats, Requantization mode,
                bool every_form) {
  SCOPED_TRACE(::testing::Message() << "formats " << &formats - kFormats);
  const BinaryOp op =
      kernel.op == BinaryOp::kAdd && formats.subtracts ? BinaryOp::kSubtract : kernel.op;
  BinaryParams clamp = CodeParams(formats, kernel.type);
  constexpr int32_t kBelowZero = 20, kAboveZero = 31;
  clamp.min = -kBelowZero * formats.output_scale;
  clamp.max = kAboveZero * formats.output_scale;
  const auto params = MakeBinaryKernelParams(op, clamp, mode);
  ASSERT_TRUE(IsOk(params));

  // The bytes of an int8 kernel are those of uint8 codes with the top bit flipped.
  const uint8_t flip = kernel.type == DataType::kInt8 ? 0x80 : 0;
  std::vector<uint8_t> a(kCodePairs), b(kCodePairs), actual(kCodePairs);
  for (size_t pair = 0; pair < kCodePairs; ++pair) {
    a[pair] = (pair / 256) ^ flip;
    b[pair] = (pair % 256) ^ flip;
  }
  kernel.run(kCodePairs, a.data(), b.data(), actual.data(), *params, kVectorVector);

  const std::vector<uint8_t>& expected = ReferenceCodes(op, mode, formats);
  const int32_t tolerance = reference::CodeTolerance(op, mode);
  // Where the reference allows a choice, every ISA must still make the same one.
  const bool linear = kernel.is_linear_sum && params->sum.shift != 0;
  for (size_t pair = 0; pair < kCodePairs; ++pair) {
    const int32_t code = actual[pair] ^ flip;
    if (std::abs(code - expected[pair]) > tolerance ||
        (linear && code != LinearCode(params->sum, pair / 256, pair % 256))) {
      FAIL() << "as uint8, " << pair / 256 << " and " << pair % 256 << " give " << code
             << "; the reference gives " << +expected[pair];
    }
  }
  if (!every_form) return;

  const int32_t zero = formats.output_zero + 128;
  const Expect<uint8_t> expect = [&](uint8_t x, uint8_t y, bool clamped) {
    const int32_t code = actual[256 * (x ^ flip) + (y ^ flip)] ^ flip;
    return (clamped ? std::clamp(code, zero - kBelowZero, zero + kAboveZero) : code) ^ flip;
  };
  Random random;
  a = random.Ints<uint8_t>(LongestCount(kernel), 0, 255);
  b = random.Ints<uint8_t>(LongestCount(kernel), 0, 255);
  CheckForms(kernel, *params, a.data(), b.data(), expect);
}

float DrawFloat(Random& random) {
  const auto any = std::bit_cast<float>(static_cast<uint32_t>(random.Bits()));
  return random.Int(0, 3) == 0 ? any : random.Float(-50, 50);
}

uint16_t DrawHalf(Random& random) {
  const auto any = static_cast<uint16_t>(random.Bits());
  return random.Int(0, 1) == 0 ? any : reference::ToHalf(random.Float(-50, 50));
}

int32_t DrawInt32(Random& random) {
  return static_cast<int32_t>(random.Bits()) >> random.Int(0, 31);
}

}  // namespace

void CheckKernel(const BinaryKernel& kernel) {
  if (kernel.type == DataType::kFloat32) {
    CheckNumbers(kernel, AwkwardFloats(), DrawFloat, reference::BinaryFloat);
  } else if (kernel.type == DataType::kFloat16) {
    CheckNumbers(kernel, AwkwardHalves(), DrawHalf, reference::BinaryHalf);
  } else if (kernel.type == DataType::kInt32) {
    CheckNumbers<int32_t>(kernel, {0, 1, -1, 7, 46341, 65536, INT32_MAX, INT32_MIN}, DrawInt32,
                          [](BinaryOp, int32_t a, int32_t b, const BinaryParams& params) {
                            return reference::MultiplyInt32(a, b, params);
                          });
  } else {
    for (const Formats& formats : kFormats) {
      // Additions leave their main path at the largest ratios.
      const bool takes_fallback = kernel.op == BinaryOp::kAdd && formats.a_scale > 1e6f;
      const bool every_form = &formats == kFormats || takes_fallback;
      CheckCodes(kernel, formats, kernel.info.requantization, every_form);
      // These have no variant for each mode: their parameters tell the modes apart.
      if (kernel.op == BinaryOp::kMinimum || kernel.op == BinaryOp::kMaximum ||
          kernel.op == BinaryOp::kSquaredDifference) {
        CheckCodes(kernel, formats, Requantization::kTflite, every_form);
      }
    }
  }
}

}  // namespace kernsmith::testing
