#include "src/operators/recurrent/real_recurrence.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <type_traits>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/configs/select.h"
#include "src/generated/recurrent_cell.h"
#include "src/operators/recurrent/store_reals.h"

namespace kernsmith {
namespace {

float BoundOf(float clip) { return clip > 0 ? clip : std::numeric_limits<float>::infinity(); }

// The rows of one array of each gate, as the kernel takes them. Empty if the gates have none.
std::vector<float> GateRows(const RecurrentParams& params, ConstantArray GateParams::* member,
                            size_t stride) {
  std::vector<float> rows;
  for (size_t gate = 0; gate < params.gates.size(); ++gate) {
    const ConstantArray& array = params.gates[gate].*member;
    if (!array) continue;
    rows.resize(params.gates.size() * stride);
    for (size_t i = 0; i < params.cells; ++i) rows[gate * stride + i] = array.real(i);
  }
  return rows;
}

// T is the type of the input and the output.
template <class T>
class RealRecurrence final : public Recurrence {
 public:
  explicit RealRecurrence(const RecurrentParams& params) : Recurrence(params) {}

  Status Prepare(const RecurrentParams& params, const KernelChoice& choice) {
    const CellOperation lstm = kQuantized ? CellOperation::kQuantizedLstm : CellOperation::kF32Lstm;
    kernel_ = &SelectOperation<RecurrentCellKernel>(
        params.gates.size() == 1 ? CellOperation::kF32Rnn : lstm, choice);
    SetCellParams(params);
    output_ = params.output;
    output_size_ = params.output_size;

    size_t product_bytes = 0;
    const auto pack = [&](const RowProductParams& product,
                          std::unique_ptr<const RowProduct>& packed) -> Status {
      KERNSMITH_ASSIGN_OR_RETURN(packed, RowProduct::Pack(product, choice));
      product_bytes = std::max(product_bytes, packed->scratch_bytes());
      return {};
    };
    const size_t stride = cell_params_.stride;
    KERNSMITH_RETURN_IF_ERROR(
        pack(GateProduct(params, &GateParams::input_weights, stride), of_input_));
    KERNSMITH_RETURN_IF_ERROR(
        pack(GateProduct(params, &GateParams::state_weights, stride), of_state_));
    if (params.aux_size != 0) {
      KERNSMITH_RETURN_IF_ERROR(
          pack(GateProduct(params, &GateParams::aux_weights, stride), of_aux_));
      from_aux_ = layout_.Add<float>({most_rows_, columns()});
    }
    if (params.projection_weights) {
      KERNSMITH_RETURN_IF_ERROR(pack(Projection(params), projection_));
      projection_bound_ = BoundOf(params.projection_clip);
      projection_bias_.resize(output_size_);
      for (size_t i = 0; i < output_size_ && params.projection_bias; ++i)
        projection_bias_[i] = params.projection_bias.real(i);
      hidden_ = layout_.Add<T>({most_items_, params.cells});
      projected_ = layout_.Add<float>({most_items_, output_size_});
    }
    from_input_ = layout_.Add<float>({most_rows_, columns()});
    from_state_ = layout_.Add<float>({most_items_, columns()});
    cells_ = layout_.Add<float>({most_items_, stride});
    hidden_row_ = layout_.Add<Hidden>({stride});
    product_scratch_ = layout_.Add<std::byte>({product_bytes});
    return {};
  }

  const KernelInfo* kernel() const override { return &kernel_->info; }

 private:
  static constexpr bool kQuantized = std::is_integral_v<T>;
  using Cell = std::conditional_t<kQuantized, int16_t, float>;
  using Hidden = std::conditional_t<kQuantized, int32_t, float>;

  size_t columns() const { return cell_params_.gates * cell_params_.stride; }

  void SetCellParams(const RecurrentParams& params) {
    const size_t stride = RoundUp(params.cells, kernel_->lanes);
    bias_ = GateRows(params, &GateParams::bias, stride);
    bias_.resize(params.gates.size() * stride);
    peepholes_ = GateRows(params, &GateParams::peephole, stride);
    norm_scales_ = GateRows(params, &GateParams::norm_scale, stride);
    const FloatRange activation = ActivationRange(params.activation);
    const TensorFormat& hidden = params.projection_weights ? params.hidden : params.output;
    cell_params_ = {.cells = params.cells,
                    .stride = stride,
                    .gates = params.gates.size(),
                    .bias = bias_.data(),
                    .peepholes = peepholes_.empty() ? nullptr : peepholes_.data(),
                    .norm_scales = norm_scales_.empty() ? nullptr : norm_scales_.data(),
                    .uses_tanh = params.uses_tanh,
                    .activation_min = activation.min,
                    .activation_max = activation.max,
                    .cell_min = -BoundOf(params.cell_clip),
                    .cell_max = BoundOf(params.cell_clip),
                    .cell_scale = kQuantized ? params.cell.scale : 1,
                    .hidden_scale = hidden.scale,
                    .hidden_zero_point = hidden.zero_point};
    if constexpr (kQuantized) {
      cell_params_.hidden_min = int32_t{std::numeric_limits<T>::min()};
      cell_params_.hidden_max = std::numeric_limits<T>::max();
    }
  }

  // For the length of a run, the cells are padded rows of floats.
  void Begin(const Group& group, std::byte* scratch) const override {
    const CellParams& p = cell_params_;
    for (size_t item = 0; item < group.items && p.gates > 1; ++item) {
      const Cell* stored = reinterpret_cast<const Cell*>(group.cell) + item * p.cells;
      float* row = cells_.in(scratch) + item * p.stride;
      for (size_t i = 0; i < p.cells; ++i) row[i] = static_cast<float>(stored[i]) * p.cell_scale;
      std::fill(row + p.cells, row + p.stride, 0.0f);
    }
  }

  void End(const Group& group, std::byte* scratch) const override {
    const CellParams& p = cell_params_;
    for (size_t item = 0; item < group.items && p.gates > 1; ++item) {
      StoreReals(cells_.in(scratch) + item * p.stride, p.cells, {.scale = p.cell_scale},
                 reinterpret_cast<Cell*>(group.cell) + item * p.cells);
    }
  }

  void MultiplyInputs(size_t rows, const void* input, const void* aux,
                      std::byte* scratch) const override {
    float* const sums = from_input_.in(scratch);
    of_input_->Run(rows, input, sums, product_scratch_.in(scratch));
    if (of_aux_ == nullptr) return;
    float* const aux_sums = from_aux_.in(scratch);
    of_aux_->Run(rows, aux, aux_sums, product_scratch_.in(scratch));
    std::transform(sums, sums + rows * columns(), aux_sums, sums, std::plus<>());
  }

  void Advance(const Group& group, size_t first_row, std::byte* scratch) const override {
    const CellParams& p = cell_params_;
    auto* const state = reinterpret_cast<T*>(group.state);
    T* const hidden = projection_ != nullptr ? hidden_.in(scratch) : state;
    of_state_->Run(group.items, state, from_state_.in(scratch), product_scratch_.in(scratch));
    for (size_t item = 0; item < group.items; ++item) {
      Hidden* const row = hidden_row_.in(scratch);
      kernel_->run(p, from_input_.in(scratch) + (first_row + item) * columns(),
                   from_state_.in(scratch) + item * columns(), cells_.in(scratch) + item * p.stride,
                   row);
      std::transform(row, row + p.cells, hidden + item * p.cells,
                     [](Hidden value) { return static_cast<T>(value); });
    }
    if (projection_ != nullptr) Project(group.items, hidden, state, scratch);
  }

  void Project(size_t items, const T* hidden, T* state, std::byte* scratch) const {
    float* const sums = projected_.in(scratch);
    projection_->Run(items, hidden, sums, product_scratch_.in(scratch));
    const float bound = projection_bound_;
    for (float* row = sums; row < sums + items * output_size_; row += output_size_) {
      for (size_t i = 0; i < output_size_; ++i)
        row[i] = std::clamp(row[i] + projection_bias_[i], -bound, bound);
    }
    StoreReals(sums, items * output_size_, output_, state);
  }

  const RecurrentCellKernel* kernel_ = nullptr;
  CellParams cell_params_ = {};
  std::vector<float> bias_, peepholes_, norm_scales_, projection_bias_;
  std::unique_ptr<const RowProduct> of_input_, of_aux_, of_state_, projection_;
  TensorFormat output_;
  size_t output_size_ = 0;
  float projection_bound_ = 0;

  ScratchArray<float> from_input_, from_aux_, from_state_, cells_, projected_;
  ScratchArray<Hidden> hidden_row_;
  ScratchArray<T> hidden_;
  ScratchArray<std::byte> product_scratch_;
};

template <class T>
Result<std::shared_ptr<const Recurrence>> PackAs(const RecurrentParams& params,
                                                 const KernelChoice& choice) {
  auto layer = std::make_shared<RealRecurrence<T>>(params);
  KERNSMITH_RETURN_IF_ERROR(layer->Prepare(params, choice));
  return std::shared_ptr<const Recurrence>(std::move(layer));
}

}  // namespace

[[gnu::cold]] Result<std::shared_ptr<const Recurrence>> PackRealRecurrence(
    const RecurrentParams& params, const KernelChoice& choice) {
  if (params.input.type == DataType::kInt8) return PackAs<int8_t>(params, choice);
  if (params.input.type == DataType::kInt16) return PackAs<int16_t>(params, choice);
  return PackAs<float>(params, choice);
}

}  // namespace kernsmith
