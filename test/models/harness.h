// Running whole networks in tests.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "src/runtime/program.h"

namespace kernsmith::testing {

using Bytes = std::string;

// An operator's index, and its first output in the model's own type.
using Observer = std::function<void(size_t, std::string_view)>;

// A failure fails the test, and gives no outputs. With an observer no operators are fused.
std::vector<Bytes> RunGraph(const Graph& graph, CompileOptions options,
                            const std::vector<Bytes>& inputs, Executor* executor = nullptr,
                            const Observer& observer = nullptr);

// The CRC-32 of each operator's output, by the operator's index.
std::map<size_t, uint32_t> LayerChecksums(const Graph& graph, const KernelChoice& choice,
                                          const std::vector<Bytes>& inputs);

uint32_t Crc32(std::string_view bytes);

Bytes RandomBytes(size_t count, uint64_t seed = 1);

}  // namespace kernsmith::testing
