#include "src/runtime/program.h"

#include <algorithm>
#include <set>
#include <utility>

#include "src/base/sizes.h"
#include "src/runtime/constants.h"
#include "src/runtime/operator.h"
#include "src/runtime/rewrites/rewrites.h"
#include "src/runtime/segments.h"
#include "src/runtime/typical_shapes.h"

namespace kernsmith {
namespace {

// Constants that several tensors share count once.
class ConstantCounter {
 public:
  void Add(const GraphHandle& graph) {
    if (graph == nullptr || !graphs_.insert(graph.get()).second) return;
    for (const Tensor& tensor : graph->tensors) {
      if (tensor.data == nullptr || !constants_.insert(tensor.identity).second) continue;
      bytes_ = SaturatingSum(bytes_, tensor.bytes());
    }
    for (const Node& node : graph->nodes) {
      for (const Attribute& attribute : node.attributes) {
        if (const auto* inner = std::get_if<GraphHandle>(&attribute.value)) Add(*inner);
      }
    }
  }
  size_t bytes() const { return bytes_; }

 private:
  std::set<const Graph*> graphs_;
  std::set<uint64_t> constants_;
  size_t bytes_ = 0;
};

ModelLimits WithDefaults(ModelLimits limits, const Network& network) {
  ConstantCounter counter;
  counter.Add(network.main);
  counter.Add(network.initializer);
  for (const Signature& signature : network.signatures) counter.Add(signature.graph);
  const auto fill = [&](size_t& limit, size_t base, size_t factor) {
    if (limit == 0) limit = SaturatingSum(base, SaturatingProduct({counter.bytes(), factor}));
    limit = std::min<size_t>(limit, PTRDIFF_MAX);
  };
  fill(limits.weight_bytes, size_t{256} << 20, 32);
  fill(limits.run_bytes, size_t{1} << 30, 4);
  return limits;
}

// Gives every node an operator of its own, for the operands that it has now.
Status CheckAgain(Graph& graph) {
  for (Node& node : std::exchange(graph.nodes, {})) {
    const Node described = {.index = node.index, .source_name = node.source_name};
    if (const Status status = AppendNode(graph, std::move(node)); !status.ok()) {
      return WithContext(status, DescribeNode(described));
    }
  }
  return {};
}

// A batch that runs together wants tiles for that many rows.
void ScaleTypicalShapes(Graph& graph, size_t batch) {
  if (batch == 0 || graph.inputs.empty() || graph.tensors[graph.inputs[0]].shape.empty()) return;
  const size_t own = graph.tensors[graph.inputs[0]].shape[0];
  for (Tensor& tensor : graph.tensors) {
    if (tensor.is_constant || tensor.is_variable || tensor.shape.empty() || own == 0) continue;
    if (tensor.shape[0] % own == 0 && tensor.elements() <= INT32_MAX / batch) {
      tensor.shape[0] = tensor.shape[0] / own * batch;
    }
  }
}

Result<std::vector<Entry::Port>> PortsOf(const Graph& graph, const std::vector<TensorId>& ids,
                                         std::vector<Signature::Port> ports, bool needs_all) {
  const auto described = [&] {
    std::vector<Entry::Port> result;
    for (const Signature::Port& port : ports) {
      const TensorId id = ids[port.position];
      result.push_back({port, id, std::string(graph.NameOf(id)), graph.tensors[id].open_axes});
    }
    return result;
  };
  if (ports.empty()) {
    for (size_t i = 0; i < ids.size(); ++i) ports.push_back({std::string(graph.NameOf(ids[i])), i});
    return described();
  }
  std::set<std::string_view> names;
  std::set<size_t> positions;
  for (const auto& [name, position] : ports) {
    if (position >= ids.size()) return InvalidArgument(Quote(name), " is not in its graph");
    if (!names.insert(name).second) return InvalidArgument("it names ", Quote(name), " twice");
    positions.insert(position);
  }
  if (needs_all && (positions.size() != ids.size() || ports.size() != ids.size())) {
    return InvalidArgument("it does not name each input of its graph once");
  }
  return described();
}

class Compiler {
 public:
  Compiler(Program& program, const ReleaseConstant& release)
      : program_(program), options_(program.options), packer_(program, release) {}

  Status AddEntry(const Signature& signature) {
    if (signature.graph == nullptr) return InvalidArgument("it has no graph");
    const Graph& graph = *signature.graph;
    Entry entry = {signature.name};
    KERNSMITH_ASSIGN_OR_RETURN(entry.inputs, PortsOf(graph, graph.inputs, signature.inputs, true));
    KERNSMITH_ASSIGN_OR_RETURN(entry.outputs,
                               PortsOf(graph, graph.outputs, signature.outputs, false));
    KERNSMITH_ASSIGN_OR_RETURN(entry.routine, RoutineOf(signature.graph, /*is_entry=*/true));
    program_.entries.push_back(std::move(entry));
    return {};
  }

  Result<const Routine*> RoutineOf(const GraphHandle& graph, bool is_entry) {
    if (const auto known = routines_.find(graph.get()); known != routines_.end())
      return known->second;
    Result<const Routine*> routine = CompileGraph(*graph, is_entry);
    if (!routine.ok() && !graph->name.empty()) routine = WithContext(routine.status(), graph->name);
    return routines_.emplace(graph.get(), routine).first->second;
  }

  size_t unused_tunings() const { return packer_.unused_tunings(); }

 private:
  // An inner graph's inputs have whatever shapes it is called with, so its errors wait until then.
  Result<const Routine*> CompileGraph(const Graph& source, bool is_entry) {
    auto routine = std::make_unique<Routine>();
    Graph& graph = routine->graph = source;
    for (size_t i = 0; i < graph.inputs.size() && is_entry; ++i) {
      const Tensor& input = graph.tensors[graph.inputs[i]];
      const Status size =
          CheckTensorSize(input.shape, input.format.type, options_.limits.run_bytes);
      if (!size.ok()) {
        return WithContext(size, "input ",
                           DescribeTensor(graph.inputs[i], graph.NameOf(graph.inputs[i])));
      }
    }
    KERNSMITH_RETURN_IF_ERROR(CheckAgain(graph));
    KERNSMITH_RETURN_IF_ERROR(packer_.FoldShort(graph));
    if (Status status = InferTypicalShapes(graph, options_); !status.ok() && is_entry)
      return status;
    RewriteGraph(graph, options_.choice, options_.keep_nodes);
    KERNSMITH_RETURN_IF_ERROR(CheckAgain(graph));
    if (Status status = InferTypicalShapes(graph, options_); !status.ok() && is_entry)
      return status;
    if (is_entry) ScaleTypicalShapes(graph, options_.batch);
    KERNSMITH_RETURN_IF_ERROR(packer_.FoldAndPack(graph));

    // Callers see the shapes that the model declares, not the typical ones.
    for (const auto* ids : {&source.inputs, &source.outputs}) {
      for (const TensorId id : *ids) {
        if (!graph.tensors[id].is_constant) graph.tensors[id].shape = source.tensors[id].shape;
      }
    }
    KERNSMITH_RETURN_IF_ERROR(PlaceVariables(*routine));
    routine->segments = CutIntoSegments(graph);
    for (Segment& segment : routine->segments) KERNSMITH_RETURN_IF_ERROR(CompileCallees(segment));
    routine->index = program_.routines.size();
    return program_.routines.emplace_back(std::move(routine)).get();
  }

  Status CompileCallees(Segment& segment) {
    for (Node& node : segment.graph.nodes) {
      for (const Attribute& attribute : std::exchange(node.attributes, {})) {
        const auto* inner = std::get_if<GraphHandle>(&attribute.value);
        if (inner == nullptr) continue;
        KERNSMITH_ASSIGN_OR_RETURN(segment.callees[attribute.name], RoutineOf(*inner, false));
      }
    }
    return {};
  }

  Status PlaceVariables(Routine& routine) {
    const Graph& graph = routine.graph;
    for (TensorId id = 0; id < graph.tensors.size(); ++id) {
      const Tensor& tensor = graph.tensors[id];
      if (!tensor.is_variable) continue;
      const auto [found, is_new] = program_.variables.try_emplace(
          std::string(graph.NameOf(id)),
          Variable{tensor.format, tensor.shape, program_.state_bytes});
      const Variable& variable = found->second;
      if (variable.format.type != tensor.format.type || variable.shape != tensor.shape) {
        return InvalidArgument("variable ", Quote(found->first), " is both ", variable.format.type,
                               " ", variable.shape, " and ", tensor.format.type, " ", tensor.shape);
      }
      if (is_new) {
        program_.state_bytes =
            SaturatingSum(program_.state_bytes, RoundUp(tensor.bytes() + 1, kCacheLineBytes));
      }
      routine.variables.emplace_back(id, variable.offset);
    }
    return {};
  }

  Program& program_;
  const CompileOptions& options_;
  ConstantPacker packer_;
  std::map<const Graph*, Result<const Routine*>> routines_;
};

}  // namespace

Result<std::shared_ptr<const Program>> Compile(const Network& network, CompileOptions options,
                                               const ReleaseConstant& release) {
  options.limits = WithDefaults(options.limits, network);
  const AllocationBudget budget(options.limits.weight_bytes, "the packed weights");
  auto program = std::make_shared<Program>();
  program->options = std::move(options);
  Compiler compiler(*program, release);

  if (network.main == nullptr) return InvalidArgument("the network has no main graph");
  if (network.main->outputs.empty()) return InvalidArgument("the model has no outputs");
  KERNSMITH_RETURN_IF_ERROR(compiler.AddEntry({.graph = network.main}));
  if (network.initializer != nullptr) {
    if (!network.initializer->inputs.empty()) return InvalidArgument("the initializer has inputs");
    KERNSMITH_ASSIGN_OR_RETURN(program->initializer,
                               compiler.RoutineOf(network.initializer, false));
  }
  // A signature that cannot run, such as one for training, must not cost the user the others.
  std::set<std::string_view> names = {""};
  for (const Signature& signature : network.signatures) {
    const Status status = names.insert(signature.name).second
                              ? compiler.AddEntry(signature)
                              : InvalidArgument("its name is empty or taken");
    if (status.code() == StatusCode::kOutOfMemory) return status;
    if (status.ok()) continue;
    program->warnings.push_back(
        Concat("signature ", Quote(signature.name), " is left out: ", status.message()));
  }
  if (const size_t unused = compiler.unused_tunings(); unused > 0) {
    program->warnings.push_back(Concat(unused, " of the ", program->options.tuned.size(),
                                       " kinds of layer in the tuning are not in this model; it "
                                       "may be for another model or batch"));
  }
  return std::shared_ptr<const Program>(std::move(program));
}

}  // namespace kernsmith
