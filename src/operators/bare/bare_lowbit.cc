// Packed: the bias, then the panels.

#include <algorithm>
#include <cstring>
#include <memory>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/bare/work.h"
#include "src/operators/lowbit/product.h"

namespace kernsmith {
namespace {

class BareLowbit final : public BareWork {
 public:
  BareLowbit(const LowbitWeights& sizes, size_t rows, const KernelChoice& choice)
      : sizes_(sizes), product_(sizes, choice), rows_(rows) {
    const LowbitGemmKernel& kernel = product_.kernel(SIZE_MAX);
    panel_columns_ = kernel.layout.columns;
    traits_ = {.kernel = &kernel.info,
               .packed_bytes = SaturatingSum(bias_bytes_, product_.packed_bytes()),
               .scratch_bytes = product_.scratch_bytes(rows),
               .bands = DivideRoundUp(rows, product_.band_rows()),
               .panels = DivideRoundUp(sizes.columns, panel_columns_)};
  }

  Status Pack(const BareKernel::Weights& given, std::byte* packed) const override {
    if (given.scales == nullptr) return InvalidArgument("the scales are missing");
    LowbitWeights weights = sizes_;
    weights.codes = given.weights;
    weights.scales = {given.scales,
                      sizes_.columns * (sizes_.block == 0 ? 1 : sizes_.depth / sizes_.block)};
    if (given.bias != nullptr) std::memcpy(packed, given.bias, sizes_.columns * sizeof(float));
    return product_.PackInto(weights, packed + bias_bytes_);
  }

  void Run(const Buffers& buffers, size_t band, ItemRange panels) const override {
    const size_t first = band * product_.band_rows(), columns = sizes_.columns;
    product_.On(buffers.packed + bias_bytes_)
        .MultiplyColumns(
            {.rows = std::min(product_.band_rows(), rows_ - first),
             .input = reinterpret_cast<const float*>(buffers.input) + first * sizes_.depth,
             .input_stride = sizes_.depth,
             .output = reinterpret_cast<float*>(buffers.output) + first * columns,
             .output_stride = columns,
             .addend = reinterpret_cast<const float*>(buffers.packed)},
            {panels.begin * panel_columns_, std::min(panels.end * panel_columns_, columns)},
            buffers.scratch);
  }

 private:
  LowbitWeights sizes_;
  LowbitProduct product_;
  size_t rows_;
  size_t bias_bytes_ = RoundUp(sizes_.columns * sizeof(float), kCacheLineBytes);
  size_t panel_columns_ = 0;
};

}  // namespace

BareWorkResult MakeBareLowbit(const LowbitFormat& format, size_t rows, const KernelChoice& choice) {
  const LowbitWeights sizes = {
      .type = format.type, .columns = format.n, .depth = format.k, .block = format.block};
  KERNSMITH_RETURN_IF_ERROR(CheckLowbitSizes(sizes));
  if (SaturatingProduct({rows, std::max(format.n, format.k), sizeof(float)}) > PTRDIFF_MAX) {
    return InvalidArgument("no memory holds ", rows, " rows");
  }
  return std::unique_ptr<const BareWork>(std::make_unique<BareLowbit>(sizes, rows, choice));
}

}  // namespace kernsmith
