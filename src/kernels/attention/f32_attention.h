// The contract of the kernels that compute softmax(scale * q . K + mask) . V for queries that share
// their keys and values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

enum class AttentionPass {
  // Writes each query's `summary` from its `mask`. Reads nothing else but the two counts.
  kSummarizeMask,
  // One query to a lane. Keys and values may have any strides.
  kManyQueries,
  // The keys must have a stride of 1 along one axis, and so must the values.
  kFewQueries,
};

// A mask at or below this removes its key: beside any score of ordinary size, the weight is 0.
inline constexpr float kRemovingMask = -1e30f;

// A mask's summary has one byte for each span of keys. Any byte but these two says nothing. A mask
// that removes every key is summarized as removing none, since its softmax is then uniform.
inline constexpr size_t kKeysPerSpan = 16;
inline constexpr uint8_t kSpanRemoved = 0;
inline constexpr uint8_t kSpanAllZero = 16;

// A summary is padded with removed spans.
static constexpr size_t MaskSummaryBytes(size_t keys) { return (keys + 255) / 256 * 16; }

// Each array is dense.
struct AttentionQuery {
  const float* query;
  float* output;
  const float* mask;  // One number for each key. Null in every query or in none.
  uint8_t* summary;
};

// Element d of key i is data[i * key_stride + d * depth_stride].
struct AttentionOperand {
  const float* data;
  size_t depth;
  size_t key_stride;
  size_t depth_stride;
};

// No count or depth is 0. A query's output does not depend on which others run with it.
struct F32AttentionArgs {
  const AttentionQuery* queries;
  size_t query_count;
  size_t key_count;
  AttentionOperand keys;
  AttentionOperand values;
  float scale;
  float* scratch;  // AttentionScratchFloats of them. Fastest when aligned to a cache line.
};

struct F32AttentionKernel {
  using Function = void(const F32AttentionArgs& args);
  static constexpr char kFamily[] = "f32_attention";
  KernelInfo info;
  Function* run;
  AttentionPass pass;
  size_t queries;  // In one tile.
};

// What a query needs while its keys go by: itself, its output so far, and two running numbers.
static constexpr size_t AttentionStateFloats(size_t key_depth, size_t value_depth) {
  return (key_depth + 15) / 16 * 16 + (value_depth + 15) / 16 * 16 + 2;
}

static constexpr size_t AttentionScratchFloats(const F32AttentionKernel& kernel, size_t query_count,
                                               size_t key_depth, size_t value_depth) {
  const size_t states = kernel.pass == AttentionPass::kManyQueries
                            ? (query_count + kernel.queries - 1) / kernel.queries * kernel.queries
                            : 2 * kernel.queries;
  return states * AttentionStateFloats(key_depth, value_depth);
}

}  // namespace kernsmith
