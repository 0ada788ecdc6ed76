#include "src/kernels/reduce/softmax.h"

#include <cmath>
#include <cstdint>
#include <vector>

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/harness/reduce/floats.h"
#include "test/reference/reduce/reduce.h"

namespace kernsmith::testing {
namespace {

// Runs between each pair of guards, once in place.
template <class Element>
std::vector<Element> RunSoftmax(const SoftmaxKernel& kernel, SoftmaxArgs args,
                                const std::vector<Element>& values, Guard guard) {
  const GuardedBuffer<Element> input(values, guard), output(values.size(), guard);
  args.input = input.data();
  args.output = output.data();
  kernel.run(args);
  args.output = input.data();
  kernel.run(args);
  EXPECT_EQ(std::memcmp(input.data(), output.data(), values.size() * sizeof(Element)), 0)
      << "in place, " << args.rows << " x " << args.columns;
  return output.ToVector();
}

std::vector<size_t> Lengths(size_t longest) {
  std::vector<size_t> lengths = {longest};
  for (size_t length = 1; length <= 70; ++length) lengths.push_back(length);
  return lengths;
}

void CheckFloats(const SoftmaxKernel& kernel) {
  const bool takes_log = kernel.operation == SoftmaxOperation::kLogFloats;
  Random random;
  Fingerprint fingerprint;
  for (const size_t columns : Lengths(5000)) {
    const size_t rows = random.Int<size_t>(1, columns > 100 ? 2 : 35);
    const float beta = random.Pick({0.3f, 1.0f, 1.0f, 2.0f});
    // An offset far from 0 overflows unless the kernel subtracts the row's true maximum.
    const float offset = random.Pick({0.0f, 1000.0f, -1000.0f});
    std::vector<float> values = random.Floats(rows * columns, offset - 5, offset + 5);
    for (const float special : {-INFINITY, -INFINITY, columns > 100 ? 0 : NAN}) {
      if (special != 0) values[random.Int<size_t>(0, values.size() - 1)] = special;
    }
    for (const Guard guard : kBothGuards) {
      const auto output =
          RunSoftmax(kernel, {.rows = rows, .columns = columns, .beta = beta}, values, guard);
      for (size_t row = 0; row < rows; ++row) {
        const std::vector<float> logits(&values[row * columns], &values[row * columns] + columns);
        const auto expected =
            (takes_log ? reference::LogSoftmax : reference::Softmax)(logits, beta);
        for (size_t i = 0; i < columns; ++i) {
          const double tolerance = takes_log ? 3e-6 : 3e-6 * expected[i];
          ASSERT_TRUE(IsNear(output[row * columns + i], expected[i], tolerance))
              << "row " << row << " of " << rows << " x " << columns;
          fingerprint.Take(output[row * columns + i]);
        }
      }
    }
  }
  if (HasFma(kernel.info)) {
    EXPECT_EQ(fingerprint.value(), takes_log ? 0x955C22384760236Du : 0x11B1FFF3B9790E17u);
  }
}

void CheckCodes(const SoftmaxKernel& kernel) {
  Random random;
  for (const size_t columns : Lengths(kLongestCodeSoftmax)) {
    for (const Guard guard : kBothGuards) {
      const size_t rows = random.Int<size_t>(1, 35);
      const double scale = random.Pick({0.0, 0.001, 0.02, 0.1, 0.7, 40.0});
      std::vector<int32_t> table(256);
      for (int below = 0; below < 256; ++below) {
        table[below] = static_cast<int32_t>(reference::FixedPointExponential(-below, scale));
      }
      const GuardedBuffer<int32_t> exponentials(table, guard);
      const SoftmaxArgs args{.rows = rows,
                             .columns = columns,
                             .exponentials = exponentials.data(),
                             .input_flip = random.Pick<uint8_t>({0, 0x80}),
                             .output_flip = random.Pick<uint8_t>({0, 0x80})};
      const auto bytes = random.Ints<uint8_t>(rows * columns, 0, random.Pick<uint8_t>({3, 255}));
      std::vector<uint8_t> expected;
      for (size_t row = 0; row < rows; ++row) {
        std::vector<int32_t> codes(columns);
        for (size_t i = 0; i < columns; ++i) codes[i] = bytes[row * columns + i] ^ args.input_flip;
        for (const int32_t share : reference::QuantizedSoftmax(codes, scale)) {
          expected.push_back(static_cast<uint8_t>(share ^ args.output_flip));
        }
      }
      ASSERT_TRUE(SameElements(RunSoftmax(kernel, args, bytes, guard), expected))
          << rows << " x " << columns << " at scale " << scale;
    }
  }
}

}  // namespace

void CheckKernel(const SoftmaxKernel& kernel) {
  kernel.operation == SoftmaxOperation::kCodes ? CheckCodes(kernel) : CheckFloats(kernel);
}

}  // namespace kernsmith::testing
