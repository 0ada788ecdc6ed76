#include "src/operators/elementwise/tabulate.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "src/operators/elementwise/convert.h"

namespace kernsmith {
namespace {

using Value = Formula::Value;
using Bytes = std::vector<uint8_t>;

constexpr Cost kShortTableCost = 1;
// A table of 16-bit values has 65,536 entries, which is too much to keep for a small tensor.
constexpr size_t kLeastElementsForShortTable = 1024;

constexpr size_t kNoSource = SIZE_MAX;  // Of a constant.

// For each value, the earliest one that determines it, which may be itself. A source that is wider
// than 16 bits determines only itself.
std::vector<size_t> FindSources(const Formula& formula) {
  std::vector<size_t> sources;
  for (const Value& value : formula.values) {
    const size_t self = sources.size();
    size_t source = value.kind == Value::Kind::kInput ? self : kNoSource;
    for (const size_t argument : value.arguments) {
      const size_t own = sources[argument];
      if (own == kNoSource) continue;
      const bool agrees = source == kNoSource || source == own;
      source = agrees && formula.values[own].bytes <= 2 ? own : self;
    }
    sources.push_back(value.function.refusal == nullptr ? source : self);
  }
  return sources;
}

// The part of the formula from `source`, which becomes its input, to `result`.
Formula Between(Formula formula, size_t source, size_t result) {
  formula.values[source] = {Value::Kind::kInput, formula.values[source].bytes};
  formula.EndAt(result);
  return formula;
}

bool TablePays(const Formula& part, size_t source_bytes, size_t elements) {
  Cost cost = 0;
  for (const Value& value : part.values) cost += value.function.cost;
  if (source_bytes == 2) {
    return elements >= kLeastElementsForShortTable && cost > 2 * kShortTableCost;
  }
  if (part.values.back().bytes == 2) return cost > kShortTableCost;
  return cost > kByteTableCost || std::ranges::count_if(part.values, &Value::is_call) > 1;
}

// The result for every bit pattern of the one input.
Bytes EvaluateEverywhere(const Formula& part, size_t source_bytes) {
  const size_t count = size_t{1} << (8 * source_bytes);
  std::vector<Bytes> arrays;
  for (const Value& value : part.values) {
    Bytes array(count * value.bytes);
    if (value.is_call()) {
      const void* arguments[kMaxArguments] = {};
      std::ranges::transform(value.arguments, arguments,
                             [&](size_t i) { return arrays[i].data(); });
      value.function.run(count, arguments, 0, array.data());
    } else {
      for (size_t i = 0; i < count; ++i) {
        // Every target is little-endian.
        const void* element = value.constant.data();
        std::memcpy(&array[i * value.bytes], value.kind == Value::Kind::kInput ? &i : element,
                    value.bytes);
      }
    }
    arrays.push_back(std::move(array));
  }
  return std::move(arrays.back());
}

template <class Entry, class Index>
ElementFunction PlainLookup(Bytes entries) {
  const auto table = std::make_shared<const Bytes>(std::move(entries));
  const auto look_up = [table, data = table->data()](Index index) {
    Entry entry;
    std::memcpy(&entry, data + index * sizeof(Entry), sizeof(Entry));
    return entry;
  };
  return PlainLoop<Entry, Index>(look_up, kShortTableCost);
}

ElementFunction Lookup(Bytes table, size_t from_bytes, size_t to_bytes,
                       const KernelChoice& choice) {
  if (from_bytes == 1 && to_bytes == 1) return FunctionOf(Pointwise::LookUp(table.data(), choice));
  if (from_bytes == 1) return PlainLookup<uint16_t, uint8_t>(std::move(table));
  return to_bytes == 1 ? PlainLookup<uint8_t, uint16_t>(std::move(table))
                       : PlainLookup<uint16_t, uint16_t>(std::move(table));
}

}  // namespace

void Tabulate(Formula& formula, size_t elements, const KernelChoice& choice) {
  const std::vector<size_t> sources = FindSources(formula);
  std::vector<bool> needed(formula.values.size());
  needed.back() = true;
  bool changed = false;
  for (size_t i = formula.values.size(); i-- > 0;) {
    if (!needed[i]) continue;
    Value& value = formula.values[i];
    if (const size_t source = sources[i]; source < i && value.bytes <= 2) {
      const size_t source_bytes = formula.values[source].bytes;
      if (const Formula part = Between(formula, source, i);
          TablePays(part, source_bytes, elements)) {
        value.function =
            Lookup(EvaluateEverywhere(part, source_bytes), source_bytes, value.bytes, choice);
        value.arguments = {source};
        changed = true;
      }
    }
    for (const size_t argument : value.arguments) needed[argument] = true;
  }
  if (changed) formula.EndAt(formula.values.size() - 1);
}

}  // namespace kernsmith
