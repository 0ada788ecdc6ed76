#include "test/models/harness.h"

#include <gtest/gtest.h>

#include <array>

#include "src/base/random.h"
#include "test/harness/expect.h"

namespace kernsmith::testing {

TensorId TestGraph::Remember(const Result<TensorId>& added, const TensorFormat& format) {
  if (failure_.ok()) failure_ = added.status();
  const TensorId id = added.ok() ? *added : kNoTensor;
  formats_[id] = format;
  return id;
}

TensorId TestGraph::Input(const Shape& shape, const TensorFormat& format, uint32_t open_axes) {
  return Remember(builder_.AddInput({format, shape, "", open_axes}), format);
}

TensorId TestGraph::Constant(const Shape& shape, const TensorFormat& format,
                             std::string_view bytes) {
  return Remember(builder_.AddConstant({format, shape}, {std::as_bytes(std::span(bytes))}), format);
}

TensorId TestGraph::Integers(const std::vector<int32_t>& values) {
  return Constant({values.size()}, {DataType::kInt32}, BytesOf(values));
}

TensorId TestGraph::Variable(const std::string& name, const Shape& shape,
                             const TensorFormat& format) {
  return Remember(builder_.AddVariable({format, shape, name}), format);
}

TensorId TestGraph::Apply(const std::string& op, const std::vector<TensorId>& inputs,
                          const Attributes& attributes, const TensorFormat* format) {
  const TensorFormat own = format != nullptr ? *format : formats_[inputs[0]];
  const TensorId output = Remember(builder_.AddTensor({own}), own);
  if (failure_.ok()) failure_ = builder_.AddNode({op, inputs, {output}, attributes});
  return output;
}

std::vector<TensorId> TestGraph::ApplyMany(const std::string& op,
                                           const std::vector<TensorId>& inputs,
                                           const std::vector<TensorId>& likes,
                                           const Attributes& attributes) {
  std::vector<TensorId> outputs = likes;
  for (TensorId& id : outputs) id = Remember(builder_.AddTensor({formats_[id]}), formats_[id]);
  if (failure_.ok()) failure_ = builder_.AddNode({op, inputs, outputs, attributes});
  return outputs;
}

Result<GraphHandle> TestGraph::Finish(const std::vector<TensorId>& outputs) {
  return failure_.ok() ? builder_.Finish(outputs) : failure_;
}

Result<std::unique_ptr<Instance>> MakeInstance(const Result<GraphHandle>& graph,
                                               const CompileOptions& options, Executor* executor) {
  if (!graph.ok()) return graph.status();
  KERNSMITH_ASSIGN_OR_RETURN(auto program, Compile({*graph}, options));
  return Instance::Create(std::move(program), executor);
}

Result<std::vector<Bytes>> RunInstance(Instance& instance, const std::vector<Bytes>& inputs,
                                       size_t entry) {
  // A short string's own storage is not aligned, and a sanitizer does not see past its end.
  std::vector<std::vector<char>> copies(inputs.size());
  std::vector<InputBuffer> buffers(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    copies[i].assign(inputs[i].begin(), inputs[i].end());
    buffers[i] = std::as_bytes(std::span(copies[i]));
  }
  KERNSMITH_RETURN_IF_ERROR(instance.Run(entry, buffers, {}));
  std::vector<Bytes> outputs(instance.entries()[entry].outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i].assign(reinterpret_cast<const char*>(instance.result(i).data()),
                      instance.result(i).size());
  }
  return outputs;
}

std::vector<Bytes> RunGraph(const Result<GraphHandle>& graph, CompileOptions options,
                            const std::vector<Bytes>& inputs, Executor* executor,
                            const Observer& observer) {
  if (observer) options.keep_nodes = true;
  const auto instance = MakeInstance(graph, options, executor);
  EXPECT_TRUE(IsOk(instance));
  if (!instance.ok()) return {};
  const auto observe = [&](const Plan& plan, const ScheduledStep& step, void* const* results,
                           std::span<const double>) {
    if (step.node_count == 0 || step.outputs.empty()) return;
    const Tensor& tensor = plan.schedule.tensors[step.outputs[0]];
    Bytes bytes(static_cast<const char*>(results[0]), tensor.bytes());
    if (tensor.format.type != tensor.declared_type) {
      for (char& code : bytes) code = static_cast<char>(code ^ 0x80);
    }
    observer(*plan.schedule.nodes[step.first_node].node, bytes);
  };
  if (observer) (*instance)->machine().set_observer(observe);
  const Result<std::vector<Bytes>> outputs = RunInstance(**instance, inputs);
  EXPECT_TRUE(IsOk(outputs));
  return outputs.ok() ? *outputs : std::vector<Bytes>();
}

std::map<size_t, uint32_t> LayerChecksums(const GraphHandle& graph, const KernelChoice& choice,
                                          const std::vector<Bytes>& inputs) {
  std::map<size_t, uint32_t> checksums;
  RunGraph(graph, {.choice = choice}, inputs, nullptr,
           [&](const Node& node, std::string_view bytes) { checksums[node.index] = Crc32(bytes); });
  return checksums;
}

uint32_t Crc32(std::string_view bytes) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table = {};
    for (uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xEDB88320;
    }
    return table;
  }();
  uint32_t crc = UINT32_MAX;
  for (const char byte : bytes) crc = crc >> 8 ^ kTable[(crc ^ static_cast<uint8_t>(byte)) & 0xFF];
  return ~crc;
}

Bytes RandomBytes(size_t count, uint64_t seed) {
  const std::vector<uint8_t> values = Random(seed).Ints<uint8_t>(count, 0, 255);
  return {values.begin(), values.end()};
}

}  // namespace kernsmith::testing
