#include "src/kernels/lowbit/lowbit_quantize.h"

#include <cmath>
#include <type_traits>
#include <vector>

#include "kernsmith/types.h"
#include "src/base/random.h"
#include "src/base/sizes.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/lowbit/lowbit.h"

namespace kernsmith::testing {
namespace {

std::vector<float> DrawRow(Random& random, size_t count) {
  const float largest = random.Pick<float>({254, 254, 0.37F, 5, 3e38F, 1e-30F, 0, INFINITY, NAN});
  std::vector<float> values =
      random.Floats(count, random.Pick<float>({-1, -0.1F, 0}), random.Pick<float>({1, 1, 0}));
  for (float& value : values) {
    if (std::isfinite(largest)) value *= largest;
    if (largest == 254) value = std::round(value);  // With symmetric codes, odd numbers are ties.
  }
  values[random.Int<size_t>(0, count - 1)] = random.Pick({largest, -largest});
  return values;
}

template <class Code>
void CheckRow(const LowbitQuantizeKernel& kernel, DataType type, size_t count, Random& random) {
  const std::vector<float> values = DrawRow(random, count);
  const size_t begin = random.Pick<size_t>({0, random.Int<size_t>(0, count)});
  const size_t end = random.Pick<size_t>({count, random.Int(begin, count)});
  const bool symmetric = random.Pick({false, true});
  const int32_t offset = random.Pick({0, 2, 8});
  SCOPED_TRACE(::testing::Message() << count << " values to " << TypeName(type));

  const reference::QuantizedRow row = reference::QuantizeRow(values, symmetric);
  const int32_t shift = sizeof(Code) == 2 ? -row.zero_point : std::is_signed_v<Code> ? 0 : 128;
  std::vector<Code> expected(RoundUp(end - begin, kChunkDepth));
  std::vector<int32_t> expected_corrections(offset == 0 ? 0 : expected.size() / kChunkDepth);
  int32_t row_correction = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const int32_t code = (begin + i < end ? row.codes[begin + i] : row.zero_point) + shift;
    expected[i] = static_cast<Code>(code);
    if (offset != 0) expected_corrections[i / kChunkDepth] -= offset * code;
    row_correction -= offset * code;
  }
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<float> input(values, guard);
    const GuardedBuffer<Code> codes(expected.size(), guard);
    const GuardedBuffer<int32_t> corrections(expected_corrections.size(), guard);
    const RowQuantization found = kernel.run({input.data(), count, begin, end, symmetric, type,
                                              codes.data(), offset, corrections.data()});
    ASSERT_TRUE(std::isnan(row.scale) ? std::isnan(found.scale) : found.scale == row.scale)
        << found.scale << " for " << row.scale;
    ASSERT_EQ(found.zero_point, row.zero_point + shift);
    ASSERT_EQ(found.correction, row_correction);
    ASSERT_TRUE(SameElements(codes, expected));
    ASSERT_TRUE(SameElements(corrections, expected_corrections));
  }
}

}  // namespace

void CheckKernel(const LowbitQuantizeKernel& kernel) {
  Random random;
  for (size_t round = 0; round < 300 && !::testing::Test::HasFailure(); ++round) {
    const size_t count = 1 + round % 100;
    CheckRow<int8_t>(kernel, DataType::kInt8, count, random);
    CheckRow<uint8_t>(kernel, DataType::kUint8, count, random);
    CheckRow<int16_t>(kernel, DataType::kInt16, count, random);
  }
}

}  // namespace kernsmith::testing
