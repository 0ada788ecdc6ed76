#include "kernsmith/types.h"

namespace kernsmith {
namespace {

struct TypeTraits {
  const char* name;
  size_t size;
};

// In the order of DataType.
constexpr TypeTraits kTypes[] = {{"float32", 4}, {"float16", 2}, {"int8", 1}, {"uint8", 1},
                                 {"int16", 2},   {"int32", 4},   {"int64", 8}};

}  // namespace

size_t ElementSize(DataType type) { return kTypes[static_cast<size_t>(type)].size; }

const char* TypeName(DataType type) { return kTypes[static_cast<size_t>(type)].name; }

}  // namespace kernsmith
