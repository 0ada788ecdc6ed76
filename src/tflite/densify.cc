// A sparse tensor is a tree with a level for each axis, in some order, and then one for each axis
// of its blocks. A level is dense, or lists the indices that each node above it has. The leaves are
// the values.

#include "src/tflite/densify.h"

#include <cstring>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/base/shapes.h"

namespace kernsmith::tflite {
namespace {

Status Corrupt() { return InvalidArgument("its sparse layout is corrupt"); }

// SIZE_MAX if there is no such element.
size_t IndexAt(IndexVector type, const void* table, size_t i) {
  const auto at = [i](auto values) {
    return i < values.size() ? static_cast<size_t>(values[i]) : SIZE_MAX;
  };
  if (table == nullptr) return SIZE_MAX;
  if (type == IndexVector_Int32Vector)
    return at(SpanOf(static_cast<const Int32Vector*>(table)->values()));
  if (type == IndexVector_Uint16Vector)
    return at(SpanOf(static_cast<const Uint16Vector*>(table)->values()));
  if (type == IndexVector_Uint8Vector)
    return at(SpanOf(static_cast<const Uint8Vector*>(table)->values()));
  return SIZE_MAX;
}

struct Level {
  const SparseLevel* source;
  size_t size;
  size_t stride;  // In the dense tensor, in bytes.
};

Result<std::vector<Level>> ReadLevels(const Sparsity& sparsity, Shape sizes, size_t element_bytes) {
  const auto order = SpanOf(sparsity.traversal_order()), blocked = SpanOf(sparsity.block_map());
  const size_t rank = sizes.size();
  if (blocked.size() > rank || order.size() != rank + blocked.size() ||
      SizeOf(sparsity.levels()) != order.size()) {
    return Corrupt();
  }
  Strides strides = DenseStrides(sizes, element_bytes);
  std::vector<Level> levels(order.size());
  // The blocks come first, since they divide their axes.
  for (size_t level = order.size(); level-- > 0;) {
    const SparseLevel* source = sparsity.levels()->Get(level);
    const auto listed = static_cast<size_t>(order[level]);
    if (listed >= order.size() || (listed < rank) != (level < rank)) return Corrupt();
    const size_t axis = level < rank ? listed : static_cast<size_t>(blocked[listed - rank]);
    if (axis >= rank) return Corrupt();
    const size_t size = level < rank ? sizes[axis] : static_cast<size_t>(source->dense_size());
    if (size == 0 || sizes[axis] % size != 0) return Corrupt();
    levels[level] = {source, size, static_cast<size_t>(strides[axis])};
    sizes[axis] /= size;
    strides[axis] *= static_cast<ptrdiff_t>(size);
  }
  return levels;
}

// `node` counts the nodes of the first of `levels`.
bool Walk(std::span<const Level> levels, size_t node, std::span<const std::byte> values,
          size_t element_bytes, std::byte* dense) {
  if (levels.empty()) {
    if (node >= values.size() / element_bytes) return false;
    std::memcpy(dense, &values[node * element_bytes], element_bytes);
    return true;
  }
  const auto& [source, size, stride] = levels[0];
  const bool is_listed = source->is_compressed();
  const size_t first = is_listed ? IndexAt(source->segments_type(), source->segments(), node)
                                 : SaturatingProduct({node, size});
  const size_t end = is_listed ? IndexAt(source->segments_type(), source->segments(), node + 1)
                               : SaturatingSum(first, size);
  if (end == SIZE_MAX || end < first || end - first > size) return false;
  for (size_t child = first; child < end; ++child) {
    const size_t index =
        is_listed ? IndexAt(source->indices_type(), source->indices(), child) : child - first;
    if (index >= size ||
        !Walk(levels.subspan(1), child, values, element_bytes, dense + index * stride))
      return false;
  }
  return true;
}

}  // namespace

Status Densify(const Sparsity& sparsity, std::span<const std::byte> values, const Shape& shape,
               size_t element_bytes, std::byte* dense) {
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<Level> levels,
                             ReadLevels(sparsity, shape, element_bytes));
  return Walk(levels, 0, values, element_bytes, dense) ? Status() : Corrupt();
}

}  // namespace kernsmith::tflite
