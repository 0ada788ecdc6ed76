#include "src/operators/elementwise/elementwise_step.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/base/stopwatch.h"
#include "src/operators/elementwise/tabulate.h"

namespace kernsmith {
namespace {

using Access = Broadcast::Access;
using Value = Formula::Value;

// A few buffers of this size leave most of the first-level cache to the tensors.
constexpr size_t kBufferBytes = 4096;
constexpr size_t kAllBuffersBytes = 6 * kBufferBytes;

// What an operand's buffer holds, so that the next block need not expand the same again.
struct Expansion {
  size_t line;
  size_t phase;
  size_t count;
};

ElementFunction CopyOf(size_t bytes) {
  return {[bytes](size_t count, const void* const* arguments, unsigned, void* output) {
    if (output != arguments[0]) std::memcpy(output, arguments[0], count * bytes);
  }};
}

}  // namespace

StepResult PlanElementwise(Formula formula, std::vector<Shape> inputs, Shape output,
                           const KernelChoice& choice) {
  const size_t count = SaturatingProduct(output);
  const Value& result = formula.values.back();
  const size_t bytes = result.bytes;
  if (SaturatingProduct({count, bytes}) > PTRDIFF_MAX) {
    return InvalidArgument("an output of shape ", output, " is too large");
  }
  if (!result.is_call()) {
    const bool is_first_input = result.kind == Value::Kind::kInput && result.input == 0;
    if (is_first_input && SaturatingProduct(inputs[0]) == count) return PlanCopy(count * bytes);
    formula.Add({Value::Kind::kCall, bytes, 0, {}, CopyOf(bytes), {0}});
  }
  Tabulate(formula, count, choice);
  return MakeStep<ElementwiseStep>(std::move(formula), std::move(inputs), std::move(output));
}

ElementwiseStep::ElementwiseStep(Formula formula, std::vector<Shape> inputs, Shape output)
    : formula_(std::move(formula)),
      input_shapes_(std::move(inputs)),
      output_shape_(std::move(output)),
      places_(formula_.values.size()),
      count_(SaturatingProduct(output_shape_)),
      line_(count_),
      block_(count_) {
  if (count_ == 0) return;
  size_t widest = 1, moved = element_bytes();
  Cost arithmetic = 0;
  for (const Value& value : formula_.values) {
    widest = std::max(widest, value.bytes);
    moved += value.kind == Value::Kind::kInput ? value.bytes : 0;
    arithmetic += value.function.cost;
  }
  cost_ =
      static_cast<double>(count_) * std::max(CostOfBytes(static_cast<double>(moved)), arithmetic);

  PlaceOperands(kBufferBytes / widest);
  const size_t buffers = AssignBuffers();
  if (buffers == 0) return;
  buffer_bytes_ =
      std::min(kBufferBytes, kAllBuffersBytes / buffers / kCacheLineBytes * kCacheLineBytes);
  const size_t most = buffer_bytes_ / widest;
  // Every period is the size of some innermost axes, so the longest is a multiple of the others.
  size_t period = 1;
  for (const Place& place : places_) {
    if (!place.operand || place.operand->access() != Access::kExpanded) continue;
    if (place.operand->period() <= most) period = std::max(period, place.operand->period());
  }
  block_ = most / period * period;
}

void ElementwiseStep::PlaceOperands(size_t most_per_block) {
  const std::vector<Value>& values = formula_.values;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_call()) continue;
    bool may_be_scalar = true;
    for (size_t user = i + 1; user < values.size(); ++user) {
      const auto uses = std::ranges::count(values[user].arguments, i);
      const bool has_room = values[user].function.takes_a_scalar && places_[user].scalars == 0;
      if (uses > (has_room ? 1 : 0)) may_be_scalar = false;
    }
    const bool is_input = values[i].kind == Value::Kind::kInput;
    const Broadcast operand(is_input ? input_shapes_[values[i].input] : Shape{}, output_shape_,
                            values[i].bytes, may_be_scalar, most_per_block);
    line_ = std::min(line_, operand.line());
    for (size_t user = i + 1; operand.access() == Access::kScalar && user < values.size(); ++user) {
      for (size_t a = 0; a < values[user].arguments.size(); ++a) {
        if (values[user].arguments[a] == i) places_[user].scalars = 1u << a;
      }
    }
    places_[i].operand = operand;
  }
}

size_t ElementwiseStep::AssignBuffers() {
  const std::vector<Value>& values = formula_.values;
  std::vector<size_t> last_use(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    for (const size_t argument : values[i].arguments) last_use[argument] = i;
  }
  // For each buffer, the last call that reads it. An expanded operand outlives the block.
  std::vector<size_t> busy_until;
  for (size_t i = 0; i < values.size(); ++i) {
    if (const auto& operand = places_[i].operand;
        !operand || operand->access() != Access::kExpanded) {
      continue;
    }
    places_[i].buffer = busy_until.size();
    busy_until.push_back(values.size());
  }
  for (size_t i = 0; i + 1 < values.size(); ++i) {
    if (!values[i].is_call()) continue;
    const auto free = std::ranges::find_if(busy_until, [i](size_t until) { return until < i; });
    places_[i].buffer = static_cast<size_t>(free - busy_until.begin());
    if (free == busy_until.end()) busy_until.emplace_back();
    busy_until[places_[i].buffer] = last_use[i];
  }
  return busy_until.size();
}

const KernelInfo* ElementwiseStep::kernel() const {
  const ElementFunction* main = nullptr;
  for (const Value& value : formula_.values) {
    if (value.is_call() && (main == nullptr || value.function.cost > main->cost)) {
      main = &value.function;
    }
  }
  return main == nullptr ? nullptr : main->kernel;
}

bool ElementwiseStep::MayOverwrite(size_t input) const {
  return std::ranges::any_of(formula_.values, [&](const Value& value) {
    return value.kind == Value::Kind::kInput && value.input == input &&
           value.bytes == element_bytes() && SaturatingProduct(input_shapes_[input]) == count_;
  });
}

Status ElementwiseStep::Run(const StepArgs& args) const {
  // Workers take whole groups, so that no two write to one cache line.
  constexpr size_t kGroup = kCacheLineBytes;
  std::atomic<const char*> refusal = nullptr;
  std::optional<Stopwatch> watch;
  if (args.node_seconds != nullptr) watch.emplace();
  args.scheduler.Run(DivideRoundUp(count_, kGroup), cost_, [&](ItemRange groups, std::byte*) {
    const ItemRange elements = {groups.begin * kGroup, std::min(groups.end * kGroup, count_)};
    std::byte* output = args.output() + elements.begin * element_bytes();
    if (const char* why = RunElements(elements, args.inputs, output)) refusal = why;
  });
  if (watch) args.node_seconds[0] += watch->Seconds();  // Of all the nodes that it fuses.
  const char* why = refusal;
  return why == nullptr ? Status() : InvalidArgument(why);
}

const char* ElementwiseStep::RunElements(ItemRange elements, const void* const* inputs,
                                         void* output) const {
  alignas(kCacheLineBytes) std::byte buffers[kAllBuffersBytes];
  const void* arrays[Formula::kMaxValues];
  Expansion expansions[Formula::kMaxValues];
  const size_t value_count = places_.size();
  for (size_t i = 0; i < value_count; ++i) expansions[i] = {};

  auto* result = static_cast<std::byte*>(output);
  for (size_t at = elements.begin; at < elements.end;) {
    size_t count = std::min(block_, elements.end - at);
    if (line_ != count_) count = std::min(count, line_ - at % line_);

    for (size_t i = 0; i < value_count; ++i) {
      const Value& value = formula_.values[i];
      const Place& place = places_[i];
      std::byte* buffer = buffers + place.buffer * buffer_bytes_;
      if (!place.operand) {
        const void* arguments[kMaxArguments];
        for (size_t a = 0; a < value.arguments.size(); ++a)
          arguments[a] = arrays[value.arguments[a]];
        if (value.function.refusal != nullptr) {
          if (const char* why = value.function.refusal(count, arguments)) return why;
        }
        value.function.run(count, arguments, place.scalars, i + 1 == value_count ? result : buffer);
        arrays[i] = buffer;
        continue;
      }

      const Broadcast& operand = *place.operand;
      const auto* data = value.kind == Value::Kind::kInput
                             ? static_cast<const std::byte*>(inputs[value.input])
                             : value.constant.data();
      if (operand.access() != Access::kExpanded) {
        arrays[i] = data == nullptr ? result : operand.At(data, at);
        continue;
      }
      const Expansion wanted = {at / operand.line(), at % operand.period(), count};
      Expansion& held = expansions[i];
      if (wanted.line != held.line || wanted.phase != held.phase || count > held.count) {
        operand.Expand(data, {at, at + count}, buffer);
        held = wanted;
      }
      arrays[i] = buffer;
    }
    at += count;
    result += count * element_bytes();
  }
  return nullptr;
}

}  // namespace kernsmith
