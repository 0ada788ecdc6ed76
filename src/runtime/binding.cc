#include "src/runtime/binding.h"

#include <algorithm>
#include <utility>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

const Tensor& InputAt(const Entry& entry, size_t position) {
  return entry.routine->graph.tensors[entry.routine->graph.inputs[position]];
}

// The model's own size along the first axis of its first input, or 0 if there is none.
size_t OwnBatch(const Entry& entry) {
  return entry.inputs.empty() || InputAt(entry, 0).shape.empty() ? 0 : InputAt(entry, 0).shape[0];
}

// With items along the first axis, inputs that lack it are shared by all.
bool HoldsItems(const Entry& entry, size_t position, ItemLayout layout) {
  const Shape& declared = InputAt(entry, position).shape;
  return layout == ItemLayout::kNewAxis ||
         (layout == ItemLayout::kFirstAxis && !declared.empty() && declared[0] == OwnBatch(entry));
}

TensorInfo InfoOf(const Entry::Port& port, const Tensor& tensor, Shape shape, ItemLayout layout) {
  const size_t bytes = ByteSize(tensor.format.type, SaturatingProduct(shape));
  const uint32_t open_axes = port.open_axes << (layout == ItemLayout::kNewAxis ? 1 : 0);
  return {port.name, std::move(shape), tensor.format,   bytes, open_axes,
          false,     port.id,          port.tensor_name};
}

Status CheckTotal(const char* what, std::span<const TensorInfo> infos, size_t limit) {
  size_t bytes = 0;
  for (const TensorInfo& info : infos) bytes = SaturatingSum(bytes, info.varies ? 0 : info.bytes);
  if (bytes <= limit) return {};
  return Unsupported("the ", what, " are past the limit of ", limit, " bytes");
}

void DescribeInputs(const Entry& entry, std::span<const Shape> shapes, Binding& binding) {
  binding.info.name = entry.name;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Tensor& input = InputAt(entry, entry.inputs[i].position);
    binding.info.inputs.push_back(InfoOf(entry.inputs[i], input, shapes[i], binding.layout));
  }
}

// `machine` has just prepared the routine, or is null.
void DescribeOutputs(const Entry& entry, const Machine* machine, Binding& binding) {
  const Graph& graph = entry.routine->graph;
  for (const Entry::Port& port : entry.outputs) {
    const Tensor& output = graph.tensors[graph.outputs[port.position]];
    const Shape* known =
        machine == nullptr ? nullptr : machine->PreparedShape(*entry.routine, port.position);
    Shape shape;
    BatchedShape(binding, known != nullptr ? *known : output.shape, shape);
    binding.info.outputs.push_back(InfoOf(port, output, std::move(shape), binding.layout));
    binding.info.outputs.back().varies = known == nullptr;
  }
}

// Returns the number of items, and leaves the shapes of one in the binding.
Result<size_t> SplitItems(const Entry& entry, std::span<const Shape> shapes, Binding& binding) {
  size_t items = 0;
  binding.shapes.resize(shapes.size());
  binding.is_per_run.resize(shapes.size());
  for (size_t i = 0; i < shapes.size(); ++i) {
    const size_t position = entry.inputs[i].position;
    Shape& shape = binding.shapes[position] = shapes[i];
    if (!HoldsItems(entry, position, binding.layout)) continue;
    if (shape.empty() || shape[0] == 0 || (items != 0 && shape[0] != items)) {
      return InvalidArgument("input ", i, " of shape ", shape,
                             " does not hold the items of the batch");
    }
    items = shape[0];
    binding.is_per_run[position] = true;
    shape[0] = OwnBatch(entry);
    if (binding.layout == ItemLayout::kNewAxis) shape.erase(shape.begin());
  }
  return items;
}

// Only one segment without state can run several items at once, and it must make all the outputs.
bool CanJoin(const Entry& entry, const Binding& binding) {
  const Routine& routine = *entry.routine;
  for (size_t i = 0; i < binding.shapes.size(); ++i) {
    const Shape& shape = binding.shapes[i];
    if (binding.is_per_run[i] != (!shape.empty() && shape[0] == OwnBatch(entry))) return false;
  }
  return routine.variables.empty() && routine.segments.size() == 1 &&
         routine.segments[0].outputs.size() == routine.graph.outputs.size();
}

Status PlanItems(const Entry& entry, size_t items, Machine& machine, Binding& binding) {
  const size_t own = OwnBatch(entry);
  if (binding.layout == ItemLayout::kFirstAxis && items != own) {
    if (CanJoin(entry, binding)) {
      Result<Machine::Plans> plans = machine.Prepare(*entry.routine, binding.shapes, {own, items});
      if (plans.ok() && plans->front() != nullptr) {
        binding.joined = {own, items};
        binding.plans = *std::move(plans);
        return {};
      }
    }
    if (own != 1) return Unsupported("the model's first axis, of ", own, ", may not count items");
    binding.runs = items;
  }
  if (binding.layout == ItemLayout::kNewAxis) binding.runs = items;
  KERNSMITH_ASSIGN_OR_RETURN(binding.plans, machine.Prepare(*entry.routine, binding.shapes, {}));
  return {};
}

std::vector<Shape> DeclaredShapes(const Entry& entry, ItemLayout layout, size_t items) {
  std::vector<Shape> shapes;
  for (const Signature::Port& port : entry.inputs) {
    Shape& shape = shapes.emplace_back(InputAt(entry, port.position).shape);
    if (layout == ItemLayout::kNewAxis) shape.insert(shape.begin(), items);
    if (HoldsItems(entry, port.position, layout)) shape[0] = items;
  }
  return shapes;
}

}  // namespace

void BatchedShape(const Binding& binding, const Shape& shape, Shape& batched) {
  batched = shape;
  if (binding.layout == ItemLayout::kNewAxis || (binding.runs > 1 && shape.empty())) {
    batched.insert(batched.begin(), binding.runs);
  } else if (binding.runs > 1) {
    batched[0] = SaturatingProduct({batched[0], binding.runs});
  }
}

[[gnu::cold]] Result<Binding> Bind(const Entry& entry, std::span<const Shape> shapes,
                                   ItemLayout layout, const CompileOptions& options,
                                   Machine& machine) {
  if (shapes.size() != entry.inputs.size()) {
    return InvalidArgument("the model has ", entry.inputs.size(), " inputs, but got ",
                           shapes.size(), " shapes");
  }
  const size_t limit = options.limits.run_bytes;
  Binding binding = {layout};
  DescribeInputs(entry, shapes, binding);
  KERNSMITH_RETURN_IF_ERROR(CheckTotal("inputs", binding.info.inputs, limit));
  KERNSMITH_ASSIGN_OR_RETURN(const size_t items, SplitItems(entry, shapes, binding));
  if (layout != ItemLayout::kNone && items == 0)
    return InvalidArgument("the model has no input to batch");
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Status size = CheckTensorSize(binding.shapes[i], InputAt(entry, i).format.type, limit);
    if (!size.ok()) return WithContext(size, "input ", i);
  }
  KERNSMITH_RETURN_IF_ERROR(PlanItems(entry, items, machine, binding));
  DescribeOutputs(entry, &machine, binding);
  KERNSMITH_RETURN_IF_ERROR(CheckTotal("outputs", binding.info.outputs, limit));
  return binding;
}

Binding BindDeclared(const Entry& entry, const CompileOptions& options, Machine& machine) {
  const auto bind = [&](ItemLayout layout) {
    const std::vector<Shape> shapes = DeclaredShapes(entry, layout, options.batch);
    Result<Binding> bound = Bind(entry, shapes, layout, options, machine);
    if (bound.ok()) return *std::move(bound);
    Binding unusable = {.layout = layout, .failure = bound.status()};
    DescribeInputs(entry, shapes, unusable);
    DescribeOutputs(entry, nullptr, unusable);
    return unusable;
  };
  if (options.batch == 0) return bind(ItemLayout::kNone);
  if (OwnBatch(entry) == 0) return bind(ItemLayout::kNewAxis);
  Binding along_first = bind(ItemLayout::kFirstAxis);
  return along_first.failure.ok() || OwnBatch(entry) == 1 ? along_first
                                                          : bind(ItemLayout::kNewAxis);
}

}  // namespace kernsmith
