// A function of one to three elements, applied along arrays. Formulas are made of these.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <utility>

#include "src/kernels/kernel_info.h"
#include "src/operators/base/scheduler.h"

namespace kernsmith {

inline constexpr size_t kMaxArguments = 3;

struct ElementFunction {
  // `count` is not 0. The output may be an argument whose elements have its size. Bit i of
  // `scalars` says that argument i is one element, which stands for all.
  std::function<void(size_t count, const void* const* arguments, unsigned scalars, void* output)>
      run;
  // For one element, if it takes longer than the memory does.
  Cost cost = 0;
  // Null if plain C++ does the work.
  const KernelInfo* kernel = nullptr;
  // Whether one bit of `scalars` may be set.
  bool takes_a_scalar = false;
  // If there are values that `run` must not be given: why it refuses one of these, or null.
  const char* (*refusal)(size_t count, const void* const* arguments) = nullptr;
};

// A file's 64-bit constants may be aligned to only 4 bytes.
template <class T>
[[gnu::always_inline]] inline T ElementAt(const void* array, size_t i) {
  T element;
  std::memcpy(&element, static_cast<const std::byte*>(array) + i * sizeof(T), sizeof(T));
  return element;
}

// A plain loop, which the compiler vectorizes where it can, of `Output function(Inputs...)`.
template <class Output, class... Inputs, class Function>
ElementFunction PlainLoop(const Function& function, Cost cost = 0) {
  const auto run = [function](size_t count, const void* const* arguments, unsigned, void* output) {
    // Local copies, which the compiler knows that no store changes.
    const auto loop = [function, count, output](auto... arrays) {
      for (size_t i = 0; i < count; ++i) {
        static_cast<Output*>(output)[i] =
            static_cast<Output>(function(ElementAt<Inputs>(arrays, i)...));
      }
    };
    [&]<size_t... kIndices>(std::index_sequence<kIndices...>) {
      loop(arguments[kIndices]...);
    }(std::index_sequence_for<Inputs...>());
  };
  return {run, cost};
}

}  // namespace kernsmith
