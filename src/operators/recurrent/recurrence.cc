#include "src/operators/recurrent/recurrence.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/operators/recurrent/fixed_point_lstm.h"
#include "src/operators/recurrent/real_recurrence.h"

namespace kernsmith {
namespace {

// More rows would make no product faster, and would push the gates out of the cache.
constexpr size_t kMostItems = 16;
constexpr size_t kMostRows = 64;

// The rows of these items and steps, dense, with each step's rows together.
const void* Gather(const SequenceRows<const std::byte>& rows, size_t row_bytes, ItemRange items,
                   ItemRange steps, std::byte* dense) {
  if (row_bytes == 0) return nullptr;
  const bool items_are_dense = items.size() == 1 || std::cmp_equal(rows.item_stride, row_bytes);
  if (items_are_dense &&
      (steps.size() == 1 || std::cmp_equal(rows.step_stride, items.size() * row_bytes))) {
    return rows.row(items.begin, steps.begin);
  }
  std::byte* next = dense;
  for (size_t step = steps.begin; step < steps.end; ++step) {
    for (size_t item = items.begin; item < items.end; ++item, next += row_bytes) {
      std::memcpy(next, rows.row(item, step), row_bytes);
    }
  }
  return dense;
}

class RecurrenceStep final : public Step {
 public:
  RecurrenceStep(const SequenceShape& shape, std::vector<RecurrentPass> passes)
      : shape_(shape), passes_(std::move(passes)) {}

  Status Run(const StepArgs& args) const override {
    const size_t batch = shape_.steps == 0 ? 0 : shape_.batch;
    const Cost cost = CostOfMultiplyAdds(operations() / 2, sizeof(float));
    args.scheduler.Run(passes_.size() * batch, cost, [&](ItemRange range, std::byte* scratch) {
      for (size_t pass = range.begin / batch; pass * batch < range.end; ++pass) {
        const size_t first = pass * batch;
        const ItemRange items = {std::max(range.begin, first) - first,
                                 std::min(range.end - first, batch)};
        passes_[pass].layer->Run(SequencesOf(passes_[pass], args), items, scratch);
      }
    });
    return {};
  }

  const KernelInfo* kernel() const override { return passes_[0].layer->kernel(); }

  size_t scratch_bytes() const override {
    size_t bytes = 0;
    for (const RecurrentPass& pass : passes_) bytes = std::max(bytes, pass.layer->scratch_bytes());
    return bytes;
  }

  double operations() const override {
    double per_row = 0;
    for (const RecurrentPass& pass : passes_) per_row += 2 * pass.layer->multiply_adds_per_row();
    return per_row * static_cast<double>(shape_.batch) * static_cast<double>(shape_.steps);
  }

 private:
  template <class Byte>
  SequenceRows<Byte> RowsOf(Byte* tensor, size_t row_bytes, bool backward) const {
    SequenceRows<Byte> rows = {
        tensor, static_cast<ptrdiff_t>(shape_.time_major ? row_bytes : row_bytes * shape_.steps),
        static_cast<ptrdiff_t>(shape_.time_major ? row_bytes * shape_.batch : row_bytes)};
    if (backward) rows = {rows.row(0, shape_.steps - 1), rows.item_stride, -rows.step_stride};
    return rows;
  }

  Recurrence::Sequences SequencesOf(const RecurrentPass& pass, const StepArgs& args) const {
    size_t output_offset = 0, output_row_bytes = 0;
    for (const RecurrentPass& other : passes_) {
      if (&other == &pass) output_offset = output_row_bytes;
      if (other.output == pass.output) output_row_bytes += other.layer->output_row_bytes();
    }
    return {
        .steps = shape_.steps,
        .input = RowsOf(args.input(pass.input), pass.layer->input_row_bytes(), pass.backward),
        .aux = RowsOf(args.input(pass.aux), pass.layer->aux_row_bytes(), pass.backward),
        .output = RowsOf(args.output(pass.output) + output_offset, output_row_bytes, pass.backward),
        .state = args.variable(pass.state),
        .cell = args.variable(pass.cell)};
  }

  SequenceShape shape_;
  std::vector<RecurrentPass> passes_;
};

}  // namespace

Result<std::shared_ptr<const Recurrence>> Recurrence::Pack(const RecurrentParams& params,
                                                           const KernelChoice& choice) {
  if (params.input.type == DataType::kInt8 && choice.requantization == Requantization::kTflite) {
    return PackFixedPointLstm(params, choice);
  }
  return PackRealRecurrence(params, choice);
}

Recurrence::Recurrence(const RecurrentParams& params)
    : most_items_(std::clamp<size_t>(params.expected_batch, 1, kMostItems)),
      most_rows_(most_items_ *
                 std::clamp<size_t>(params.expected_steps, 1, kMostRows / most_items_)),
      input_row_bytes_(ByteSize(params.input.type, params.input_size)),
      aux_row_bytes_(ByteSize(params.input.type, params.aux_size)),
      output_row_bytes_(ByteSize(params.output.type, params.output_size)),
      cell_row_bytes_(params.gates.size() > 1 ? ByteSize(params.cell.type, params.cells) : 0),
      inputs_(layout_.Add<std::byte>({most_rows_, input_row_bytes_})),
      aux_inputs_(layout_.Add<std::byte>({most_rows_, aux_row_bytes_})) {
  const size_t depth =
      params.input_size + params.aux_size + (params.diagonal ? 1 : params.output_size);
  const size_t per_cell =
      params.gates.size() * depth + (params.projection_weights ? params.output_size : 0);
  multiply_adds_ = static_cast<double>(params.cells) * static_cast<double>(per_cell);
}

RowProductParams Recurrence::GateProduct(const RecurrentParams& params,
                                         ConstantArray GateParams::* matrix, size_t stride) const {
  const bool of_state = matrix == &GateParams::state_weights;
  const size_t input_size =
      matrix == &GateParams::aux_weights ? params.aux_size : params.input_size;
  RowProductParams product = {.width = params.cells,
                              .stride = stride,
                              .depth = of_state ? params.output_size : input_size,
                              .diagonal = of_state && params.diagonal,
                              .input = of_state ? params.output : params.input,
                              .most_rows = of_state ? most_items_ : most_rows_};
  for (const GateParams& gate : params.gates) product.matrices.push_back(gate.*matrix);
  return product;
}

RowProductParams Recurrence::Projection(const RecurrentParams& params) const {
  return {.matrices = {params.projection_weights},
          .width = params.output_size,
          .stride = params.output_size,
          .depth = params.cells,
          .input = params.hidden,
          .most_rows = most_items_};
}

void Recurrence::Run(const Sequences& sequences, ItemRange items, std::byte* scratch) const {
  for (size_t first = items.begin; first < items.end; first += most_items_) {
    const ItemRange members = {first, std::min(first + most_items_, items.end)};
    const Group group = {members.size(), sequences.state + first * output_row_bytes_,
                         sequences.cell + first * cell_row_bytes_};
    const size_t most_steps = most_rows_ / group.items;
    Begin(group, scratch);
    for (size_t start = 0; start < sequences.steps; start += most_steps) {
      const ItemRange steps = {start, std::min(start + most_steps, sequences.steps)};
      MultiplyInputs(steps.size() * group.items,
                     Gather(sequences.input, input_row_bytes_, members, steps, inputs_.in(scratch)),
                     Gather(sequences.aux, aux_row_bytes_, members, steps, aux_inputs_.in(scratch)),
                     scratch);
      for (size_t step = steps.begin; step < steps.end; ++step) {
        Advance(group, (step - start) * group.items, scratch);
        for (size_t i = 0; i < group.items; ++i) {
          std::memcpy(sequences.output.row(first + i, step), group.state + i * output_row_bytes_,
                      output_row_bytes_);
        }
      }
    }
    End(group, scratch);
  }
}

StepResult PlanRecurrence(const SequenceShape& shape, std::vector<RecurrentPass> passes) {
  return MakeStep<RecurrenceStep>(shape, std::move(passes));
}

}  // namespace kernsmith
