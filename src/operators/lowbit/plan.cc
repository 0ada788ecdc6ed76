#include "src/operators/lowbit/plan.h"

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/base/loop_nest.h"
#include "src/operators/base/shapes.h"

namespace kernsmith {
namespace {

LowbitOperands Bind(const LowbitProduct& product, LowbitOperands operands, const void* input,
                    void* output) {
  operands.input = static_cast<const float*>(input);
  operands.input_stride = product.depth();
  operands.output = static_cast<float*>(output);
  operands.output_stride = product.columns();
  return operands;
}

double OperationsOf(const LowbitProduct& product, size_t rows) {
  return 2 * static_cast<double>(rows) * static_cast<double>(product.columns() * product.depth());
}

class ProductStep final : public BandedStep {
 public:
  ProductStep(const LowbitProduct& product, const LowbitOperands& operands)
      : product_(product), operands_(operands) {}

  Status Run(const StepArgs& args) const override {
    product_.Multiply(Bind(product_, operands_, args.input(), args.output()), args.scheduler);
    return {};
  }
  const KernelInfo* kernel() const override { return &product_.kernel(operands_.rows).info; }
  size_t scratch_bytes() const override { return product_.scratch_bytes(operands_.rows); }
  double operations() const override { return OperationsOf(product_, operands_.rows); }

  Rows rows() const override {
    return {.input = operands_.rows,
            .output = operands_.rows,
            .input_bytes = product_.depth() * sizeof(float),
            .output_bytes = product_.columns() * sizeof(float),
            .weight_bytes = product_.packed_bytes(),
            .cost = product_.CostOf(operands_.rows)};
  }
  bool SplitsByChannels(size_t workers) const override {
    return product_.SplitsByColumns(operands_.rows, workers);
  }
  void RunBand(const void* input, size_t first_input_row, void* output, ItemRange band,
               std::byte* scratch) const override {
    LowbitOperands operands = Bind(product_, operands_, input, output);
    operands.input += (band.begin - first_input_row) * product_.depth();
    operands.rows = band.size();
    product_.Multiply(operands, scratch);
  }

 private:
  const LowbitProduct& product_;
  LowbitOperands operands_;
};

class BatchStep final : public Step {
 public:
  BatchStep(const LowbitProduct& product, const LowbitOperands& operands, const LowbitBatch& batch,
            const Shape& all)
      : product_(product),
        operands_(operands),
        matrices_{all, {BroadcastStrides(batch.inputs, all), BroadcastStrides(batch.weights, all)}},
        transposed_bytes_(
            batch.transposed_inputs
                ? RoundUp(operands.rows * product.depth() * sizeof(float), kCacheLineBytes)
                : 0) {}

  Status Run(const StepArgs& args) const override {
    const size_t rows = operands_.rows, count = matrices_.turns();
    const Cost cost = static_cast<double>(count) * product_.CostOf(rows);
    args.scheduler.Run(count, cost, [&](ItemRange part, std::byte* scratch) {
      for (size_t i = part.begin; i < part.end; ++i) {
        const auto [input, weights] = matrices_.At(i);
        LowbitOperands operands = Bind(product_, operands_, args.input(), args.output());
        operands.input += static_cast<size_t>(input) * rows * product_.depth();
        operands.output += i * rows * product_.columns();
        operands.matrix = static_cast<size_t>(weights);
        if (transposed_bytes_ != 0) operands.input = Transpose(operands.input, scratch);
        product_.Multiply(operands, scratch + transposed_bytes_);
      }
    });
    return {};
  }
  const KernelInfo* kernel() const override { return &product_.kernel(operands_.rows).info; }
  size_t scratch_bytes() const override {
    return SaturatingSum(transposed_bytes_, product_.scratch_bytes(operands_.rows));
  }
  double operations() const override {
    return OperationsOf(product_, matrices_.turns() * operands_.rows);
  }

 private:
  const float* Transpose(const float* input, std::byte* scratch) const {
    auto* rows = reinterpret_cast<float*>(scratch);
    for (size_t k = 0; k < product_.depth(); ++k) {
      for (size_t m = 0; m < operands_.rows; ++m) rows[m * product_.depth() + k] = *input++;
    }
    return rows;
  }

  const LowbitProduct& product_;
  LowbitOperands operands_;
  LoopNest<2> matrices_;
  size_t transposed_bytes_;
};

}  // namespace

StepResult PlanLowbitProduct(const LowbitProduct& product, const LowbitOperands& operands) {
  return MakeStep<ProductStep>(product, operands);
}

StepResult PlanLowbitProducts(const LowbitProduct& product, const LowbitOperands& operands,
                              const LowbitBatch& batch) {
  if (SaturatingProduct(batch.weights) == 1 && !batch.transposed_inputs) {
    LowbitOperands tall = operands;
    tall.rows *= SaturatingProduct(batch.inputs);
    return PlanLowbitProduct(product, tall);
  }
  KERNSMITH_ASSIGN_OR_RETURN(const Shape all, BroadcastShapes(batch.inputs, batch.weights));
  return MakeStep<BatchStep>(product, operands, batch, all);
}

}  // namespace kernsmith
