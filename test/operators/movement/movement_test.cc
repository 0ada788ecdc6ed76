#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "src/operators/movement/concatenation.h"
#include "src/operators/movement/moves.h"
#include "src/operators/movement/pad.h"
#include "src/operators/movement/space_to_batch.h"
#include "test/operators/base/run_step.h"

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

  // Checks the step, given which input coordinates each output's coordinates stand for. Those
  // outside the input stand for `fill`.
  template <class ToInput>
  void Check(const StepResult& step, const Shape& output_shape, ToInput to_input,
             uint8_t fill = 0) const {
    ASSERT_TRUE(IsOk(step));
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
        ASSERT_TRUE(IsOk(RunOnWorkers(**step, {input.data()}, {output.data()}, shares)));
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
    const View view = *TransposedView(source.shape, order);
    ASSERT_EQ(view.shape, shape);
    source.Check(PlanViews({&view, 1}, source.type, AnyChoice(random)), shape,
                 [&](size_t axis, size_t i) { return std::pair(order[axis], i); });
  }
}

TEST(Transpose, RefusesWhatIsNoPermutation) {
  for (const Shape& order : {Shape{0}, {0, 0}, {0, 2}, {1, 0, 2}}) {
    EXPECT_TRUE(FailsWith(TransposedView({2, 3}, order), "permutation"));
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
    const View view = *SlicedView(source.shape, slices);
    ASSERT_EQ(view.shape, shape);
    source.Check(PlanViews({&view, 1}, source.type, AnyChoice(random)), shape,
                 [&](size_t axis, size_t i) {
                   return std::pair(axis, slices[axis].first + i * slices[axis].step);
                 });
  }
}

TEST(Slice, RefusesToLeaveTheInput) {
  for (const SliceAxis slice : {SliceAxis{4, 1, 1}, {0, 3, 2}, {1, 3, -1}, {0, 2, PTRDIFF_MIN}}) {
    EXPECT_TRUE(FailsWith(SlicedView({4}, {&slice, 1}), "leaves"));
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
  const StepResult step = PlanPad({2, 0}, amounts, kFloats, {});
  EXPECT_TRUE(SameElements(RunStep<float>(step, std::vector<float>{}, 6), std::vector<float>(6)));
}

TEST(Pad, WithAValueOfAnySize) {
  const uint64_t value = 0x0807060504030201, element = 0;
  const PadAxis amounts[] = {{1, 0}, {0, 20}};
  for (const DataType type :
       {DataType::kBool, DataType::kInt16, DataType::kInt32, DataType::kInt64}) {
    const size_t bytes = ElementSize(type);
    const GuardedBuffer<uint8_t> output(42 * bytes, Guard::kAfter);
    const StepResult step = PlanPad({1, 1}, amounts, {type}, {.cpu = TestCpu()}, 1);
    ASSERT_TRUE(IsOk(RunOnWorkers(**step, {&element, &value}, {output.data()}, 2)));
    for (size_t i = 0; i < output.size(); ++i) {
      ASSERT_EQ(output[i], i / bytes == 21 ? 0 : 1 + i % bytes) << TypeName(type);
    }
  }
}

TEST(MirrorPad, AnyAxes) {
  Random random;
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    const Source source(random);
    const Mirror mirror = random.Pick({Mirror::kReflect, Mirror::kSymmetric});
    const size_t edge = mirror == Mirror::kSymmetric ? 1 : 0;
    std::vector<PadAxis> amounts;
    for (const size_t size : source.shape) {
      const auto any = [&] { return random.Pick<size_t>({0, 0, (size - 1) / 2, size - 1 + edge}); };
      amounts.push_back({any(), any()});
    }
    source.Check(PlanMirrorPad(source.shape, amounts, mirror, source.type, AnyChoice(random)),
                 *MirroredShape(source.shape, amounts, mirror), [&](size_t axis, size_t i) {
                   const size_t before = amounts[axis].before, size = source.shape[axis];
                   if (i < before) return std::pair(axis, before - i - edge);
                   i -= before;
                   return std::pair(axis, i < size ? i : 2 * size - 2 + edge - i);
                 });
  }
  const PadAxis too_much = {0, 3};
  EXPECT_TRUE(FailsWith(MirroredShape({3}, {&too_much, 1}, Mirror::kReflect), "too short"));
}

TEST(Broadcast, AnyAxes) {
  Random random;
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    const Source source(random);
    Shape whole = source.shape;
    if (const auto one = std::ranges::find(whole, 1); one != whole.end()) *one = 40;
    for (size_t& size : whole) size = size == 1 ? random.Int<size_t>(1, 3) : size;
    const View view = *BroadcastView(source.shape, whole);
    source.Check(PlanViews({&view, 1}, source.type, AnyChoice(random)), whole,
                 [&](size_t axis, size_t i) { return std::pair(axis, i % source.shape[axis]); });
  }
  EXPECT_TRUE(FailsWith(BroadcastView({2}, {1}), "does not broadcast"));
}

TEST(SpaceToBatch, DealsPixelsOutAndCollectsThem) {
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    SCOPED_TRACE(trial);
    const Shape space = random.Ints<size_t>(4, 1, 7);
    BlockAxis axes[2];
    for (size_t i = 0; i < 2; ++i) {
      const auto block = random.Int<size_t>(1, 4), before = random.Int<size_t>(0, 5);
      axes[i] = {block, {before, RoundUp(before + space[i + 1], block) - before - space[i + 1]}};
    }
    const Shape batch = *SpaceToBatchShape(space, axes);
    const auto values = random.Ints<int8_t>(SaturatingProduct(space), 0, 127);
    std::vector<int8_t> expected(SaturatingProduct(batch), -2);
    for (size_t i = 0; i < values.size(); ++i) {
      const size_t pixel = i / space[3], row = pixel / space[2];
      const size_t y = row % space[1] + axes[0].padding.before;
      const size_t x = pixel % space[2] + axes[1].padding.before;
      const size_t place = y % axes[0].block * axes[1].block + x % axes[1].block;
      const size_t batch_row = (place * space[0] + row / space[1]) * batch[1] + y / axes[0].block;
      expected[(batch_row * batch[2] + x / axes[1].block) * space[3] + i % space[3]] = values[i];
    }
    const KernelChoice choice = AnyChoice(random);
    const StepResult deal = PlanSpaceToBatch(space, axes, {DataType::kInt8, 1, -2}, choice);
    ASSERT_TRUE(SameElements(RunStep<int8_t>(deal, values, expected.size()), expected));
    const StepResult collect = PlanBatchToSpace(batch, axes, DataType::kInt8, choice);
    ASSERT_TRUE(SameElements(RunStep<int8_t>(collect, expected, values.size()), values));
  }
}

TEST(Transpose, ThreadsShareOneMatrix) {
  Random random;
  for (const Shape& shape : {Shape{200, 3}, {3, 200}, {130, 260}, {9000, 1}}) {
    for (int trial = 0; trial < 6; ++trial) {
      Source source(random);
      source.shape = shape;
      source.bytes = random.Ints<uint8_t>(shape[0] * shape[1] * ElementSize(source.type), 0, 255);
      const View view = *TransposedView(shape, Shape{1, 0});
      source.Check(PlanViews({&view, 1}, source.type, AnyChoice(random)), view.shape,
                   [](size_t axis, size_t i) { return std::pair(1 - axis, i); });
    }
  }
}

TEST(Concatenation, EachPartTakesTheOutputsFormat) {
  const TensorFormat format = {DataType::kInt8, 1, 0};
  const ConcatenationPart parts[] = {
      {{2, 2}, format}, {{2, 1}, {DataType::kInt8, 2, 1}}, {{2, 1}, {DataType::kUint8, 1, 128}}};
  const int8_t first[] = {-1, 2, 3, 9}, second[] = {3, 100}, third[] = {-127, 127};
  const auto join = [&](Activation activation) {
    const GuardedBuffer<int8_t> output(8, Guard::kAfter);
    const StepResult step = PlanConcatenation(parts, 1, format, activation, {.cpu = TestCpu()});
    EXPECT_TRUE(IsOk(RunOnWorkers(**step, {first, second, third}, {output.data()}, 2)));
    return output.ToVector();
  };
  EXPECT_TRUE(SameElements(join(Activation::kNone), std::vector{-1, 2, 4, 1, 3, 9, 127, -1}));
  EXPECT_TRUE(SameElements(join(Activation::kRelu6), std::vector{0, 2, 4, 1, 3, 6, 6, 0}));
  for (const Shape& shape : {Shape{3, 1}, {2, 4, 1}, {2}}) {
    const ConcatenationPart misfits[] = {parts[0], {shape, format}};
    EXPECT_TRUE(FailsWith(ConcatenatedShape(misfits, 1), "cannot join"));
  }
}

}  // namespace
}  // namespace kernsmith::testing
