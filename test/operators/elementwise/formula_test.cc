#include "src/operators/elementwise/formula.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/base/text.h"
#include "src/operators/elementwise/arithmetic.h"
#include "src/operators/elementwise/convert.h"
#include "src/operators/elementwise/curve.h"
#include "src/operators/elementwise/elementwise_step.h"
#include "src/operators/elementwise/logic.h"
#include "src/operators/elementwise/portable_math.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

using enum BinaryOp;
using enum DataType;

std::unique_ptr<const Step> Plan(Term result, const std::vector<Shape>& inputs,
                                 const Shape& output) {
  Result<Formula> formula = result.builder->Finish(result);
  EXPECT_TRUE(IsOk(formula));
  return *PlanElementwise(*std::move(formula), inputs, output, result.choice());
}

// Runs a formula of vectors of one length.
template <class Output, class... Inputs>
Result<std::vector<Output>> Evaluate(Term result, const std::vector<Inputs>&... inputs) {
  const Shape shape = {std::max({inputs.size()...})};
  std::vector<Output> output(shape[0]);
  const void* sources[] = {inputs.data()...};
  void* target = output.data();
  Scheduler scheduler(nullptr);
  const Status status =
      Plan(result, {Shape{inputs.size()}...}, shape)->Run({sources, &target, scheduler});
  if (!status.ok()) return status;
  return output;
}

size_t CountCalls(const Step& step) {
  return std::ranges::count_if(step.AsElementwise()->formula().values, &Formula::Value::is_call);
}

size_t SourceIndex(size_t index, const Shape& output, const Shape& operand) {
  size_t source = 0, stride = 1;
  for (size_t axis = output.size(); axis-- > 0; stride *= operand[axis]) {
    source += index % output[axis] % operand[axis] * stride;
    index /= output[axis];
  }
  return source;
}

TEST(Formula, BroadcastsEveryOperandOverAnyRange) {
  Random random;
  for (int trial = 0; trial < 400; ++trial) {
    Shape shape;
    std::vector<Shape> shapes(3);
    for (size_t rank = random.Int(0, 8); rank > 0; --rank) {
      const size_t size = random.Pick({1, 2, 3, 5, 17, 70, 300, 1100});
      shape.push_back(SaturatingProduct(shape) * size > 9000 ? 1 : size);
      for (Shape& own : shapes) own.push_back(random.Int(0, 1) == 0 ? 1 : shape.back());
    }
    SCOPED_TRACE(Concat(shape, " from ", shapes[0], shapes[1], shapes[2]));
    FormulaBuilder builder({TestCpu()});
    const Term a = builder.Input(0, {}), b = builder.Input(1, {});
    const Term c = Cast(builder.Input(2, {kInt8}), kFloat32);
    const Term sum = Combine(kAdd, Combine(kMultiply, a, b, {}), builder.Constant(3), {});
    const auto step = Plan(Choose(Compare(Comparison::kLess, c, sum), sum, c, {}), shapes, shape);

    const auto whole_numbers = [&](const Shape& own) {
      const std::vector<int> values = random.Ints(SaturatingProduct(own), -9, 9);
      return std::vector<float>(values.begin(), values.end());
    };
    const Guard guard = kBothGuards[trial % 2];
    const GuardedBuffer<float> x(whole_numbers(shapes[0]), guard),
        y(whole_numbers(shapes[1]), guard);
    const GuardedBuffer<int8_t> z(random.Ints<int8_t>(SaturatingProduct(shapes[2]), -50, 50),
                                  guard);
    const size_t end = random.Int<size_t>(1, SaturatingProduct(shape));
    const size_t begin = random.Int<size_t>(0, end / 2);
    std::vector<float> expected;
    for (size_t i = begin; i < end; ++i) {
      const auto at = [&](size_t input) { return SourceIndex(i, shape, shapes[input]); };
      expected.push_back(std::max<float>(x[at(0)] * y[at(1)] + 3, z[at(2)]));
    }

    const GuardedBuffer<float> output(end - begin, guard);
    const void* inputs[] = {x.data(), y.data(), z.data()};
    if (step->MayOverwrite(0)) {
      std::copy_n(x.data() + begin, end - begin, output.data());
      inputs[0] = nullptr;
    }
    step->AsElementwise()->RunElements({begin, end}, inputs, output.data());
    ASSERT_TRUE(SameElements(output, expected));
  }
}

TEST(Formula, KeepsManyValuesAtOnce) {
  FormulaBuilder builder({TestCpu()});
  std::vector<Term> multiples = {builder.Input(0, {})};
  for (int i = 1; i < 12; ++i)
    multiples.push_back(Combine(kAdd, multiples[0], multiples.back(), {}));
  Term sum = multiples[0];
  for (int i = 1; i < 12; ++i) sum = Combine(kAdd, sum, multiples[i], {});
  std::vector<float> x(3000), expected(x.size());
  for (size_t i = 0; i < x.size(); ++i) expected[i] = 78 * (x[i] = static_cast<float>(i));
  EXPECT_TRUE(SameElements(*Evaluate<float>(sum, x), expected));
}

TEST(Formula, FunctionsOfOneCodeBecomeOneTableWithTheSameBytes) {
  const TensorFormat input = {kInt8, 0.05f, 7}, gate = {kInt8, 1.0f / 256, -128};
  const TensorFormat output = {kInt8, 0.03f, -100};
  const Curve logistic = {portable::Logistic};
  const std::vector<int8_t> codes = Random().Ints<int8_t>(2000, -128, 127);

  FormulaBuilder first({TestCpu()}), second({TestCpu()}), both({TestCpu()}), counted({TestCpu()});
  const auto gates = *Evaluate<int8_t>(Apply(logistic, first.Input(0, input), gate), codes);
  const Term product = Combine(kMultiply, second.Input(0, input), second.Input(1, gate), output);
  const auto swish = [&](Term x) {
    return Combine(kMultiply, x, Apply(logistic, x, gate), output);
  };
  EXPECT_TRUE(SameElements(*Evaluate<int8_t>(swish(both.Input(0, input)), codes),
                           *Evaluate<int8_t>(product, codes, gates)));
  EXPECT_EQ(CountCalls(*Plan(swish(counted.Input(0, input)), {{9}}, {9})), 1u);
}

TEST(Formula, CurvesGiveTheNearestCodeAtAnyScale) {
  std::vector<int8_t> codes;
  for (int code = -128; code < 128; ++code) codes.push_back(static_cast<int8_t>(code));
  for (const float scale : {0.0f, 1e-20f, 1e-4f, 0.03f, 0.2f, 1e30f}) {
    const TensorFormat input = {kInt8, scale, 9},
                       output = {kUint8, scale == 1e-20f ? scale : 0.01f, 99};
    FormulaBuilder builder({TestCpu()});
    const auto results =
        *Evaluate<uint8_t>(Apply({portable::Tanh}, builder.Input(0, input), output), codes);
    for (size_t i = 0; i < codes.size(); ++i) {
      const double ideal = std::tanh(double{scale} * (codes[i] - 9)) / output.scale + 99;
      ASSERT_NEAR(results[i], std::clamp(ideal, 0.0, 255.0), 0.500001) << scale;
    }
  }
}

TEST(Formula, ShortCodesGiveTheNearestCodeWithOrWithoutATable) {
  const TensorFormat input = {kInt16, 1e-4f}, output = {kInt16, 1.0f / 32768};
  for (const size_t count : {100, 5000}) {
    FormulaBuilder builder({TestCpu()});
    const std::vector<int16_t> codes = Random().Ints<int16_t>(count, INT16_MIN, INT16_MAX);
    const auto results =
        *Evaluate<int16_t>(Apply({portable::Tanh}, builder.Input(0, input), output), codes);
    for (size_t i = 0; i < count; ++i) {
      ASSERT_NEAR(results[i], std::tanh(codes[i] * double{input.scale}) * 32768, 0.5001);
    }
  }
}

TEST(Formula, CodesAreWithinOneOfTheRealResultAtAnyScales) {
  const auto real = [](BinaryOp op, double a, double b) {
    const double results[] = {a + b,
                              a - b,
                              a * b,
                              a == 0 ? 0 : a / b,
                              std::min(a, b),
                              std::max(a, b),
                              (a - b) * (a - b),
                              0,
                              a < 0 ? a * b : a};
    return results[static_cast<size_t>(op)];
  };
  const auto check = [&]<class T>(T, DataType type, BinaryOp op, Random& random) {
    const int32_t low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
    const auto format = [&](float scale) {
      return TensorFormat{type, scale, random.Pick({0, 0, random.Int(low, high)})};
    };
    const auto spread = [&] { return std::exp2(random.Float(-1, 1) * random.Pick({1.0f, 12.0f})); };
    const TensorFormat a = format(0.01f * spread()), b = format(a.scale * spread());
    // Operands that nearly cancel, and an output that resolves what is left of one pair.
    std::vector<T> x = random.Ints<T>(200, low, high), y = random.Ints<T>(200, low, high);
    for (size_t i = 0; i < x.size(); i += 2) {
      const double steps = (x[i] - a.zero_point) * double{a.scale} / b.scale;
      y[i] = static_cast<T>(
          std::clamp<double>((op == kAdd ? -steps : steps) + b.zero_point, low, high));
    }
    const auto exact = [&](size_t i) {
      return real(op, double{a.scale} * (x[i] - a.zero_point),
                  double{b.scale} * (y[i] - b.zero_point));
    };
    const double typical = std::clamp(std::fabs(exact(random.Int(0, 1))), 1e-12, 1e12);
    const TensorFormat output =
        format(static_cast<float>(typical) / random.Float(1, static_cast<float>(high)));

    FormulaBuilder builder(
        {TestCpu(), random.Pick({Requantization::kFp32, Requantization::kRndnu})});
    const auto codes =
        *Evaluate<T>(Combine(op, builder.Input(0, a), builder.Input(1, b), output), x, y);
    for (size_t i = 0; i < x.size(); ++i) {
      const double expected = std::round(exact(i) / output.scale) + output.zero_point;
      ASSERT_NEAR(codes[i], std::clamp<double>(expected, low, high), 1)
          << "operation " << static_cast<int>(op) << " at scales " << a.scale << ", " << b.scale
          << " and " << output.scale;
    }
  };
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    for (const BinaryOp op :
         {kAdd, kSubtract, kMultiply, kDivide, kMinimum, kMaximum, kSquaredDifference, kPrelu}) {
      check(int8_t{}, kInt8, op, random);
      check(int16_t{}, kInt16, op, random);
    }
  }
}

TEST(Formula, CodesCompareAndAreChosenByWhatTheyStandFor) {
  const TensorFormat fine = {kInt8, 0.001f, 0}, coarse = {kInt8, 0.002f, 10};
  FormulaBuilder builder({TestCpu()});
  const Term a = builder.Input(0, fine), b = builder.Input(1, coarse);
  const Term smaller = Choose(Compare(Comparison::kLess, a, b), a, b, fine);
  EXPECT_TRUE(SameElements(
      *Evaluate<int8_t>(smaller, std::vector<int8_t>{1, 3, -7}, std::vector<int8_t>{11, 11, 0}),
      std::vector<int8_t>{1, 2, -20}));
}

TEST(Formula, IntegersWrapAndRefuseADivisorOfZero) {
  const auto combine = [](BinaryOp op, const std::vector<int64_t>& b,
                          FloatRange range = kAllFloats) {
    FormulaBuilder builder({TestCpu()});
    const Term result =
        Combine(op, builder.Input(0, {kInt64}), builder.Input(1, {kInt64}), {kInt64}, range);
    return Evaluate<int64_t>(result, std::vector<int64_t>{INT64_MIN, -7, 9}, b);
  };
  EXPECT_TRUE(SameElements(*combine(kAdd, {-1}), std::vector<int64_t>{INT64_MAX, -8, 8}));
  EXPECT_TRUE(SameElements(*combine(kAdd, {1}, {0, 6}), std::vector<int64_t>{0, 0, 6}));
  EXPECT_TRUE(SameElements(*combine(kDivide, {-1, 2, 2}), std::vector<int64_t>{INT64_MIN, -3, 4}));
  EXPECT_TRUE(FailsWith(combine(kDivide, {1, 1, 0}), "divided by zero"));
}

TEST(Formula, CastsSaturateFloatsAndWrapIntegers) {
  const auto cast = []<class To, class From>(DataType from, DataType to,
                                             const std::vector<From>& values,
                                             const std::vector<To>& expected) {
    FormulaBuilder builder({TestCpu()});
    return SameElements(*Evaluate<To>(Cast(builder.Input(0, {from}), to), values), expected);
  };
  const std::vector<float> floats = {-1e20f, -1.5f, 300.7f, 3e9f, NAN};
  EXPECT_TRUE(cast(kFloat32, kUint8, floats, std::vector<uint8_t>{0, 0, 255, 255, 255}));
  EXPECT_TRUE(cast(kFloat32, kInt32, floats,
                   std::vector<int32_t>{INT32_MIN, -1, 300, INT32_MAX, INT32_MAX}));
  EXPECT_TRUE(cast(kFloat32, kInt64, floats,
                   std::vector<int64_t>{INT64_MIN, -1, 300, 3000000000, INT64_MAX}));
  EXPECT_TRUE(cast(kInt32, kUint8, std::vector<int32_t>{-1, 300}, std::vector<uint8_t>{255, 44}));
  EXPECT_TRUE(cast(kBool, kFloat16, std::vector<uint8_t>{0, 1, 7},
                   std::vector<uint16_t>{0, 0x3C00, 0x3C00}));
  EXPECT_TRUE(
      cast(kBfloat16, kBool, std::vector<uint16_t>{0x8000, 0x3C00}, std::vector<uint8_t>{0, 1}));
}

TEST(Formula, ReportsItsFirstFailure) {
  FormulaBuilder builder({TestCpu()});
  const Term mixed = Combine(kAdd, builder.Input(0, {}), builder.Input(1, {kInt32}), {});
  EXPECT_TRUE(
      FailsWith(builder.Finish(Convert(mixed, {kInt8, -1})), "float32 of float32 and int32"));
}

TEST(PortableMath, MatchesTheCLibrary) {
  Random random;
  for (int trial = 0; trial < 2000; ++trial) {
    const double x = random.Float(-1, 1) * random.Pick({1e-6, 2e-3, 1.0, 5.0, 30.0});
    const auto near = [x](double actual, double expected) {
      EXPECT_NEAR(actual, expected, 1e-10 * std::fabs(expected)) << "at " << x;
    };
    near(portable::Exp(x), std::exp(x));
    near(portable::ExpMinusOne(x), std::expm1(x));
    near(portable::Log(std::fabs(x)), std::log(std::fabs(x)));
    near(portable::Logistic(x), 1 / (1 + std::exp(-x)));
    near(portable::Tanh(x), std::tanh(x));
    near(portable::NormalDistribution(x), std::erfc(-x / std::sqrt(2.0)) / 2);
    EXPECT_NEAR(portable::Sin(x), std::sin(x), 1e-12);
    EXPECT_NEAR(portable::Cos(x), std::cos(x), 1e-12);
  }
}

}  // namespace
}  // namespace kernsmith::testing
