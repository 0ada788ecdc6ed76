// What the reference of a simple family is written with. For the family foo_bar, it is
//
//   struct FooBar {
//     // The error allowed in a float, as a part of the largest magnitude in its array.
//     static constexpr double kTolerance = ...;
//     // A tuple of the kernel's arguments. The test and the benchmark both come from this.
//     static auto Arguments(Case& test);
//     // What the kernel must do to them, in plain code.
//     static void Run(...);
//   };
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "src/base/random.h"

namespace kernsmith::reference {

class Case {
 public:
  explicit Case(uint64_t seed) : random_(seed) {}
  virtual ~Case() = default;

  // At least 1. A test takes many, on either side of every vector's width.
  virtual size_t Size(const char* name) = 0;

  template <class T>
  T Number(T min, T max) {
    if constexpr (std::is_same_v<T, float>) {
      return random_.Float(min, max);
    } else {
      return random_.Int(min, max);
    }
  }

  // An input or an output, full of such numbers. It lasts as long as the case.
  template <class T>
  T* Array(const char* name, size_t count, T min, T max) {
    auto* array = static_cast<T*>(Allocate({name, count, sizeof(T), std::is_same_v<T, float>}));
    for (size_t i = 0; i < count; ++i) array[i] = Number(min, max);
    return array;
  }

 protected:
  struct ArrayInfo {
    const char* name;
    size_t count;
    size_t element_bytes;
    bool is_float;
  };

  virtual void* Allocate(const ArrayInfo& array) = 0;

 private:
  Random random_;
};

}  // namespace kernsmith::reference
