#include "src/operators/recurrent/recurrence.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <memory>
#include <type_traits>
#include <vector>

#include "test/operators/base/run_step.h"

namespace kernsmith::testing {
namespace {

using Reals = std::vector<double>;

template <class T>
constexpr DataType kTypeOf = std::is_same_v<T, float>     ? DataType::kFloat32
                             : std::is_same_v<T, int8_t>  ? DataType::kInt8
                             : std::is_same_v<T, int16_t> ? DataType::kInt16
                                                          : DataType::kInt32;

// Floats from -1 to 1, or any codes.
template <class T>
std::vector<T> AnyValues(Random& random, size_t count) {
  if constexpr (std::is_integral_v<T>) {
    return random.Ints<T>(count, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  } else {
    return random.Floats(count, -1, 1);
  }
}

// A random LSTM whose input and output are T, and the arrays that it points to.
template <class T>
class RandomLstm {
 public:
  static constexpr bool kQuantized = std::is_integral_v<T>;
  using Cell = std::conditional_t<kQuantized, int16_t, float>;

  explicit RandomLstm(Random& random) : random_(random) {
    const auto chance = [&] { return random.Int(0, 2) == 0; };
    RecurrentParams& p = params;
    p.input_size = random.Pick<size_t>({1, 7, 33, 600});
    p.cells = p.output_size = random.Int<size_t>(4, 35);
    p.input = Format(2);
    p.output = p.hidden = Format(1);
    p.cell = {kTypeOf<Cell>, 0x1p-12f};
    p.cell_clip = chance() ? 1.25f : 0;
    p.expected_batch = random.Int<size_t>(1, 4);
    p.expected_steps = random.Int<size_t>(1, 4);
    if (chance()) {
      p.output_size = random.Int<size_t>(1, 20);
      p.hidden = Format(1);
      p.projection_weights = Array<int8_t>(p.output_size * p.cells, 0.3f);
      p.projection_bias = Array<int16_t>(p.output_size, 0.2f);
      p.projection_clip = chance() ? 0.5f : 0;
    }
    const bool peeps = chance(), normalizes = chance();
    p.gates.resize(chance() ? 3 : 4);
    for (GateParams& gate : p.gates) {
      gate.input_weights =
          Array<int8_t>(p.cells * p.input_size, 2 / std::sqrt(static_cast<float>(p.input_size)));
      gate.state_weights = Array<int8_t>(p.cells * p.output_size, 0.3f);
      gate.bias = Array<int16_t>(p.cells, 1);
      gate.sum_scale = 0x1p-11f;
      if (peeps && &gate != &p.gates[kCandidateGate]) gate.peephole = Array<int16_t>(p.cells, 0.3f);
      if (normalizes) gate.norm_scale = Array<int16_t>(p.cells, 1);
    }
  }

  RecurrentParams params;

 private:
  TensorFormat Format(float range) {
    if constexpr (kQuantized) {
      return {kTypeOf<T>, range / std::numeric_limits<T>::max(),
              sizeof(T) == 1 ? random_.Int(-30, 30) : 0};
    }
    return {DataType::kFloat32, 1};
  }

  template <class Code>
  ConstantArray Array(size_t count, float range) {
    using Element = std::conditional_t<kQuantized, Code, float>;
    const auto values = std::make_shared<std::vector<Element>>(AnyValues<Element>(random_, count));
    arrays_.push_back(values);
    if constexpr (kQuantized) {
      return {values->data(), kTypeOf<Code>, range / std::numeric_limits<Code>::max()};
    } else {
      for (float& value : *values) value *= range;
      return {values->data()};
    }
  }

  Random& random_;
  std::vector<std::shared_ptr<void>> arrays_;
};

template <class T>
struct Tensors {
  std::vector<T> output, state;
  std::vector<typename RandomLstm<T>::Cell> cell;

  bool operator==(const Tensors&) const = default;
};

template <class T>
Tensors<T> AnyState(Random& random, const RecurrentParams& params, size_t batch) {
  return {.state = AnyValues<T>(random, batch * params.output_size),
          .cell = AnyValues<typename RandomLstm<T>::Cell>(random, batch * params.cells)};
}

template <class T>
Tensors<T> RunLayer(const RecurrentParams& params, const KernelChoice& choice,
                    const SequenceShape& shape, const std::vector<T>& values,
                    const Tensors<T>& before, size_t workers = 1, bool backward = false) {
  const auto layer = Recurrence::Pack(params, choice);
  EXPECT_TRUE(IsOk(layer));
  if (!layer.ok()) return {};
  const StepResult step =
      PlanRecurrence(shape, {{.layer = *layer, .backward = backward, .state = 1, .cell = 2}});
  const Guard guard = kBothGuards[workers % 2];
  const GuardedBuffer<T> input(values, guard);
  const GuardedBuffer<T> state(before.state, guard);
  const GuardedBuffer cell(before.cell, guard);
  const GuardedBuffer<T> output(shape.batch * shape.steps * params.output_size, guard);
  EXPECT_TRUE(IsOk(
      RunOnWorkers(**step, {input.data(), state.data(), cell.data()}, {output.data()}, workers)));
  return {output.ToVector(), state.ToVector(), cell.ToVector()};
}

template <class T>
Reals RealsOf(const std::vector<T>& values, const TensorFormat& format) {
  Reals reals;
  for (const double value : values)
    reals.push_back(std::is_integral_v<T> ? (value - format.zero_point) * format.scale : value);
  return reals;
}

double Dot(const ConstantArray& matrix, size_t row, const Reals& x) {
  double sum = 0;
  for (size_t i = 0; i < x.size(); ++i)
    sum += matrix.stored(row * x.size() + i) * matrix.scale * x[i];
  return sum;
}

Reals GateOf(const RecurrentParams& p, Gate index, const Reals& x, const Reals& state,
             const Reals& cell) {
  const GateParams& gate = p.gates[index];
  Reals sums(p.cells);
  double mean = 0, square = 0;
  for (size_t i = 0; i < p.cells; ++i) {
    sums[i] = Dot(gate.input_weights, i, x) + Dot(gate.state_weights, i, state) +
              (gate.peephole ? gate.peephole.real(i) * cell[i] : 0);
    mean += sums[i] / static_cast<double>(p.cells);
    square += sums[i] * sums[i] / static_cast<double>(p.cells);
  }
  for (size_t i = 0; i < p.cells; ++i) {
    if (gate.norm_scale)
      sums[i] = (sums[i] - mean) / std::sqrt(square - mean * mean + 1e-8) * gate.norm_scale.real(i);
    sums[i] += gate.bias.real(i);
    sums[i] = index == kCandidateGate ? std::tanh(sums[i]) : 1 / (1 + std::exp(-sums[i]));
  }
  return sums;
}

double Clip(double value, float clip) {
  return clip > 0 ? std::clamp<double>(value, -clip, clip) : value;
}

// The nearest number that a T of this format holds.
template <class T>
double Stored(double real, const TensorFormat& format) {
  if (!std::is_integral_v<T>) return real;
  const double code =
      std::clamp<double>(std::round(real / format.scale) + format.zero_point,
                         std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
  return (code - format.zero_point) * format.scale;
}

template <class T>
class RecurrenceTest : public ::testing::Test {};
using Types = ::testing::Types<float, int8_t, int16_t>;
TYPED_TEST_SUITE(RecurrenceTest, Types);

TYPED_TEST(RecurrenceTest, AStepIsWithinOneCodeOfTheRealNumbers) {
  using T = TypeParam;
  constexpr bool kQuantized = std::is_integral_v<T>;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RandomLstm<T> lstm(random);
    const RecurrentParams& p = lstm.params;
    const std::vector<T> input = AnyValues<T>(random, p.input_size);
    const Tensors<T> before = AnyState<T>(random, p, 1);
    const Tensors<T> after = RunLayer(p, AnyChoice(random), {}, input, before);
    ASSERT_EQ(after.output, after.state);

    const Reals x = RealsOf(input, p.input), state = RealsOf(before.state, p.output);
    const Reals old_cell = RealsOf(before.cell, p.cell), cell = RealsOf(after.cell, p.cell);
    const Reals candidate = GateOf(p, kCandidateGate, x, state, old_cell),
                forget = GateOf(p, kForgetGate, x, state, old_cell);
    const bool coupled = p.gates.size() == kInputGate;
    const Reals admit = coupled ? forget : GateOf(p, kInputGate, x, state, old_cell);
    Reals hidden = GateOf(p, kOutputGate, x, state, cell);
    for (size_t i = 0; i < p.cells; ++i) {
      const double mixed =
          Clip(forget[i] * old_cell[i] + (coupled ? 1 - forget[i] : admit[i]) * candidate[i],
               p.cell_clip);
      ASSERT_NEAR(cell[i], Stored<typename RandomLstm<T>::Cell>(mixed, p.cell),
                  kQuantized ? p.cell.scale : 1e-5);
      hidden[i] = Stored<T>(hidden[i] * std::tanh(cell[i]), p.hidden);
    }
    const Reals output = RealsOf(after.output, p.output);
    for (size_t i = 0; i < p.output_size; ++i) {
      const double expected =
          p.projection_weights
              ? Clip(Dot(p.projection_weights, i, hidden) + p.projection_bias.real(i),
                     p.projection_clip)
              : hidden[i];
      ASSERT_NEAR(output[i], Stored<T>(expected, p.output),
                  kQuantized ? 1.001 * p.output.scale : 1e-5);
    }
  }
}

template <class T>
void ExpectAlike(const std::vector<T>& actual, const std::vector<T>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i)
    ASSERT_NEAR(actual[i], expected[i], 1e-3) << "element " << i;
}

template <class T>
std::vector<T> Row(const std::vector<T>& rows, size_t index, size_t size) {
  return {rows.begin() + index * size, rows.begin() + (index + 1) * size};
}

// For codes the two are the same bytes, although ISAs and threads differ.
TYPED_TEST(RecurrenceTest, ABatchOfSequencesIsItsItemsStepByStep) {
  using T = TypeParam;
  uint32_t digest = 0;
  for (uint64_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RandomLstm<T> lstm(random);
    const RecurrentParams& p = lstm.params;
    const SequenceShape shape = {random.Int<size_t>(1, 5), random.Int<size_t>(1, 6), seed % 2 == 0};
    const bool backward = seed % 4 < 2;
    const std::vector<T> input = AnyValues<T>(random, shape.batch * shape.steps * p.input_size);
    const Tensors<T> before = AnyState<T>(random, p, shape.batch);
    KernelChoice choice = AnyChoice(random), other = AnyChoice(random);
    if (seed % 3 == 0) choice.requantization = other.requantization = Requantization::kTflite;
    const Tensors<T> after = RunLayer(p, choice, shape, input, before, 1 + seed % 3, backward);

    for (size_t item = 0; item < shape.batch; ++item) {
      Tensors<T> alone = {.state = Row(before.state, item, p.output_size),
                          .cell = Row(before.cell, item, p.cells)};
      for (size_t i = 0; i < shape.steps; ++i) {
        const size_t step = backward ? shape.steps - 1 - i : i;
        const size_t row = shape.time_major ? step * shape.batch + item : item * shape.steps + step;
        alone = RunLayer(p, other, {}, Row(input, row, p.input_size), alone);
        ExpectAlike(Row(after.output, row, p.output_size), alone.output);
      }
      ExpectAlike(Row(after.state, item, p.output_size), alone.state);
      ExpectAlike(Row(after.cell, item, p.cells), alone.cell);
    }
    for (const auto code : after.cell) digest = 31 * digest + static_cast<int32_t>(code);
  }
  if (std::is_integral_v<T>) std::printf("digest lstm_%s %08x\n", TypeName(kTypeOf<T>), digest);
}

TEST(RecurrenceTest, Int16SumsDoNotOverflow) {
  constexpr size_t kDepth = 2000;
  const std::vector<int8_t> weights(kDepth, -128);
  const int8_t zero = 0;
  const TensorFormat codes = {DataType::kInt16, 0x1p-15f};
  // Every gate's sum is 2000 * 2^-11.
  const GateParams gate = {.input_weights = {weights.data(), DataType::kInt8, 0x1p-18},
                           .state_weights = {&zero, DataType::kInt8}};
  const RecurrentParams params = {.input_size = kDepth,
                                  .cells = 1,
                                  .output_size = 1,
                                  .gates = {gate, gate, gate, gate},
                                  .input = codes,
                                  .output = codes,
                                  .cell = codes};
  const Tensors<int16_t> after =
      RunLayer<int16_t>(params, {.cpu = TestCpu()}, {}, std::vector<int16_t>(kDepth, INT16_MIN),
                        {.state = {0}, .cell = {0}});
  const double sum = 2000.0 / 2048;
  EXPECT_NEAR(after.cell[0], 32768 * std::tanh(sum) / (1 + std::exp(-sum)), 1);
}

}  // namespace
}  // namespace kernsmith::testing
