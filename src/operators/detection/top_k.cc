#include "src/operators/detection/top_k.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/s32_top.h"
#include "src/operators/detection/order_key.h"
#include "src/operators/scratch/scratch_layout.h"

namespace kernsmith {
namespace {

// A key and the complement of its index, so that the greater entry is the one to come first.
template <class Key>
struct Entries {
  using Entry = int64_t;
  static Entry Make(Key key, uint32_t index) { return int64_t{key} * (int64_t{1} << 32) + ~index; }
  static Key KeyOf(Entry entry) { return static_cast<Key>(entry >> 32); }
  static uint32_t IndexOf(Entry entry) { return ~static_cast<uint32_t>(entry); }
};

template <>
struct Entries<int64_t> {
  using Entry = std::pair<int64_t, uint32_t>;
  static Entry Make(int64_t key, uint32_t index) { return {key, ~index}; }
  static int64_t KeyOf(Entry entry) { return entry.first; }
  static uint32_t IndexOf(Entry entry) { return ~entry.second; }
};

template <class T>
class TopKStep final : public Step {
 public:
  TopKStep(const TopKParams& params, const KernelChoice& choice)
      : params_(params),
        capacity_(std::min(params.size, params.k + std::max<size_t>(params.k, 32))),
        kernel_(sizeof(Key) <= sizeof(int32_t) && params.k <= S32TopKernel::kMostTaken
                    ? &SelectKernel<S32TopKernel>(choice)
                    : nullptr) {}

  Status Run(const StepArgs& args) const override {
    const size_t k = params_.k;
    args.scheduler.Run(
        k == 0 ? 0 : params_.rows, operations(), [&](ItemRange rows, std::byte* scratch) {
          for (size_t row = rows.begin; row < rows.end; ++row) {
            const T* values = args.input<T>() + row * params_.size;
            int32_t* const indices = indices_.in(scratch);
            if (kernel_ != nullptr) {
              int32_t* const keys = keys_.in(scratch);
              std::transform(values, values + params_.size, keys,
                             [](T value) { return static_cast<int32_t>(OrderKey(value)); });
              kernel_->run(params_.size, k, keys, indices);
            } else {
              FindBest(values, best_.in(scratch));
              std::transform(best_.in(scratch), best_.in(scratch) + k, indices, Coding::IndexOf);
            }
            for (size_t i = 0, at = row * k; i < k; ++i, ++at) {
              args.output<T>(0)[at] = values[indices[i]];
              if (params_.index_type == DataType::kInt16) {
                args.output<int16_t>(1)[at] = static_cast<int16_t>(indices[i]);
              } else {
                args.output<int32_t>(1)[at] = indices[i];
              }
            }
          }
        });
    return {};
  }

  const KernelInfo* kernel() const override {
    return kernel_ == nullptr ? nullptr : &kernel_->info;
  }
  size_t scratch_bytes() const override { return layout_.bytes(); }
  double operations() const override {
    return static_cast<double>(params_.rows) * static_cast<double>(params_.size);
  }

 private:
  using Key = decltype(OrderKey(T{}));
  using Coding = Entries<Key>;
  using Entry = typename Coding::Entry;

  // Gathers the elements that beat the k-th best so far, and keeps k whenever the room runs out.
  void FindBest(const T* values, Entry* best) const {
    const size_t size = params_.size, k = params_.k, capacity = capacity_;
    uint32_t next = 0;
    for (; next < capacity; ++next) best[next] = Coding::Make(OrderKey(values[next]), next);
    for (size_t count = capacity;;) {
      std::nth_element(best, best + k - 1, best + count, std::greater<>());
      if (next == size) break;
      const Key bar = Coding::KeyOf(best[k - 1]);
      for (count = k; next < size && count < capacity; ++next) {
        const Key key = OrderKey(values[next]);
        best[count] = Coding::Make(key, next);
        count += key > bar ? 1 : 0;
      }
    }
    std::sort(best, best + k, std::greater<>());
  }

  TopKParams params_;
  size_t capacity_;
  const S32TopKernel* kernel_;  // Null for what it cannot do, which FindBest does.
  ScratchLayout layout_;
  ScratchArray<int32_t> indices_ = layout_.Add<int32_t>({params_.k});
  ScratchArray<int32_t> keys_ = layout_.Add<int32_t>({kernel_ != nullptr ? params_.size : 0});
  ScratchArray<Entry> best_ = layout_.Add<Entry>({kernel_ != nullptr ? 0 : capacity_});
};

}  // namespace

StepResult PlanTopK(const TopKParams& params, const KernelChoice& choice) {
  switch (params.type) {
    case DataType::kFloat32:
      return MakeStep<TopKStep<float>>(params, choice);
    case DataType::kInt8:
      return MakeStep<TopKStep<int8_t>>(params, choice);
    case DataType::kUint8:
      return MakeStep<TopKStep<uint8_t>>(params, choice);
    case DataType::kInt16:
      return MakeStep<TopKStep<int16_t>>(params, choice);
    case DataType::kInt32:
      return MakeStep<TopKStep<int32_t>>(params, choice);
    case DataType::kInt64:
      return MakeStep<TopKStep<int64_t>>(params, choice);
    default:
      return Unsupported("it cannot rank ", TypeName(params.type));
  }
}

}  // namespace kernsmith
