#include "src/operators/detection/top_k.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/detection/order_key.h"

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
  explicit TopKStep(const TopKParams& params)
      : params_(params),
        capacity_(std::min(params.size, params.k + std::max<size_t>(params.k, 32))) {}

  Status Run(const StepArgs& args) const override {
    const size_t k = params_.k;
    args.scheduler.Run(k == 0 ? 0 : params_.rows, operations(),
                       [&](ItemRange rows, std::byte* scratch) {
                         auto* const best = reinterpret_cast<Entry*>(scratch);
                         for (size_t row = rows.begin; row < rows.end; ++row) {
                           const T* values = args.input<T>() + row * params_.size;
                           FindBest(values, best);
                           for (size_t i = 0, at = row * k; i < k; ++i, ++at) {
                             const uint32_t index = Coding::IndexOf(best[i]);
                             args.output<T>(0)[at] = values[index];
                             if (params_.index_type == DataType::kInt16) {
                               args.output<int16_t>(1)[at] = static_cast<int16_t>(index);
                             } else {
                               args.output<int32_t>(1)[at] = static_cast<int32_t>(index);
                             }
                           }
                         }
                       });
    return {};
  }

  size_t scratch_bytes() const override { return SaturatingProduct({capacity_, sizeof(Entry)}); }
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
};

}  // namespace

StepResult PlanTopK(const TopKParams& params) {
  switch (params.type) {
    case DataType::kFloat32:
      return MakeStep<TopKStep<float>>(params);
    case DataType::kInt8:
      return MakeStep<TopKStep<int8_t>>(params);
    case DataType::kUint8:
      return MakeStep<TopKStep<uint8_t>>(params);
    case DataType::kInt16:
      return MakeStep<TopKStep<int16_t>>(params);
    case DataType::kInt32:
      return MakeStep<TopKStep<int32_t>>(params);
    case DataType::kInt64:
      return MakeStep<TopKStep<int64_t>>(params);
    default:
      return Unsupported("it cannot rank ", TypeName(params.type));
  }
}

}  // namespace kernsmith
