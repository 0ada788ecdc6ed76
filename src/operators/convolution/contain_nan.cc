#include "src/operators/convolution/contain_nan.h"

#include <cmath>
#include <utility>

#include "src/base/errors.h"

namespace kernsmith {
namespace {

// With no early exit, so that compilers use vectors. Each comparison tests two values.
bool HoldsNan(const float* values, size_t count) {
  const size_t half = count / 2;
  int found = count % 2 == 1 && std::isnan(values[count - 1]) ? 1 : 0;
  for (size_t i = 0; i < half; ++i) found |= std::isunordered(values[i], values[half + i]) ? -1 : 0;
  return found != 0;
}

struct ContainingPlan final : ConvolutionPlan {
  Traits traits() const override { return fast->traits(); }

  void Run(const ConvolutionTile& tile) const override {
    fast->Run(tile);
    ConvolutionTile row = tile;
    for (auto* output = static_cast<float*>(tile.output); row.row_begin < tile.row_end;
         ++row.row_begin, output += width * channels) {
      if (!RowHoldsNan(output, tile.channel_begin, tile.channel_end)) continue;
      row.row_end = row.row_begin + 1;
      row.output = output;
      direct->Run(row);
    }
  }

  // Other threads may be writing the other channels.
  bool RowHoldsNan(const float* row, size_t begin, size_t end) const {
    if (end - begin == channels) return HoldsNan(row, width * channels);
    for (size_t x = 0; x < width; ++x) {
      if (HoldsNan(row + x * channels + begin, end - begin)) return true;
    }
    return false;
  }

  std::unique_ptr<ConvolutionPlan> fast, direct;
  size_t width = 0, channels = 0;
};

class PackedContaining final : public PackedConvolution {
 public:
  PackedContaining(std::unique_ptr<PackedConvolution> fast,
                   std::unique_ptr<PackedConvolution> direct, size_t channels)
      : fast_(std::move(fast)), direct_(std::move(direct)), channels_(channels) {}

  DataType input_type() const override { return DataType::kFloat32; }

  Result<std::unique_ptr<ConvolutionPlan>> Plan(
      const ConvolutionGeometry& geometry) const override {
    auto plan = std::make_unique<ContainingPlan>();
    KERNSMITH_ASSIGN_OR_RETURN(plan->fast, fast_->Plan(geometry));
    KERNSMITH_ASSIGN_OR_RETURN(plan->direct, direct_->Plan(geometry));
    plan->width = geometry.output_width;
    plan->channels = channels_;
    return std::unique_ptr<ConvolutionPlan>(std::move(plan));
  }

 private:
  std::unique_ptr<PackedConvolution> fast_, direct_;
  size_t channels_;
};

}  // namespace

PackedResult ContainNan(std::unique_ptr<PackedConvolution> fast,
                        std::unique_ptr<PackedConvolution> direct, size_t output_channels) {
  return MakePacked<PackedContaining>(std::move(fast), std::move(direct), output_channels);
}

}  // namespace kernsmith
