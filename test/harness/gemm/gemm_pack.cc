// Checks a packer, element by element, between two layouts that its route takes.

#include "src/kernels/gemm/gemm_pack.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

using enum PackRoute;
using Order = OperandLayout::Order;

struct Case {
  size_t lines;
  size_t depth;
  size_t padded_depth;
  OperandLayout from;
  OperandLayout to;
};

void DrawTypes(PackConversion conversion, Case& test, Random& random) {
  using enum DataType;
  const auto any_byte = [&] { return random.Pick({kInt8, kUint8}); };
  const DataType types[][2] = {{kFloat32, kFloat32},
                               {kInt16, kInt16},
                               {any_byte(), any_byte()},
                               {any_byte(), kInt16},
                               {kFloat16, kFloat32}};
  test.from.type = types[static_cast<size_t>(conversion)][0];
  test.to.type = types[static_cast<size_t>(conversion)][1];
  test.from.zero_point = random.Int(0, 255) - (test.from.type == kInt8 ? 128 : 0);
}

Case Draw(const GemmPackKernel& packer, Random& random) {
  const size_t block = packer.block;
  Case test = {.lines = random.Pick({random.Int<size_t>(1, 9), random.Int<size_t>(1, 140)}),
               .depth = random.Pick({random.Int<size_t>(1, 9), random.Int<size_t>(1, 70)})};
  PackRoute route = packer.route;
  if (route == kElements) route = random.Pick({kRuns, kSlabsToPanels, kRowsToPanels, kSlabsToRows});
  const bool from_slabs = route == kSlabsToPanels || route == kSlabsToRows || route == kBlockSums ||
                          (route == kRuns && block == 1 && random.Int(0, 1) == 0);
  test.from = from_slabs ? OperandLayout{.order = Order::kSlabs, .group = block}
                         : OperandLayout{.width = block};
  test.to = test.from;
  if (route == kSlabsToPanels || route == kRowsToPanels) {
    test.to = {.width = packer.lines * random.Int<size_t>(1, 3), .group = packer.group};
    if (packer.route == kElements) test.to = {.width = 3, .group = 2};
  } else if (route == kSlabsToRows) {
    test.to = {};
  } else if (block > 1 && !from_slabs) {
    test.to = {.width = route == kRuns ? block : packer.lines, .group = packer.group};
    test.lines = RoundUp(test.lines, block);
  }
  test.depth = RoundUp(test.depth, block);
  const bool may_pad = block == 1 && !test.to.IsSlabs();
  test.padded_depth =
      RoundUp(test.depth, test.to.group * (may_pad && random.Int(0, 1) == 0 ? 4 : 1));
  test.from.stride = (from_slabs ? test.lines : test.depth) * block + random.Pick<size_t>({0, 3});
  test.to.stride = test.to.IsSlabs() ? test.lines : test.padded_depth * test.to.width;
  DrawTypes(packer.conversion, test, random);
  if (route == kBlockSums) test.from.type = DataType::kInt8;
  if (packer.finds_excess) test.to.type = DataType::kInt8;
  return test;
}

// The bits of an element, or the number if it is a byte.
int64_t Element(DataType type, const uint8_t* elements, size_t index) {
  uint32_t bits = 0;
  std::memcpy(&bits, elements + index * ElementSize(type), ElementSize(type));
  return type == DataType::kInt8 ? int64_t{static_cast<int8_t>(bits)} : int64_t{bits};
}

int64_t Converted(const Case& test, int64_t element) {
  if (test.from.type == test.to.type) return element;
  if (test.to.type == DataType::kInt16) return (element - test.from.zero_point) & 0xFFFF;
  if (test.to.type != DataType::kFloat32) {
    return element + (test.to.type == DataType::kUint8 ? 128 : -128);
  }
  const int exponent = static_cast<int>(element >> 10 & 31);
  const auto mantissa = static_cast<float>((element & 1023) + (exponent == 0 ? 0 : 1024));
  const float magnitude = std::ldexp(mantissa, (exponent == 0 ? 1 : exponent) - 25);
  return std::bit_cast<uint32_t>(element >> 15 != 0 ? -magnitude : magnitude);
}

void Check(const GemmPackKernel& packer, const Case& test, Random& random) {
  const bool copies = packer.route != kRowSums && packer.route != kBlockSums;
  const Guard guard = random.Pick({Guard::kBefore, Guard::kAfter, Guard::kAfter});
  const size_t count = test.from.Offset(test.lines - 1, test.depth - 1) + 1;
  std::vector<uint8_t> bytes = random.Ints<uint8_t>(count * ElementSize(test.from.type), 0, 255);
  if (test.from.type == DataType::kFloat16) {
    for (size_t i = 1; i < bytes.size(); i += 2) bytes[i] &= 0xFB;  // Finite.
  }
  const GuardedBuffer<uint8_t> source(bytes, guard);
  const GuardedBuffer<uint8_t> target(
      RoundUp(test.lines, test.to.width) * test.padded_depth * ElementSize(test.to.type), guard);
  const GuardedBuffer<int32_t> excess(RoundUp(test.lines, 16) * packer.block, guard);
  const int32_t other_zero_point = random.Int(1, 255);
  packer.run({test.lines, test.depth, source.data(), &test.from, target.data(), &test.to,
              excess.data(), other_zero_point, sizeof(int32_t)});

  for (size_t line = 0; line < test.lines; ++line) {
    int64_t sum = 0;
    for (size_t k = 0; k < test.padded_depth; ++k) {
      int64_t expected = 0;
      if (k < test.depth) {
        expected = Element(test.from.type, source.data(), test.from.Offset(line, k));
        if (copies) expected = Converted(test, expected);
        sum += expected - (packer.route == kRowSums ? test.from.zero_point : 0);
      }
      if (copies && Element(test.to.type, target.data(), test.to.Offset(line, k)) != expected) {
        FAIL() << "line " << line << ", depth " << k << " is not " << expected;
      }
    }
    for (size_t i = 0; i < packer.block && packer.finds_excess; ++i) {
      ASSERT_EQ(excess[line * packer.block + i], sum * other_zero_point) << "line " << line;
    }
  }
}

}  // namespace

void CheckKernel(const GemmPackKernel& packer) {
  Random random;
  for (int round = 0; round < 60; ++round) {
    const Case test = Draw(packer, random);
    ASSERT_NO_FATAL_FAILURE(Check(packer, test, random))
        << test.lines << " lines by " << test.depth << ", into width " << test.to.width;
  }
}

}  // namespace kernsmith::testing
