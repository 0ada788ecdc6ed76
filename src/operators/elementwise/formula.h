// A formula says how one output element follows from the input elements at its place. It knows no
// shapes: elementwise_step.h runs it on tensors.
//
//   FormulaBuilder builder(choice);
//   const Term x = builder.Input(0, format);
//   Result<Formula> formula = builder.Finish(Combine(BinaryOp::kMultiply, x, Logistic(x), format));
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/elementwise/element_function.h"

namespace kernsmith {

struct Formula {
  // Running keeps a pointer for each on the stack.
  static constexpr size_t kMaxValues = 32;

  struct Value {
    enum class Kind : uint8_t { kInput, kConstant, kCall };
    Kind kind;
    size_t bytes;  // Of one element.
    size_t input = 0;
    alignas(8) std::array<std::byte, 8> constant = {};
    ElementFunction function;
    std::vector<size_t> arguments;  // Earlier values.

    bool is_call() const { return kind == Kind::kCall; }
  };

  // The last is the result, and needs all the others. No input appears twice.
  std::vector<Value> values;

  // Adds the value, unless it is an input that is there already. Returns its index.
  size_t Add(Value value);
  // Adds another formula, whose input i is the value `inputs[i]`. Returns the index of its result.
  size_t Add(const Formula& other, std::span<const size_t> inputs);
  // Makes this value the result, and drops those that it does not need.
  void EndAt(size_t result);

  bool CanRefuse() const;
};

class FormulaBuilder;

// A value of a formula that is being built, and what its bytes mean.
struct Term {
  FormulaBuilder* builder;
  size_t value;
  TensorFormat format;

  // The same bytes with another meaning.
  Term As(const TensorFormat& other) const { return {builder, value, other}; }
  DataType type() const { return format.type; }
  const KernelChoice& choice() const;
  // Whether to copy the arithmetic of TensorFlow Lite's reference kernels.
  bool copies_tflite() const { return choice().requantization == Requantization::kTflite; }
  // Its element if it is a constant, otherwise null.
  const void* constant() const;
};

// The first failure sticks and Finish reports it, so functions of terms nest without checks.
class FormulaBuilder {
 public:
  explicit FormulaBuilder(const KernelChoice& choice) : choice_(choice) {}

  Term Input(size_t index, const TensorFormat& format);
  Term Constant(const void* element, const TensorFormat& format);
  Term Constant(float value) { return Constant(&value, {}); }
  Term Call(ElementFunction function, std::initializer_list<Term> arguments,
            const TensorFormat& result);

  // Whether there has been no failure, this one included.
  bool Check(const Status& status);
  // Returns a term of this format, which no formula will hold.
  Term Fail(const Status& failure, const TensorFormat& format);

  Result<Formula> Finish(Term result);

 private:
  friend struct Term;

  KernelChoice choice_;
  Formula formula_;
  Status status_;
};

}  // namespace kernsmith
