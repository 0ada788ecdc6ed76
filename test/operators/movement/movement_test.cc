#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "src/operators/movement/concatenation.h"
#include "src/operators/movement/pad.h"
#include "src/operators/movement/rearrange.h"
#include "test/operators/layer/run_layer.h"

namespace kernsmith::testing {
namespace {

// A random tensor of any element size, with up to two long axes.
struct Source {
  explicit Source(Random& random)
      : type(random.Pick({DataType::kInt8, DataType::kInt8, DataType::kFloat16, DataType::kFloat32,
                          DataType::kFloat32, DataType::kInt64})),
        shape(random.Ints<size_t>(random.Int<size_t>(0, 5), 1, 3)) {
    for (const size_t longest : {size_t{70}, size_t{18}}) {
      if (!shape.empty())
        shape[random.Int<size_t>(0, shape.size() - 1)] = random.Int(size_t{1}, longest);
    }
    bytes = random.Ints<uint8_t>(SaturatingProduct(shape) * ElementSize(type), 0, 255);
  }

  // Checks the layer, given which input coordinates each output's coordinates stand for. Those
  // outside the input stand for `fill`.
  template <class ToInput>
  void Check(const LayerResult& layer, const Shape& output_shape, ToInput to_input,
             uint8_t fill = 0) const {
    ASSERT_TRUE(IsOk(layer));
    ASSERT_EQ((*layer)->output_shape(), output_shape);
    const size_t element = ElementSize(type);
    std::vector<uint8_t> expected(SaturatingProduct(output_shape) * element, fill);
    Shape at(shape.size());
    for (size_t i = 0; i * element < expected.size(); ++i) {
      for (size_t axis = shape.size(), rest = i; axis-- > 0; rest /= output_shape[axis]) {
        const auto [input_axis, coordinate] = to_input(axis, rest % output_shape[axis]);
        at[input_axis] = coordinate;
      }
      size_t index = 0;
      bool inside = true;
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        index = index * shape[axis] + at[axis];
        inside = inside && at[axis] < shape[axis];
      }
      if (inside) std::copy_n(&bytes[index * element], element, &expected[i * element]);
    }
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<uint8_t> input(bytes, guard);
      const GuardedBuffer<uint8_t> output(expected.size(), guard);
      for (const size_t shares : {1, 3}) {
        std::fill(output.begin(), output.end(), 0xA5);
        RunInShares(**layer, input.data(), output.data(), shares);
        ASSERT_TRUE(SameElements(output, expected)) << shares << " shares";
      }
    }
  }

  DataType type;
  Shape shape;
  std::vector<uint8_t> bytes;
};

TEST(Transpose, AnyPermutation) {
  Random random;
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    const Source source(random);
    Shape order(source.shape.size());
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[random.Int<size_t>(0, i)]);
    Shape shape;
    for (const size_t axis : order) shape.push_back(source.shape[axis]);
    source.Check(PlanTranspose(source.shape, order, source.type, AnyChoice(random)), shape,
                 [&](size_t axis, size_t i) { return std::pair(order[axis], i); });
  }
}

TEST(Transpose, RefusesWhatIsNoPermutation) {
  for (const Shape& order : {Shape{0}, {0, 0}, {0, 2}, {1, 0, 2}}) {
    EXPECT_TRUE(FailsWith(PlanTranspose({2, 3}, order, DataType::kInt8, {}), "permutation"));
  }
}

TEST(Slice, AnySteps) {
  Random random;
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    const Source source(random);
    std::vector<SliceAxis> slices;
    Shape shape;
    for (const size_t size : source.shape) {
      SliceAxis slice{.first = random.Pick<size_t>({0, size - 1, random.Int<size_t>(0, size - 1)}),
                      .step = random.Pick({1, 1, 1, 2, -1, -3})};
      while (slice.first + slice.count * slice.step < size) ++slice.count;
      if (random.Int(0, 9) == 0) slice.count /= 2;
      slices.push_back(slice);
      shape.push_back(slice.count);
    }
    source.Check(PlanSlice(source.shape, slices, source.type, AnyChoice(random)), shape,
                 [&](size_t axis, size_t i) {
                   return std::pair(axis, slices[axis].first + i * slices[axis].step);
                 });
  }
}

TEST(Slice, RefusesToLeaveTheInput) {
  for (const SliceAxis slice : {SliceAxis{4, 1, 1}, {0, 3, 2}, {1, 3, -1}, {0, 2, PTRDIFF_MIN}}) {
    EXPECT_TRUE(FailsWith(PlanSlice({4}, {&slice, 1}, DataType::kInt8, {}), "leaves"));
  }
}

TEST(Pad, AnyAxes) {
  Random random;
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    const Source source(random);
    std::vector<PadAxis> amounts;
    Shape shape;
    for (const size_t size : source.shape) {
      amounts.push_back({random.Pick<size_t>({0, 0, 0, 1}), random.Pick<size_t>({0, 0, 1, 2})});
      shape.push_back(amounts.back().before + size + amounts.back().after);
    }
    source.Check(
        PlanPad(source.shape, amounts, {source.type, 1, -2}, AnyChoice(random)), shape,
        [&](size_t axis, size_t i) { return std::pair(axis, i - amounts[axis].before); },
        IsQuantized(source.type) ? 0xFE : 0);
  }
}

TEST(Pad, AnEmptyInputGivesZeros) {
  const PadAxis amounts[] = {{0, 1}, {1, 1}};
  const LayerResult layer = PlanPad({2, 0}, amounts, kFloats, {});
  EXPECT_TRUE(SameElements(RunLayer<float>(layer, std::vector<float>{}), std::vector<float>(6)));
}

TEST(Concatenation, EachPartTakesTheOutputsFormat) {
  const TensorFormat format = {DataType::kInt8, 1, 0};
  const Shape whole = {2, 4};
  const auto join = [&](Activation activation) {
    const GuardedBuffer<int8_t> output(8, Guard::kAfter);
    const auto add = [&](size_t first, const TensorFormat& input, const std::vector<int8_t>& part) {
      const LayerResult layer = PlanConcatenationPart({2, part.size() / 2}, whole, 1, first, input,
                                                      format, activation, {.cpu = TestCpu()});
      ASSERT_TRUE(IsOk(layer));
      RunInShares(**layer, part.data(), output.data(), 2);
    };
    add(3, {DataType::kUint8, 1, 128}, {-127, 127});
    add(0, format, {-1, 2, 3, 9});
    add(2, {DataType::kInt8, 2, 1}, {3, 100});
    return output.ToVector();
  };
  EXPECT_TRUE(SameElements(join(Activation::kNone), std::vector{-1, 2, 4, 1, 3, 9, 127, -1}));
  EXPECT_TRUE(SameElements(join(Activation::kRelu6), std::vector{0, 2, 4, 1, 3, 6, 6, 0}));
  for (const Shape& shape : {Shape{3, 1}, {2, 4}, {2}}) {
    EXPECT_TRUE(
        FailsWith(PlanConcatenationPart(shape, whole, 1, 1, format, format, Activation::kNone, {}),
                  "not fit"));
  }
}

}  // namespace
}  // namespace kernsmith::testing
