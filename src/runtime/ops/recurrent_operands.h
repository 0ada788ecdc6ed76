// What the recurrent operators ask of their weights and their state.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "src/operators/recurrent/row_product.h"
#include "src/runtime/operator.h"

namespace kernsmith {

// The position of an input that an operator does not have.
inline constexpr size_t kNoInput = SIZE_MAX;

// Refuses an input that is no variable, or whose variable the node has twice.
Status ExpectOwnVariable(const CheckContext& node, size_t position);

// Refuses a variable that does not hold `size` elements for each item of the batch.
Status ExpectStateSize(const Tensor& state, size_t batch, size_t size);

// Refuses an output or a state that has another type than `type`, or a scale of 0.
Status ExpectWritable(const Tensor& tensor, DataType type, const char* what);

// A constant with one scale, which must be present. Its `data` is null until it has been computed.
Result<ConstantArray> ReadConstant(const NodeView& node, size_t position, const Shape& shape,
                                   std::initializer_list<DataType> types, const char* what);

// The same for a matrix: int8, or beside float inputs also float32.
Result<ConstantArray> ReadWeights(const NodeView& node, size_t position, const Shape& shape,
                                  const char* what);

// The shape of a constant that must be a matrix with no size of 0.
Result<Shape> MatrixShape(const NodeView& node, size_t position, const char* what);

}  // namespace kernsmith
