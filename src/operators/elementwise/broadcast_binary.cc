#include "src/operators/elementwise/broadcast_binary.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "src/base/errors.h"
#include "src/base/parallel.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

using Access = LoopPlan::Access;

// Less output than this takes less time than handing it to another core does.
constexpr size_t kMinPartBytes = size_t{32} << 10;

template <size_t kSize>
void Gather(const std::vector<uint16_t>& offsets, size_t count, const std::byte* source,
            std::byte* target) {
  const uint16_t* offset = offsets.data();
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(target + i * kSize, source + offset[i] * kSize, kSize);
  }
}

// Gives one operand's part of each block to the kernel, densely.
class OperandReader {
 public:
  OperandReader(const void* data, size_t element_size, const std::vector<uint16_t>& offsets)
      : data_(static_cast<const std::byte*>(data)),
        element_size_(element_size),
        offsets_(offsets) {}

  const std::byte* Read(size_t first, size_t count) {
    const std::byte* source = data_ + first * element_size_;
    if (offsets_.empty()) return source;
    if (source != gathered_from_ || count > gathered_count_) {
      if (element_size_ == 1) Gather<1>(offsets_, count, source, gathered_);
      if (element_size_ == 2) Gather<2>(offsets_, count, source, gathered_);
      if (element_size_ == 4) Gather<4>(offsets_, count, source, gathered_);
      gathered_from_ = source;
      gathered_count_ = count;
    }
    return gathered_;
  }

 private:
  alignas(64) std::byte gathered_[LoopPlan::kMaxGathered * sizeof(float)];
  const std::byte* data_;
  size_t element_size_;
  const std::vector<uint16_t>& offsets_;
  const std::byte* gathered_from_ = nullptr;
  size_t gathered_count_ = 0;
};

// Where one block starts in the two operands.
class BlockCursor {
 public:
  BlockCursor(const std::vector<LoopPlan::Loop>& loops, size_t block) : loops_(loops) {
    for (size_t i = loops.size(); block > 0 && i-- > 0;) {
      Move(i, block % loops[i].count);
      block /= loops[i].count;
    }
  }

  size_t first(size_t side) const { return first_[side]; }
  size_t block_in_line() const { return indices_[loops_.size() - 1]; }

  void Advance() {
    for (size_t i = loops_.size(); i-- > 0;) {
      Move(i, 1);
      if (indices_[i] < loops_[i].count) return;
      Move(i, 0 - loops_[i].count);  // Unsigned arithmetic wraps back to the loop's start.
    }
  }

 private:
  void Move(size_t loop, size_t steps) {
    indices_[loop] += steps;
    first_[0] += steps * loops_[loop].strides[0];
    first_[1] += steps * loops_[loop].strides[1];
  }

  const std::vector<LoopPlan::Loop>& loops_;
  std::array<size_t, Binary::kMaxRank> indices_{};
  std::array<size_t, 2> first_{};
};

unsigned OperandFlags(const LoopPlan& plan) {
  if (plan.access[0] == Access::kScalar) return kScalarA;
  return plan.access[1] == Access::kScalar ? kScalarB : kVectorVector;
}

}  // namespace

Result<BroadcastBinary> BroadcastBinary::Create(BinaryOp op, const BinaryParams& params,
                                                const Shape& a, const Shape& b,
                                                const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(Shape output, BroadcastShapes(a, b));
  KERNSMITH_ASSIGN_OR_RETURN(const PreparedBinary operation,
                             PreparedBinary::Create(op, params, choice));
  const size_t bytes =
      SaturatingProduct({SaturatingProduct(output), ElementSize(operation.type())});
  if (bytes > PTRDIFF_MAX) return InvalidArgument("an output of shape ", output, " is too large");
  return BroadcastBinary(operation, std::move(output), PlanLoops(a, b));
}

BroadcastBinary::BroadcastBinary(const PreparedBinary& operation, Shape output_shape, LoopPlan plan)
    : operation_(operation),
      output_shape_(std::move(output_shape)),
      plan_(std::move(plan)),
      element_size_(ElementSize(operation.type())),
      output_bytes_(SaturatingProduct(output_shape_) * element_size_),
      operands_(OperandFlags(plan_)) {}

void BroadcastBinary::Run(const void* a, const void* b, void* output, Executor* executor) const {
  if (plan_.blocks == 1 && plan_.offsets[0].empty() && plan_.offsets[1].empty()) {
    operation_.Run(plan_.line_size, a, b, output, operands_);
    return;
  }
  if (plan_.blocks == 0) return;
  const size_t parts = std::clamp<size_t>(output_bytes_ / kMinPartBytes, 1, WorkerCount(executor));
  const size_t share = DivideRoundUp(plan_.blocks, parts);
  ParallelFor(executor, DivideRoundUp(plan_.blocks, share), [&](size_t part, size_t /*worker*/) {
    RunBlocks(part * share, std::min((part + 1) * share, plan_.blocks), a, b, output);
  });
}

void BroadcastBinary::RunBlocks(size_t begin, size_t end, const void* a, const void* b,
                                void* output) const {
  OperandReader a_reader(a, element_size_, plan_.offsets[0]);
  OperandReader b_reader(b, element_size_, plan_.offsets[1]);
  BlockCursor cursor(plan_.loops, begin);
  size_t written = begin / plan_.loops.back().count * plan_.line_size +
                   cursor.block_in_line() * plan_.block_size;
  for (size_t block = begin; block < end; ++block, cursor.Advance()) {
    const size_t count =
        std::min(plan_.block_size, plan_.line_size - cursor.block_in_line() * plan_.block_size);
    operation_.Run(count, a_reader.Read(cursor.first(0), count),
                   b_reader.Read(cursor.first(1), count),
                   static_cast<std::byte*>(output) + written * element_size_, operands_);
    written += count;
  }
}

}  // namespace kernsmith
