// What every kernel descriptor starts with. Kernel sources include this: plain data only.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kernsmith {

// Defined in full by the generator, in src/generated/isas.h, and by kernsmith/types.h.
enum class Isa : uint8_t;
enum class DataType;
enum class Requantization;

// A family's descriptor is a plain struct of this form, which the generator fills in:
//
//   struct FooKernel {
//     using Function = void(const FooArgs& args);
//     static constexpr char kFamily[] = "foo";
//     KernelInfo info;
//     Function* run;
//     ...  // The tile, and whatever else packing and selection must know.
//   };
struct KernelInfo {
  const char* name;
  const char* family;
  const char* method;
  Isa isa;
  bool shipped;
  // Among the usable kernels that suit a problem equally, the highest wins.
  int16_t priority;
  // Whether `requantization` applies.
  bool requantizes;
  Requantization requantization;
};

}  // namespace kernsmith
