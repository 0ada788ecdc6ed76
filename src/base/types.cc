#include "kernsmith/types.h"

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

struct TypeTraits {
  const char* name;
  size_t bits;
};

// In the order of DataType.
constexpr TypeTraits kTypes[] = {{"float32", 32},   {"float16", 16}, {"int8", 8},      {"uint8", 8},
                                 {"int16", 16},     {"int32", 32},   {"int64", 64},    {"bool", 8},
                                 {"complex64", 64}, {"uint32", 32},  {"bfloat16", 16}, {"int4", 4},
                                 {"int2", 2}};

}  // namespace

size_t ElementSize(DataType type) { return (kTypes[static_cast<size_t>(type)].bits + 7) / 8; }

size_t ByteSize(DataType type, size_t elements) {
  const size_t bits = kTypes[static_cast<size_t>(type)].bits;
  if (bits >= 8 || elements == SIZE_MAX) return SaturatingProduct({elements, ElementSize(type)});
  return DivideRoundUp(elements, 8 / bits);
}

const char* TypeName(DataType type) { return kTypes[static_cast<size_t>(type)].name; }

}  // namespace kernsmith
