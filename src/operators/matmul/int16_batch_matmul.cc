#include "src/operators/matmul/int16_batch_matmul.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/kernels/requantize/pack.h"
#include "src/operators/matmul/plan.h"

// Each row of A becomes two, of its high bytes and of its low ones. So many of their products with
// B fit int32, and those sums are added up in doubles, which hold them exactly.

namespace kernsmith {
namespace {

constexpr size_t kChunkDepth = 256;
constexpr size_t kMostBandRows = 24;

class Int16BatchMatMulStep final : public Step {
 public:
  Int16BatchMatMulStep(const BatchMatMulParams& params, double multiplier)
      : batch_(params.a, params.b, params.output),
        multiplier_(multiplier),
        has_bias_(params.has_bias),
        codes_(ActivationRange(params.activation, params.output.format)) {}

  Status Prepare(const KernelChoice& choice) {
    MatMulParams chunk = {.type = MatMulType::kS16S32,
                          .m = 2 * band_rows_,
                          .n = params_.n,
                          .k = std::min(params_.k, kChunkDepth),
                          .transpose_b = params_.transpose_b,
                          .a_stride = kChunkDepth,
                          .b_stride = params_.b_stride};
    KERNSMITH_RETURN_IF_ERROR(whole_chunk_.Prepare(chunk, choice));
    chunk.k = (params_.k - 1) % kChunkDepth + 1;
    return last_chunk_.Prepare(chunk, choice);
  }

  Status Run(const StepArgs& args) const override {
    const size_t bands = DivideRoundUp(params_.m, band_rows_);
    const size_t items = batch_.count() * bands;
    const Cost cost =
        whole_chunk_.cost() * static_cast<double>(items * DivideRoundUp(params_.k, kChunkDepth));
    args.scheduler.Run(items, cost, [&](ItemRange range, std::byte* scratch) {
      for (size_t item = range.begin; item < range.end; ++item) {
        const size_t row = item % bands * band_rows_;
        RunBand(args, batch_.Find(item / bands), {row, std::min(row + band_rows_, params_.m)},
                scratch);
      }
    });
    return {};
  }

  const KernelInfo* kernel() const override { return &whole_chunk_.kernel().info; }
  size_t scratch_bytes() const override {
    return SaturatingSum(
        SaturatingSum(ProductScratchBytes(), 2 * band_rows_ * kChunkDepth * sizeof(int16_t)),
        SaturatingProduct({band_rows_, params_.n, sizeof(double) + 2 * sizeof(int32_t)}));
  }
  double operations() const override { return batch_.operations(); }

 private:
  size_t ProductScratchBytes() const {
    return std::max(whole_chunk_.scratch_bytes(), last_chunk_.scratch_bytes());
  }

  void RunBand(const StepArgs& args, const ProductBatch::Offsets& at, ItemRange rows,
               std::byte* scratch) const {
    const size_t count = rows.size() * params_.n;
    auto* const halves = reinterpret_cast<int16_t*>(scratch + ProductScratchBytes());
    auto* const totals = reinterpret_cast<double*>(halves + 2 * band_rows_ * kChunkDepth);
    auto* const sums = reinterpret_cast<int32_t*>(totals + count);
    for (size_t i = 0; i < params_.n; ++i) {
      int64_t bias = 0;  // A constant may be aligned to only 4 bytes.
      if (has_bias_) std::memcpy(&bias, args.input(2) + i * sizeof(bias), sizeof(bias));
      totals[i] = static_cast<double>(bias);
    }
    for (size_t i = params_.n; i < count; i += params_.n)
      std::copy_n(totals, params_.n, totals + i);
    for (size_t k = 0; k < params_.k; k += kChunkDepth) {
      const bool is_last = params_.k - k <= kChunkDepth;
      Split(args.input<int16_t>(0) + at.a, rows, {k, is_last ? params_.k : k + kChunkDepth},
            halves);
      const int16_t* b =
          args.input<int16_t>(1) + at.b + (params_.transpose_b ? k : k * params_.b_stride);
      (is_last ? last_chunk_ : whole_chunk_).RunRows(2 * rows.size(), halves, b, sums, scratch);
      for (size_t i = 0; i < count; ++i) totals[i] += 256.0 * sums[i] + sums[count + i];
    }
    for (size_t row = rows.begin; row < rows.end; ++row) {
      Requantize(totals + (row - rows.begin) * params_.n,
                 args.output<int16_t>() + at.output + row * params_.c_stride);
    }
  }

  // Writes the rows of high bytes, then those of low ones.
  void Split(const int16_t* a, ItemRange rows, ItemRange depths, int16_t* __restrict halves) const {
    const size_t row_stride = params_.transpose_a ? 1 : params_.a_stride;
    const size_t depth_stride = params_.transpose_a ? params_.a_stride : 1;
    for (size_t row = 0; row < rows.size(); ++row) {
      const int16_t* codes = a + (rows.begin + row) * row_stride + depths.begin * depth_stride;
      for (size_t k = 0; k < depths.size(); ++k) {
        const int16_t code = codes[k * depth_stride];
        halves[row * kChunkDepth + k] = static_cast<int16_t>(code >> 8);
        halves[(rows.size() + row) * kChunkDepth + k] = static_cast<int16_t>(code & 0xFF);
      }
    }
  }

  // Lifted until no code is negative, where conversion rounds down.
  void Requantize(const double* totals, int16_t* codes) const {
    const double min = codes_.min + 32768, max = codes_.max + 32768;
    for (size_t i = 0; i < params_.n; ++i) {
      const double lifted = std::clamp(totals[i] * multiplier_ + 32768.5, min, max);
      codes[i] = static_cast<int16_t>(static_cast<int32_t>(lifted) - 32768);
    }
  }

  ProductBatch batch_;
  double multiplier_;
  bool has_bias_;
  CodeRange codes_;
  const MatMulParams& params_ = batch_.params();
  size_t band_rows_ = std::min(params_.m, kMostBandRows);
  MatMulPlan whole_chunk_;
  MatMulPlan last_chunk_;
};

}  // namespace

StepResult PlanInt16BatchMatMul(const BatchMatMulParams& params, double scale,
                                const KernelChoice& choice) {
  auto step =
      std::make_unique<Int16BatchMatMulStep>(params, Int16Multiplier(choice.requantization, scale));
  KERNSMITH_RETURN_IF_ERROR(step->Prepare(choice));
  return std::unique_ptr<const Step>(std::move(step));
}

}  // namespace kernsmith
