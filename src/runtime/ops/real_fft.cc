// RFFT2D over the last two axes.

#include "src/operators/fft/real_fft.h"

#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "src/base/sizes.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

// Its tables are made while planning, which must stay quick.
constexpr int64_t kMaxFftLength = 1 << 22;

class RealFft final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(), {DataType::kFloat32}, "its input"));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.output(), {DataType::kComplex64}, "its output"));
    return node.PlanWithIntegers(1, "lengths");
  }

  Status InferShapes(ShapeContext& node) const override {
    Shape shape = node.input().shape;
    const std::vector<int64_t> lengths = node.Integers(1);
    if (shape.size() < 2 || lengths.size() != 2)
      return InvalidArgument("it needs an input of rank 2 or more, and two lengths");
    for (const int64_t length : lengths) {
      if (length < 1 || length > kMaxFftLength ||
          !std::has_single_bit(static_cast<uint64_t>(length))) {
        return Unsupported("its length of ", length, " is no power of two up to ", kMaxFftLength);
      }
    }
    shape.end()[-2] = static_cast<size_t>(lengths[0]);
    shape.back() = static_cast<size_t>(lengths[1] / 2 + 1);
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const std::span shape(node.input().shape);
    const std::vector<int64_t> lengths = node.Integers(1);
    return PlanRealFft({.batch = SaturatingProduct(shape.first(shape.size() - 2)),
                        .input_height = shape[shape.size() - 2],
                        .input_width = shape.back(),
                        .height = static_cast<size_t>(lengths[0]),
                        .width = static_cast<size_t>(lengths[1])},
                       node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.OnlyBatched() && node.input().shape.size() > 2;
  }
};

}  // namespace

std::unique_ptr<Operator> MakeRfft2d() { return std::make_unique<RealFft>(); }

}  // namespace kernsmith
