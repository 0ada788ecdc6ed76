#include <vector>

#include "kernsmith/graph.h"
#include "src/api/c/c_model.h"

using namespace kernsmith;
using namespace kernsmith::c;

struct kernsmith_builder : GraphBuilder {};

struct kernsmith_graph {
  GraphHandle handle;
};

namespace {

GraphHandle HandleOf(const void* graph) {
  return graph == nullptr ? nullptr : static_cast<const kernsmith_graph*>(graph)->handle;
}

template <class T>
Result<std::vector<T>> ToVector(const T* values, size_t count, const char* what) {
  KERNSMITH_ASSIGN_OR_RETURN(const auto span, ToSpan(values, count, what));
  return std::vector<T>(span.begin(), span.end());
}

template <class T>
Result<Attribute::Value> AsValue(Result<T> value) {
  if (!value.ok()) return value.status();
  return Attribute::Value(*std::move(value));
}

Result<Attribute::Value> ToValue(const kernsmith_attribute& given) {
  const auto small = static_cast<int>(std::clamp<int64_t>(given.integer, -1, INT32_MAX));
  if (small < 0 &&
      (given.kind == KERNSMITH_ATTRIBUTE_INTEGERS || given.kind == KERNSMITH_ATTRIBUTE_REALS)) {
    return InvalidArgument("a list has length ", given.integer);
  }
  switch (given.kind) {
    case KERNSMITH_ATTRIBUTE_INTEGER:
      return Attribute::Value(given.integer);
    case KERNSMITH_ATTRIBUTE_BOOL:
      return Attribute::Value(given.integer != 0);
    case KERNSMITH_ATTRIBUTE_PADDING:
      return AsValue(ToEnum(small, Padding::kSame, "padding"));
    case KERNSMITH_ATTRIBUTE_ACTIVATION:
      return AsValue(ToEnum(small, Activation::kReluN1To1, "activation"));
    case KERNSMITH_ATTRIBUTE_REAL:
      return Attribute::Value(given.real);
    case KERNSMITH_ATTRIBUTE_INTEGERS:
      return AsValue(ToVector(static_cast<const int64_t*>(given.pointer), small, "a list"));
    case KERNSMITH_ATTRIBUTE_REALS:
      return AsValue(ToVector(static_cast<const double*>(given.pointer), small, "a list"));
    case KERNSMITH_ATTRIBUTE_GRAPH:
      return Attribute::Value(HandleOf(given.pointer));
    default:
      return InvalidArgument("unknown kind of attribute ", given.kind);
  }
}

Result<TensorId> AddTensor(GraphBuilder& builder, const kernsmith_tensor& given) {
  TensorSpec spec = {.name = given.name == nullptr ? "" : given.name, .open_axes = given.open_axes};
  KERNSMITH_ASSIGN_OR_RETURN(spec.format, ToFormat(given.format));
  KERNSMITH_ASSIGN_OR_RETURN(spec.shape, ToShape(given.shape));
  if (given.kind == KERNSMITH_TENSOR_RESULT) return builder.AddTensor(spec);
  if (given.kind == KERNSMITH_TENSOR_INPUT) return builder.AddInput(spec);
  if (given.kind == KERNSMITH_TENSOR_VARIABLE) return builder.AddVariable(spec);
  if (given.kind != KERNSMITH_TENSOR_CONSTANT)
    return InvalidArgument("unknown kind of tensor ", given.kind);

  ConstantData data = {.channels = {.axis = given.channel_axis, .block_size = given.block_size}};
  KERNSMITH_ASSIGN_OR_RETURN(data.bytes, ToSpan(static_cast<const std::byte*>(given.data.data),
                                                given.data.bytes, "the data"));
  KERNSMITH_ASSIGN_OR_RETURN(data.channels.scales,
                             ToSpan(given.scales, given.scale_count, "the list of scales"));
  if (given.zero_points != nullptr)
    data.channels.zero_points = {given.zero_points, given.scale_count};
  return builder.AddConstant(spec, data);
}

}  // namespace

kernsmith_status kernsmith_builder_create(kernsmith_builder** builder) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(static_cast<void*>(builder), "the place for the handle"));
    *builder = new kernsmith_builder();
    return {};
  });
}

void kernsmith_builder_destroy(kernsmith_builder* builder) { delete builder; }

kernsmith_status kernsmith_builder_add_tensor(kernsmith_builder* builder,
                                              const kernsmith_tensor* tensor, uint32_t* id) {
  return Guard([&]() -> Status {
    if (builder == nullptr || tensor == nullptr || id == nullptr) {
      return InvalidArgument("the builder, the tensor or the place for its id is null");
    }
    KERNSMITH_ASSIGN_OR_RETURN(const kernsmith_tensor given, ReadSized(tensor, "the tensor"));
    KERNSMITH_ASSIGN_OR_RETURN(*id, AddTensor(*builder, given));
    return {};
  });
}

kernsmith_status kernsmith_builder_add_node(kernsmith_builder* builder, const char* op,
                                            const uint32_t* inputs, size_t input_count,
                                            const uint32_t* outputs, size_t output_count,
                                            const kernsmith_attribute* attributes,
                                            size_t attribute_count) {
  return Guard([&]() -> Status {
    if (builder == nullptr || op == nullptr)
      return InvalidArgument("the builder or the operator is null");
    NodeSpec node = {op};
    KERNSMITH_ASSIGN_OR_RETURN(node.inputs, ToVector(inputs, input_count, "the list of inputs"));
    KERNSMITH_ASSIGN_OR_RETURN(node.outputs,
                               ToVector(outputs, output_count, "the list of outputs"));
    KERNSMITH_ASSIGN_OR_RETURN(const auto given,
                               ToSpan(attributes, attribute_count, "the list of attributes"));
    for (const kernsmith_attribute& attribute : given) {
      KERNSMITH_RETURN_IF_ERROR(NotNull(attribute.name, "an attribute's name"));
      KERNSMITH_ASSIGN_OR_RETURN(Attribute::Value value, ToValue(attribute));
      node.attributes.push_back({attribute.name, std::move(value)});
    }
    return builder->AddNode(node);
  });
}

kernsmith_status kernsmith_builder_finish(kernsmith_builder* builder, const uint32_t* outputs,
                                          size_t output_count, kernsmith_graph** graph) {
  return Guard([&]() -> Status {
    if (builder == nullptr || graph == nullptr)
      return InvalidArgument("the builder or the place for the graph is null");
    *graph = nullptr;
    KERNSMITH_ASSIGN_OR_RETURN(const auto ids,
                               ToVector(outputs, output_count, "the list of outputs"));
    KERNSMITH_ASSIGN_OR_RETURN(GraphHandle handle, builder->Finish(ids));
    *graph = new kernsmith_graph{std::move(handle)};
    return {};
  });
}

void kernsmith_graph_destroy(kernsmith_graph* graph) { delete graph; }

kernsmith_status kernsmith_model_compile(const kernsmith_graph* main_graph,
                                         const kernsmith_signature* signatures,
                                         size_t signature_count, const kernsmith_graph* initializer,
                                         const kernsmith_model_settings* settings,
                                         kernsmith_model** model) {
  Network network = {.main = HandleOf(main_graph), .initializer = HandleOf(initializer)};
  const auto compile = [&](const ModelOptions& options) -> Result<Model> {
    KERNSMITH_ASSIGN_OR_RETURN(const auto given,
                               ToSpan(signatures, signature_count, "the list of signatures"));
    for (const auto& [name, graph] : given)
      network.signatures.push_back({name == nullptr ? "" : name, HandleOf(graph)});
    return Model::Compile(network, options);
  };
  return CreateModel(settings, model, std::cref(compile));
}
