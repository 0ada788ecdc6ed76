// How the inputs and outputs that a caller sees become runs of a routine.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "src/runtime/machine.h"

namespace kernsmith {

// How a caller's tensors hold the items of a batch.
enum class ItemLayout {
  kNone,
  kFirstAxis,  // Along the model's own first axis, which is 1 or provably counts items.
  kNewAxis,    // Along a new first axis: each item is a whole input of the model.
};

// An entry at certain input shapes.
struct Binding {
  ItemLayout layout = ItemLayout::kNone;
  // One run takes all the items together, or else there is a run for each.
  size_t runs = 1;
  JoinedBatch joined;
  // In the routine's order: each input's shape for the model, and whether each run has its own.
  std::vector<Shape> shapes;
  std::vector<bool> is_per_run;
  Machine::Plans plans;
  SignatureInfo info;
  // Why it cannot run at these shapes. A model with open axes loads all the same.
  Status failure;
};

// The entry at its declared shapes, with the batch of the program's options.
Binding BindDeclared(const Entry& entry, const CompileOptions& options, Machine& machine);

// The entry at the caller's shapes, in the order of its ports.
Result<Binding> Bind(const Entry& entry, std::span<const Shape> shapes, ItemLayout layout,
                     const CompileOptions& options, Machine& machine);

// What the caller sees of an output that has this shape in one run.
void BatchedShape(const Binding& binding, const Shape& shape, Shape& batched);

}  // namespace kernsmith
