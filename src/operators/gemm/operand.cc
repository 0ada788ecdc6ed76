#include "src/operators/gemm/operand.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/gemm_pack.h"

// With zero points za and zb left after packing, a kernel sums a * b where
//   (a - za) * (b - zb) = a * b - za * b - (a - za) * zb
// is wanted. Summed over the depth, the second term is a column's excess and the third a row's.

namespace kernsmith {
namespace {

size_t WholeCacheLines(size_t bytes) {
  return SaturatingProduct({DivideRoundUp(bytes, kCacheLineBytes), kCacheLineBytes});
}

PackConversion ConversionBetween(DataType from, DataType to) {
  using enum PackConversion;
  const bool widens = ElementSize(to) > ElementSize(from);
  if (ElementSize(from) == 1) return widens ? kWiden8 : kFlip8;
  if (ElementSize(from) == 2) return widens ? kWiden16 : kCopy16;
  return kCopy32;
}

bool Takes(const GemmPackKernel& packer, const OperandLayout& from, const OperandLayout& to) {
  const auto from_rows_of_b = [&] { return from.IsSlabs() && from.group == 1; };
  const auto to_panels = [&] {
    return !to.IsSlabs() && to.width > 1 && to.group == packer.group &&
           to.width % packer.lines == 0;
  };
  const auto from_blocks = [&] { return !from.IsSlabs() && from.width == packer.block; };
  switch (packer.route) {
    case PackRoute::kElements:
      return true;
    case PackRoute::kRuns:
      if (from.order != to.order || from.width != to.width) return false;
      return packer.block == 1 ? from.group == to.group : from_blocks() && to_panels();
    case PackRoute::kSlabsToPanels:
      return from_rows_of_b() && to_panels();
    case PackRoute::kRowsToPanels:
      return from.IsRows() && to_panels();
    case PackRoute::kSlabsToRows:
      return from_rows_of_b() && to.IsRows();
    case PackRoute::kBlocksToTall:
      return from_blocks() && to_panels() && to.width == packer.lines;
    case PackRoute::kRowSums:
    case PackRoute::kBlockSums:
      break;
  }
  return false;
}

// Null if there is none for this layout.
const GemmPackKernel* SelectSummer(Side side, const OperandLayout& layout,
                                   const KernelChoice& choice) {
  return SelectKernel<GemmPackKernel>(choice, [&](const GemmPackKernel& summer) {
    if (side == Side::kLeft) return summer.route == PackRoute::kRowSums;
    return summer.route == PackRoute::kBlockSums && layout.IsSlabs() &&
           layout.group == summer.block;
  });
}

}  // namespace

const GemmPackKernel& SelectPacker(const OperandLayout& from, const OperandLayout& to,
                                   const KernelChoice& choice) {
  const PackConversion conversion = ConversionBetween(from.type, to.type);
  return *SelectKernel<GemmPackKernel>(choice, [&](const GemmPackKernel& packer) {
    return packer.conversion == conversion && Takes(packer, from, to);
  });
}

Operand::Operand(const AnyGemmKernel& kernel, Side side, const GemmProblem& problem,
                 size_t block_lines, size_t block_depth, const KernelChoice& choice)
    : kernel_(kernel),
      is_constant_(problem.operand(side).is_constant),
      caller_(problem.operand(side).layout),
      depth_(problem.depth.total()),
      block_depth_(block_depth),
      caller_size_(ElementSize(caller_.type)),
      packed_size_(ElementSize(side == Side::kLeft ? kernel.tile->left : kernel.tile->right)),
      excess_size_(ElementSize(kernel.tile->output)) {
  const GemmTile& tile = *kernel.tile;
  const bool left = side == Side::kLeft;
  if (caller_.IsSlabs() && caller_.stride == 1 && tile.form == GemmForm::kInner) {
    // A dense vector is a row too, which needs no transposing.
    caller_ = {.type = caller_.type, .stride = depth_, .zero_point = caller_.zero_point};
  }
  if (is_constant_) block_lines = problem.lines(side);
  packed_ = PackedLayout(tile, side, caller_, block_lines, block_depth);
  if (is_constant_ || !ReadsInPlace(tile, side, problem)) {
    packer_ = &SelectPacker(caller_, packed_, choice);
    last_packed_ = PackedLayout(tile, side, caller_, block_lines, (depth_ - 1) % block_depth + 1);
    block_bytes_ = WholeCacheLines(
        SaturatingProduct({RoundUp(block_lines, packed_.width),
                           RoundUp(block_depth, DepthMultiple(tile)), packed_size_}));
  }
  // These forms see to zero points themselves, or have them in their biases.
  if (tile.form == GemmForm::kUnpacked || tile.form == GemmForm::kWindows) return;
  const Side other_side = left ? Side::kRight : Side::kLeft;
  const OperandLayout other =
      PackedLayout(tile, other_side, problem.operand(other_side).layout, 1, block_depth);
  other_zero_point_ = other.zero_point;
  has_excess_ = other_zero_point_ != 0 || (!left && tile.biases_left);
  if (!has_excess_) return;

  summer_ =
      packer_ != nullptr && packer_->finds_excess ? nullptr : SelectSummer(side, packed_, choice);
  const size_t excess_bytes = SaturatingProduct(
      {RoundUp(block_lines, left ? tile.rows : tile.columns), tile.block, sizeof(int32_t)});
  excess_offset_ = block_bytes_;
  zeros_offset_ = SaturatingSum(excess_offset_, WholeCacheLines(excess_bytes));
  block_bytes_ = SaturatingSum(zeros_offset_, left ? 0 : WholeCacheLines(other.stride));
}

size_t Operand::constant_bytes() const {
  return is_constant_ ? SaturatingProduct({DivideRoundUp(depth_, block_depth_), block_bytes_}) : 0;
}

Status Operand::PackConstant(const void* first, ItemRange lines) {
  if (constant_ == nullptr) {
    KERNSMITH_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(constant_bytes()));
    constant_ = std::make_shared<Buffer>(std::move(buffer));
  }
  std::byte* block = constant_->data();
  for (size_t k = 0; k < depth_; k += block_depth_, block += block_bytes_) {
    const size_t offset = caller_.Offset(0, k) * caller_size_;
    Pack(static_cast<const std::byte*>(first) + offset, lines, k, block);
  }
  return {};
}

Operand::Block Operand::Find(size_t line, size_t k) const {
  const OperandLayout& layout = LayoutAt(k);
  const std::byte* const block = constant_->data() + (k == 0 ? 0 : k / block_depth_ * block_bytes_);
  if (line == 0) return {block, layout.stride, has_excess_ ? block + excess_offset_ : nullptr};
  return {
      block + layout.Offset(line, 0) * packed_size_, layout.stride,
      has_excess_ ? block + excess_offset_ + line * kernel_.tile->block * excess_size_ : nullptr};
}

Operand::Block Operand::Read(const void* matrix, ItemRange lines, size_t k,
                             std::byte* scratch) const {
  const size_t offset = (lines.begin | k) == 0 ? 0 : caller_.Offset(lines.begin, k) * caller_size_;
  return Pack(static_cast<const std::byte*>(matrix) + offset, {0, lines.size()}, k, scratch);
}

// Fills in `lines` of the block, if anything needs it.
Operand::Block Operand::Pack(const void* source, ItemRange lines, size_t k,
                             std::byte* block) const {
  PackArgs args = {.lines = lines.size(),
                   .depth = std::min(block_depth_, depth_ - k),
                   .source = source,
                   .from = &caller_,
                   .to = &LayoutAt(k)};
  if (has_excess_) {
    args.excess_size = excess_size_;
    args.excess = block + excess_offset_ + lines.begin * kernel_.tile->block * args.excess_size;
    args.other_zero_point = other_zero_point_;
  }
  if (packer_ != nullptr) {
    args.target = block;
    if (lines.begin != 0) {
      args.target = block + args.to->Offset(lines.begin, 0) * packed_size_;
    }
    packer_->run(args);
    args.source = args.target;
    args.from = args.to;
  }
  if (has_excess_ && (packer_ == nullptr || !packer_->finds_excess)) FindExcess(args, block);
  return {args.source, args.from->stride, args.excess};
}

void Operand::FindExcess(const PackArgs& args, std::byte* block) const {
  if (summer_ != nullptr) return summer_->run(args);
  // The product's own kernel finds it, from a line of the left side's zero point.
  std::byte* const zeros = block + zeros_offset_;
  std::memset(zeros, other_zero_point_, block_bytes_ - zeros_offset_);
  kernel_.run({.rows = kernel_.tile->block,
               .columns = args.lines,
               .depth = RoundUp(args.depth, DepthMultiple(*kernel_.tile)),
               .left = zeros,
               .right = args.source,
               .right_stride = args.from->stride,
               .output = args.excess});
}

}  // namespace kernsmith
