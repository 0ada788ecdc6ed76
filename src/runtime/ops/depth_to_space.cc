// DEPTH_TO_SPACE and SPACE_TO_DEPTH: a pixel's channels become a square of pixels, or the reverse.

#include "src/base/sizes.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

// Between [batch, row, y in block, column, x in block, channel] and [batch, row, column, y, x,
// channel].
constexpr size_t kSwapMiddleAxes[] = {0, 1, 3, 2, 4, 5};

class BlockOperator : public ViewOperator {
 public:
  Status Check(CheckContext& node) final {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    node.ReadSize("block_size", block_);
    if (block_ == 0) return InvalidArgument("it has no block_size");
    return node.ExpectOutputsLike();
  }

  bool KeepsItemsApart(const BatchContext& /*node*/) const final { return true; }

 protected:
  size_t block_ = 0;
};

class DepthToSpace final : public BlockOperator {
  Result<Viewed> Look(const NodeView& node) const override {
    KERNSMITH_RETURN_IF_ERROR(ExpectImage(node.input()));
    const Shape& in = node.input().shape;
    const size_t channels = in[3] / block_ / block_;
    if (channels * block_ * block_ != in[3]) {
      return InvalidArgument(in[3], " channels do not fill blocks of ", block_, " by ", block_);
    }
    return Viewed{
        *TransposedView({in[0], in[1], in[2], block_, block_, channels}, kSwapMiddleAxes),
        {in[0], SaturatingProduct({in[1], block_}), SaturatingProduct({in[2], block_}), channels}};
  }
};

class SpaceToDepth final : public BlockOperator {
  Result<Viewed> Look(const NodeView& node) const override {
    KERNSMITH_RETURN_IF_ERROR(ExpectImage(node.input()));
    const Shape& in = node.input().shape;
    if (in[1] % block_ != 0 || in[2] % block_ != 0) {
      return InvalidArgument("input shape ", in, " is not whole blocks of ", block_, " by ",
                             block_);
    }
    const size_t rows = in[1] / block_, columns = in[2] / block_;
    return Viewed{*TransposedView({in[0], rows, block_, columns, block_, in[3]}, kSwapMiddleAxes),
                  {in[0], rows, columns, SaturatingProduct({in[3], block_, block_})}};
  }
};

}  // namespace

std::unique_ptr<Operator> MakeDepthToSpace() { return std::make_unique<DepthToSpace>(); }
std::unique_ptr<Operator> MakeSpaceToDepth() { return std::make_unique<SpaceToDepth>(); }

}  // namespace kernsmith
