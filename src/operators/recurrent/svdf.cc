#include "src/operators/recurrent/svdf.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/operators/recurrent/fixed_point_curves.h"
#include "src/operators/recurrent/store_reals.h"
#include "src/operators/scratch/scratch_layout.h"

namespace kernsmith {
namespace {

// In eight chains, which compilers turn into vectors.
float SvdfDot(const float* a, const float* b, size_t count) {
  float sums[8] = {};
  size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    for (size_t j = 0; j < 8; ++j) sums[j] += a[i + j] * b[i + j];
  }
  return std::inner_product(a + i, a + count, b + i, std::accumulate(sums, sums + 8, 0.0f));
}

int64_t SvdfDot(const int16_t* a, const int16_t* b, size_t count) {
  return std::inner_product(a, a + count, b, int64_t{0});
}

// T is the type of the input and the output.
template <class T>
class PackedSvdf final : public Svdf {
 public:
  Status Prepare(const SvdfParams& params, const KernelChoice& choice) {
    params_ = params;
    filters_ = params.units * params.rank;
    most_items_ = std::clamp<size_t>(params.expected_batch, 1, 16);
    for (size_t i = 0; i < filters_ * params.memory; ++i) {
      time_weights_.push_back(static_cast<State>(kQuantized ? params.time_weights.stored(i)
                                                            : params.time_weights.real(i)));
    }
    bias_.resize(params.units);
    for (size_t i = 0; i < params.units && params.bias; ++i)
      bias_[i] = static_cast<Sum>(params.bias.stored(i));

    const RowProductParams product = {.matrices = {params.feature_weights},
                                      .width = filters_,
                                      .stride = filters_,
                                      .depth = params.input_size,
                                      .input = params.input,
                                      .most_rows = most_items_};
    if (kQuantized && choice.requantization == Requantization::kTflite) {
      KERNSMITH_RETURN_IF_ERROR(code_features_.Pack(product, 0, params.input_size, choice));
      feature_factor_ =
          FactorOf(params.input.scale * params.feature_weights.scale / params.state.scale);
      output_factor_ =
          FactorOf(params.state.scale * params.time_weights.scale / params.output.scale);
    } else {
      KERNSMITH_ASSIGN_OR_RETURN(real_features_, RowProduct::Pack(product, choice));
    }
    sums_ = layout_.Add<std::byte>({most_items_, filters_, sizeof(float)});
    responses_ = layout_.Add<State>({most_items_, filters_});
    product_scratch_ = layout_.Add<std::byte>(
        {real_features_ ? real_features_->scratch_bytes() : code_features_.scratch_bytes()});
    return {};
  }

  size_t scratch_bytes() const override { return layout_.bytes(); }
  double multiply_adds_per_item() const override {
    return static_cast<double>(filters_ * (params_.input_size + params_.memory));
  }

  void Run(ItemRange items, const void* input, void* state, void* output,
           std::byte* scratch) const override {
    for (size_t first = items.begin; first < items.end; first += most_items_) {
      const size_t count = std::min(most_items_, items.end - first);
      const State* responses =
          Respond(count, static_cast<const T*>(input) + first * params_.input_size, scratch);
      for (size_t item = first; item < first + count; ++item, responses += filters_) {
        State* const history = static_cast<State*>(state) + item * time_weights_.size();
        Remember(responses, history);
        Weigh(history, static_cast<T*>(output) + item * params_.units);
      }
    }
  }

 private:
  static constexpr bool kQuantized = std::is_integral_v<T>;
  using State = std::conditional_t<kQuantized, int16_t, float>;
  using Sum = std::conditional_t<kQuantized, int64_t, float>;

  const State* Respond(size_t items, const T* input, std::byte* scratch) const {
    State* const responses = responses_.in(scratch);
    if (real_features_) {
      auto* const reals = reinterpret_cast<float*>(sums_.in(scratch));
      real_features_->Run(items, input, reals, product_scratch_.in(scratch));
      StoreReals(reals, items * filters_, params_.state, responses);
      return responses;
    }
    auto* const sums = reinterpret_cast<int32_t*>(sums_.in(scratch));
    code_features_.Run(items, input, sums, product_scratch_.in(scratch));
    for (size_t i = 0; i < items * filters_; ++i) {
      const auto sum =
          static_cast<int32_t>(int64_t{sums[i]} + code_features_.offsets()[i % filters_]);
      responses[i] = static_cast<State>(
          std::clamp<int32_t>(ApplyFixedPoint(sum, feature_factor_), INT16_MIN, INT16_MAX));
    }
    return responses;
  }

  // Moving all the filters at once leaves each one's oldest response where the newest of the filter
  // before it goes.
  void Remember(const State* responses, State* history) const {
    std::memmove(history, history + 1, (time_weights_.size() - 1) * sizeof(State));
    for (size_t f = 0; f < filters_; ++f) history[(f + 1) * params_.memory - 1] = responses[f];
  }

  void Weigh(const State* history, T* output) const {
    const size_t length = params_.rank * params_.memory;
    const FloatRange range = ActivationRange(params_.activation);
    for (size_t unit = 0; unit < params_.units; ++unit) {
      const Sum sum =
          SvdfDot(history + unit * length, &time_weights_[unit * length], length) + bias_[unit];
      if constexpr (!kQuantized) {
        output[unit] = std::clamp(sum, range.min, range.max);
      } else if (real_features_) {
        const auto real = static_cast<float>(static_cast<double>(sum) * params_.state.scale *
                                             params_.time_weights.scale);
        const float activated = std::clamp(real, range.min, range.max);
        StoreReals(&activated, 1, params_.output, output + unit);
      } else {  // The reference leaves out the activation.
        const int64_t code = int64_t{ApplyFixedPoint(static_cast<int32_t>(sum), output_factor_)} +
                             params_.output.zero_point;
        output[unit] = static_cast<T>(std::clamp<int64_t>(code, INT8_MIN, INT8_MAX));
      }
    }
  }

  SvdfParams params_;  // Its arrays are not read after packing.
  size_t filters_ = 0;
  size_t most_items_ = 0;
  std::vector<State> time_weights_;
  std::vector<Sum> bias_;
  std::unique_ptr<const RowProduct> real_features_;
  // In place of that, in tflite mode.
  CodeProduct code_features_;
  FixedPoint feature_factor_{}, output_factor_{};

  ScratchLayout layout_;
  ScratchArray<std::byte> sums_, product_scratch_;
  ScratchArray<State> responses_;
};

template <class T>
Result<std::shared_ptr<const Svdf>> PackSvdfAs(const SvdfParams& params,
                                               const KernelChoice& choice) {
  auto layer = std::make_shared<PackedSvdf<T>>();
  KERNSMITH_RETURN_IF_ERROR(layer->Prepare(params, choice));
  return std::shared_ptr<const Svdf>(std::move(layer));
}

class SvdfStep final : public Step {
 public:
  SvdfStep(std::shared_ptr<const Svdf> layer, size_t batch, size_t state)
      : layer_(std::move(layer)), batch_(batch), state_(state) {}

  Status Run(const StepArgs& args) const override {
    args.scheduler.Run(batch_, CostOfMultiplyAdds(operations() / 2, sizeof(float)),
                       [&](ItemRange items, std::byte* scratch) {
                         layer_->Run(items, args.input(), args.variable(state_), args.output(),
                                     scratch);
                       });
    return {};
  }
  size_t scratch_bytes() const override { return layer_->scratch_bytes(); }
  double operations() const override {
    return 2 * static_cast<double>(batch_) * layer_->multiply_adds_per_item();
  }

 private:
  std::shared_ptr<const Svdf> layer_;
  size_t batch_;
  size_t state_;
};

}  // namespace

[[gnu::cold]] Result<std::shared_ptr<const Svdf>> Svdf::Pack(const SvdfParams& params,
                                                             const KernelChoice& choice) {
  return params.input.type == DataType::kInt8 ? PackSvdfAs<int8_t>(params, choice)
                                              : PackSvdfAs<float>(params, choice);
}

StepResult PlanSvdf(std::shared_ptr<const Svdf> layer, size_t batch, size_t state) {
  return MakeStep<SvdfStep>(std::move(layer), batch, state);
}

}  // namespace kernsmith
