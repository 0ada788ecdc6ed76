// Building and running whole networks in tests.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "src/runtime/instance.h"

namespace kernsmith::testing {

using Bytes = std::string;

template <class T>
Bytes BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// A GraphBuilder that keeps its first failure for Finish.
class TestGraph {
 public:
  TensorId Input(const Shape& shape, const TensorFormat& format = {}, uint32_t open_axes = 0);
  TensorId Constant(const Shape& shape, const TensorFormat& format, std::string_view bytes);
  TensorId Integers(const std::vector<int32_t>& values);
  TensorId Variable(const std::string& name, const Shape& shape, const TensorFormat& format = {});
  // A node with one output, by default in the format of its first input.
  TensorId Apply(const std::string& op, const std::vector<TensorId>& inputs,
                 const Attributes& attributes = {}, const TensorFormat* format = nullptr);
  // A node with an output like each of `likes`.
  std::vector<TensorId> ApplyMany(const std::string& op, const std::vector<TensorId>& inputs,
                                  const std::vector<TensorId>& likes,
                                  const Attributes& attributes = {});
  Result<GraphHandle> Finish(const std::vector<TensorId>& outputs);

 private:
  TensorId Remember(const Result<TensorId>& added, const TensorFormat& format);

  GraphBuilder builder_;
  std::map<TensorId, TensorFormat> formats_;
  Status failure_;
};

// A failure passes through.
Result<std::unique_ptr<Instance>> MakeInstance(const Result<GraphHandle>& graph,
                                               const CompileOptions& options,
                                               Executor* executor = nullptr);

Result<std::vector<Bytes>> RunInstance(Instance& instance, const std::vector<Bytes>& inputs,
                                       size_t entry = 0);

// A node, and its first output in the model's own type.
using Observer = std::function<void(const Node&, std::string_view)>;

// A failure fails the test, and gives no outputs. With an observer no nodes are fused.
std::vector<Bytes> RunGraph(const Result<GraphHandle>& graph, CompileOptions options,
                            const std::vector<Bytes>& inputs, Executor* executor = nullptr,
                            const Observer& observer = nullptr);

// The CRC-32 of each node's output, by the node's index.
std::map<size_t, uint32_t> LayerChecksums(const GraphHandle& graph, const KernelChoice& choice,
                                          const std::vector<Bytes>& inputs);

uint32_t Crc32(std::string_view bytes);

Bytes RandomBytes(size_t count, uint64_t seed = 1);

}  // namespace kernsmith::testing
