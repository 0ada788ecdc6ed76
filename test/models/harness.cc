#include "test/models/harness.h"

#include <gtest/gtest.h>

#include <array>

#include "src/base/random.h"
#include "src/runtime/instance.h"
#include "test/harness/expect.h"

namespace kernsmith::testing {

std::vector<Bytes> RunGraph(const Graph& graph, CompileOptions options,
                            const std::vector<Bytes>& inputs, Executor* executor,
                            const Observer& observer) {
  if (observer) options.keep_operators = true;
  const auto compiled = Compile(graph, options);
  EXPECT_TRUE(IsOk(compiled));
  if (!compiled.ok()) return {};
  const Program& program = **compiled;
  Result<Instance> instance = Instance::Create(*compiled, executor);
  EXPECT_TRUE(IsOk(instance));
  if (!instance.ok()) return {};

  std::vector<Bytes> outputs(program.outputs.size());
  std::vector<InputBuffer> input_buffers(inputs.size());
  std::vector<OutputBuffer> output_buffers(outputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) input_buffers[i] = std::as_bytes(std::span(inputs[i]));
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i].reserve(64);  // A short string's own storage is not aligned.
    outputs[i].resize(program.outputs[i].bytes);
    output_buffers[i] = std::as_writable_bytes(std::span(outputs[i]));
  }
  const Status bound = instance->Bind(input_buffers, output_buffers);
  EXPECT_TRUE(IsOk(bound));
  if (!bound.ok()) return {};
  if (!observer) {
    instance->Run();
    return outputs;
  }
  instance->Observe([&](const ScheduledStep& step, void* const* results) {
    if (step.layer_count == 0) return;
    const Tensor& tensor = program.tensors[step.outputs[0]];
    Bytes bytes(static_cast<const char*>(results[0]), tensor.bytes());
    if (tensor.format.type != tensor.declared_type) {
      for (char& code : bytes) code = static_cast<char>(code ^ 0x80);
    }
    observer(program.schedule.layers[step.first_layer].index, bytes);
  });
  return outputs;
}

std::map<size_t, uint32_t> LayerChecksums(const Graph& graph, const KernelChoice& choice,
                                          const std::vector<Bytes>& inputs) {
  std::map<size_t, uint32_t> checksums;
  RunGraph(graph, {.choice = choice}, inputs, nullptr,
           [&](size_t index, std::string_view bytes) { checksums[index] = Crc32(bytes); });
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
