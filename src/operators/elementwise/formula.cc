#include "src/operators/elementwise/formula.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/base/errors.h"
#include "src/base/quantization.h"

namespace kernsmith {

using Kind = Formula::Value::Kind;

size_t Formula::Add(Value value) {
  for (size_t i = 0; value.kind == Kind::kInput && i < values.size(); ++i) {
    if (values[i].kind == Kind::kInput && values[i].input == value.input) return i;
  }
  values.push_back(std::move(value));
  return values.size() - 1;
}

size_t Formula::Add(const Formula& other, std::span<const size_t> inputs) {
  std::vector<size_t> moved;
  for (Value value : other.values) {
    for (size_t& argument : value.arguments) argument = moved[argument];
    moved.push_back(value.kind == Kind::kInput ? inputs[value.input] : Add(std::move(value)));
  }
  return moved.back();
}

void Formula::EndAt(size_t result) {
  std::vector<bool> needed(result + 1);
  needed[result] = true;
  for (size_t i = result + 1; i-- > 0;) {
    if (!needed[i]) continue;
    for (const size_t argument : values[i].arguments) needed[argument] = true;
  }
  std::vector<size_t> moved(result + 1);
  std::vector<Value> kept;
  for (size_t i = 0; i <= result; ++i) {
    if (!needed[i]) continue;
    moved[i] = kept.size();
    kept.push_back(std::move(values[i]));
    for (size_t& argument : kept.back().arguments) argument = moved[argument];
  }
  values = std::move(kept);
}

bool Formula::CanRefuse() const {
  return std::ranges::any_of(values, [](const Value& v) { return v.function.refusal != nullptr; });
}

const KernelChoice& Term::choice() const { return builder->choice_; }

const void* Term::constant() const {
  const Formula::Value& own = builder->formula_.values[value];
  return own.kind == Kind::kConstant ? own.constant.data() : nullptr;
}

Term FormulaBuilder::Input(size_t index, const TensorFormat& format) {
  Check(CheckInputFormat(format));
  return {this, formula_.Add({Kind::kInput, ElementSize(format.type), index}), format};
}

Term FormulaBuilder::Constant(const void* element, const TensorFormat& format) {
  Check(CheckInputFormat(format));
  Formula::Value value = {Kind::kConstant, ElementSize(format.type)};
  std::memcpy(value.constant.data(), element, value.bytes);
  return {this, formula_.Add(std::move(value)), format};
}

Term FormulaBuilder::Call(ElementFunction function, std::initializer_list<Term> arguments,
                          const TensorFormat& result) {
  Formula::Value value = {
      .kind = Kind::kCall, .bytes = ElementSize(result.type), .function = std::move(function)};
  for (const Term& argument : arguments) value.arguments.push_back(argument.value);
  return {this, formula_.Add(std::move(value)), result};
}

bool FormulaBuilder::Check(const Status& status) {
  if (status_.ok()) status_ = status;
  return status_.ok();
}

Term FormulaBuilder::Fail(const Status& failure, const TensorFormat& format) {
  Check(failure);
  return Call({}, {}, format);
}

Result<Formula> FormulaBuilder::Finish(Term result) {
  KERNSMITH_RETURN_IF_ERROR(status_);
  formula_.EndAt(result.value);
  if (formula_.values.size() > Formula::kMaxValues) {
    return Unsupported("its formula passes the limit of ", Formula::kMaxValues, " values");
  }
  return std::move(formula_);
}

}  // namespace kernsmith
