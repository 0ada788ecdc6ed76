#include "src/runtime/program.h"

#include <algorithm>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/gemm/gemm_convolution.h"
#include "src/runtime/check_graph.h"
#include "src/runtime/fuse_chains.h"
#include "src/runtime/limits.h"
#include "src/runtime/rewrites.h"

namespace kernsmith {
namespace {

// The batch is the first axis of the first input, and of the others where that has the same size.
Result<BatchChange> SetBatch(Graph& graph, size_t batch) {
  if (batch == 0) return BatchChange{};
  if (graph.inputs.empty() || graph.tensors[graph.inputs[0]].shape.empty()) {
    return InvalidArgument("the model has no input with a batch axis");
  }
  const size_t before = graph.tensors[graph.inputs[0]].shape[0];
  for (const TensorId id : graph.inputs) {
    Shape& shape = graph.tensors[id].shape;
    if (!shape.empty() && shape[0] == before) shape[0] = batch;
  }
  return batch == before ? BatchChange{} : BatchChange{before, batch};
}

std::vector<TensorInfo> Describe(const Graph& graph, const std::vector<TensorId>& ids) {
  std::vector<TensorInfo> infos;
  infos.reserve(ids.size());
  for (const TensorId id : ids) {
    const Tensor& tensor = graph.tensors[id];
    infos.push_back({tensor.name, tensor.shape, tensor.format, tensor.bytes()});
  }
  return infos;
}

// An output that kept the old batch size has mixed the items up.
Status CheckOutputsFollow(BatchChange batch, const std::vector<TensorInfo>& declared,
                          const Graph& graph) {
  for (size_t i = 0; i < declared.size() && batch.to != 0; ++i) {
    const Shape &before = declared[i].shape, &after = graph.tensors[graph.outputs[i]].shape;
    if (before.size() < 2 || before[0] != batch.from || (!after.empty() && after[0] == batch.to))
      continue;
    return Unsupported("the model cannot take a batch of ", batch.to, ": output ", i,
                       " would have shape ", after);
  }
  return {};
}

}  // namespace

Result<std::shared_ptr<const Program>> Compile(Graph graph, const CompileOptions& options) {
  const KernelChoice& choice = options.choice;
  // Folding compares shapes, which are the model's own only until the batch is set.
  KERNSMITH_RETURN_IF_ERROR(CheckGraph(graph));
  if (!options.keep_operators) FoldNeighbours(graph);
  KERNSMITH_ASSIGN_OR_RETURN(const BatchChange batch, SetBatch(graph, options.batch));
  if (batch.to != 0) KERNSMITH_RETURN_IF_ERROR(CheckGraph(graph));
  RecodeActivations(graph, GemmInputType(choice));

  const std::vector<TensorInfo> declared = Describe(graph, graph.outputs);
  auto program = std::make_shared<Program>();
  Schedule& schedule = program->schedule;
  KERNSMITH_ASSIGN_OR_RETURN(schedule, PrepareGraph(graph, choice, options.tuned, batch));
  KERNSMITH_RETURN_IF_ERROR(CheckOutputsFollow(batch, declared, graph));
  if (choice.forced != nullptr &&
      std::ranges::count(schedule.layers, choice.forced, &LayerInfo::kernel) == 0) {
    return InvalidArgument("kernel ", choice.forced->name, " suits no layer of this model");
  }
  if (!options.keep_operators) FuseChains(graph, choice.cpu, options.workers, schedule);
  KERNSMITH_ASSIGN_OR_RETURN(program->memory, PlanMemory(graph, !options.keep_operators, schedule));

  for (const ScheduledStep& scheduled : schedule.steps) {
    const size_t bytes = scheduled.step->scratch_bytes();
    if (bytes > kMaxPlannedBytes) {
      return Unsupported("operator ", schedule.layers[scheduled.first_layer].index,
                         " needs scratch memory past the limit of ", kMaxPlannedBytes, " bytes");
    }
    program->scratch_bytes = std::max(program->scratch_bytes, RoundUp(bytes, kCacheLineBytes));
  }
  program->inputs = Describe(graph, graph.inputs);
  program->outputs = Describe(graph, graph.outputs);
  if (options.keep_operators) {
    for (const Tensor& tensor : graph.tensors) {
      program->tensors.push_back(
          {.format = tensor.format, .declared_type = tensor.declared_type, .shape = tensor.shape});
    }
  }
  return std::shared_ptr<const Program>(std::move(program));
}

}  // namespace kernsmith
