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
// Returns whether it changed.
Result<bool> SetBatch(Graph& graph, size_t batch) {
  if (batch == 0) return false;
  if (graph.inputs.empty() || graph.tensors[graph.inputs[0]].shape.empty()) {
    return InvalidArgument("the model has no input with a batch axis");
  }
  const size_t before = graph.tensors[graph.inputs[0]].shape[0];
  for (const TensorId id : graph.inputs) {
    Shape& shape = graph.tensors[id].shape;
    if (!shape.empty() && shape[0] == before) shape[0] = batch;
  }
  return batch != before;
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

}  // namespace

Result<std::shared_ptr<const Program>> Compile(Graph graph, const CompileOptions& options) {
  const KernelChoice& choice = options.choice;
  // Folding compares shapes, which are the model's own only until the batch is set.
  KERNSMITH_RETURN_IF_ERROR(CheckGraph(graph));
  if (!options.keep_operators) FoldNeighbours(graph);
  KERNSMITH_ASSIGN_OR_RETURN(const bool batch_changed, SetBatch(graph, options.batch));
  if (batch_changed) KERNSMITH_RETURN_IF_ERROR(CheckGraph(graph));
  RecodeActivations(graph, GemmInputType(choice));

  auto program = std::make_shared<Program>();
  Schedule& schedule = program->schedule;
  KERNSMITH_ASSIGN_OR_RETURN(schedule, PrepareGraph(graph, choice, options.tuned, batch_changed));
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
