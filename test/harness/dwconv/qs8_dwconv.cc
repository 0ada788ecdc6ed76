// Checks a qs8_dwconv variant bit for bit against the reference.

#include "src/kernels/dwconv/qs8_dwconv.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "src/base/quantization.h"
#include "src/base/random.h"
#include "src/kernels/dwconv/packing.h"
#include "test/harness/dwconv/unipass_case.h"
#include "test/harness/expect.h"
#include "test/reference/convolution/convolution.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

enum class Data {
  kTypical,  // Outputs spread over their range.
  kExtreme,  // Only the ends of each operand's range, where sums in 16 bits would overflow.
  kTies,     // Small sums and scales that are powers of two, so that many results are halves.
  kWild,     // Biases that make the sums wrap, and scales from nothing to huge.
};

constexpr uint8_t kUntouched = 0xA5;

struct Layer {
  std::vector<int32_t> pool;
  int32_t input_zero_point = 0;
  std::vector<int32_t> weights;
  int32_t weight_zero_point = 0;
  std::vector<int32_t> bias;
  std::vector<ChannelScale> scales;
};

std::vector<int32_t> RandomCodes(size_t count, CodeRange range, int32_t zero_point, Data data,
                                 Random& random) {
  if (data == Data::kTies) {
    range = {std::max(range.min, zero_point - 3), std::min(range.max, zero_point + 3)};
  }
  std::vector<int32_t> codes = random.Ints(count, range.min, range.max);
  if (data == Data::kExtreme) {
    for (int32_t& code : codes) code = random.Pick({range.min, range.min, range.max});
  }
  return codes;
}

double RandomScale(size_t taps, Data data, Random& random) {
  if (data == Data::kTies) return random.Pick({0.125, 0.25, 0.5, 1.0, 1.5, 2.0});
  if (data == Data::kWild) {
    const int exponent = random.Pick({random.Int(-26, -22), random.Int(-40, 40), -140, 100});
    return std::ldexp(random.Pick({0.0f, 1.0f, random.Float(1, 2), random.Float(1, 2)}), exponent);
  }
  const double largest = data == Data::kTypical ? 0.01 : 0.002;
  return random.Float(0.2f, 1) * largest / std::sqrt(static_cast<double>(taps));
}

Layer RandomLayer(const Qs8DwconvKernel& kernel, const UnipassCase& row, Data data,
                  Random& random) {
  Layer layer;
  const CodeRange inputs = FullRange(kernel.input_type);
  layer.input_zero_point = random.Int(inputs.min, inputs.max);
  layer.pool = RandomCodes(row.pool_size(), inputs, layer.input_zero_point, data, random);

  // Go right up to the precondition, and no further.
  layer.weight_zero_point = random.Pick({0, 0, -128, 127, random.Int(-128, 127)});
  const CodeRange weights = {std::max(-128, kernel.min_weight + layer.weight_zero_point),
                             std::min(127, kernel.max_weight + layer.weight_zero_point)};
  layer.weights =
      RandomCodes(row.taps * row.channels, weights, layer.weight_zero_point, data, random);

  for (size_t c = 0; c < row.channels; ++c) {
    const int32_t modest = data == Data::kTies ? random.Int(-9, 9) : random.Int(-9999, 9999);
    const int32_t wild = random.Pick(
        {INT32_MIN, INT32_MAX, 1 << 30, modest, random.Int<int32_t>(INT32_MIN, INT32_MAX)});
    layer.bias.push_back(data == Data::kWild ? wild : modest);
    const double scale = RandomScale(row.taps, data, random);
    layer.scales.push_back({static_cast<float>(scale), scale});
  }
  return layer;
}

OutputParams RandomOutputParams(Random& random) {
  const CodeRange codes = FullRange(random.Pick({DataType::kInt8, DataType::kUint8}));
  const auto any = [&] { return random.Int(codes.min, codes.max); };
  const int32_t zero_point = random.Pick({codes.min, codes.max, any(), any(), any(), any()});
  if (random.Int(0, 2) != 0) return MakeOutputParams(zero_point, codes.min, codes.max);
  const int32_t min = any();
  return MakeOutputParams(zero_point, min, random.Int(min, codes.max));
}

std::vector<uint8_t> ExpectedOutput(const UnipassCase& row, const Layer& layer,
                                    const OutputParams& params, Requantization mode) {
  const std::vector<int32_t> sums = reference::ConvolveCodes(
      row.reference_shape(), row.Gather(layer.pool), layer.input_zero_point, layer.weights,
      layer.weight_zero_point, layer.bias);
  std::vector<uint8_t> output(row.output_size(), kUntouched);
  for (size_t i = 0; i < sums.size(); ++i) {
    output[row.OutputIndex(i)] = static_cast<uint8_t>(reference::RequantizeToCode(
        sums[i], layer.scales[i % row.channels], mode, params.zero_point, params.min, params.max));
  }
  return output;
}

}  // namespace

void CheckKernel(const Qs8DwconvKernel& kernel) {
  Random random;
  for (const Data data : {Data::kTypical, Data::kExtreme, Data::kTies, Data::kWild}) {
    for (const UnipassCase& row : UnipassCases(kernel.tile(), random)) {
      const Layer layer = RandomLayer(kernel, row, data, random);
      const OutputParams params = RandomOutputParams(random);
      const std::vector<int8_t> weights(layer.weights.begin(), layer.weights.end());
      const Result<UnipassBlocks> blocks = PackUnipassWeights(
          kernel, {row.weight_shape(), weights.data(), layer.weight_zero_point,
                   layer.input_zero_point, layer.bias.data(), layer.scales.data()});
      ASSERT_TRUE(IsOk(blocks));

      const std::vector<uint8_t> output =
          row.Execute(std::vector<uint8_t>(layer.pool.begin(), layer.pool.end()), *blocks,
                      kUntouched, [&](const UnipassRow& call) { kernel.run(call, params); });
      ASSERT_TRUE(
          SameElements(output, ExpectedOutput(row, layer, params, kernel.info.requantization)))
          << row.Describe() << ", data " << static_cast<int>(data);
    }
  }
}

}  // namespace kernsmith::testing
