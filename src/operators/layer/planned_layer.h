// What the operators with one input, one output and no weights have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/kernels/kernel_info.h"
#include "src/operators/layer/share.h"

namespace kernsmith {

// An operator planned for one input shape. It is immutable, and allocates nothing when it runs.
class PlannedLayer {
 public:
  virtual ~PlannedLayer() = default;

  const Shape& output_shape() const { return output_shape_; }

  // Null if plain C++ does the work.
  virtual const KernelInfo* kernel() const { return nullptr; }

  // For reports, and to judge what threads are worth. Zero stands for one an output element.
  virtual double operations() const { return 0; }

  void Run(const void* input, void* output) const { RunShare(input, output, {}); }

  // Shares write disjoint parts of the output, so they may run at once. Any count gives one result.
  virtual void RunShare(const void* input, void* output, Share share) const = 0;

 protected:
  explicit PlannedLayer(Shape output_shape) : output_shape_(std::move(output_shape)) {}

 private:
  Shape output_shape_;
};

using LayerResult = Result<std::unique_ptr<const PlannedLayer>>;

template <class Planned, class... Arguments>
LayerResult MakeLayer(Arguments&&... arguments) {
  return std::unique_ptr<const PlannedLayer>(
      std::make_unique<Planned>(std::forward<Arguments>(arguments)...));
}

// Wants two valid formats, both float32 or both 8-bit. The 8-bit types may differ.
Status CheckLayerFormats(const TensorFormat& input, const TensorFormat& output);

// XORed with a code of this type, it gives the uint8 code of the same number.
constexpr uint8_t FlipToUnsigned(DataType type) { return type == DataType::kInt8 ? 0x80 : 0; }

// A shape seen from one of its axes.
struct AxisView {
  size_t outer;  // The product of the sizes before the axis.
  size_t size;
  size_t inner;  // The product of the sizes after it.
};

AxisView ViewFromAxis(const Shape& shape, size_t axis);

}  // namespace kernsmith
