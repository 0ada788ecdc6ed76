// The reader's parts. The file has passed the verifier.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/status.h"
#include "src/runtime/graph.h"
#include "src/tflite/schema_generated.h"

namespace kernsmith {

// A vector that is absent is empty.
template <class T>
size_t SizeOf(const flatbuffers::Vector<T>* vector) {
  return vector == nullptr ? 0 : vector->size();
}

template <class T>
std::span<const T> SpanOf(const flatbuffers::Vector<T>* vector) {
  return vector == nullptr ? std::span<const T>() : std::span(vector->data(), vector->size());
}

Result<Tensor> ReadTensor(const tflite::Tensor& source, const tflite::Model& model,
                          std::span<const std::byte> file);

Result<NodeOptions> ReadOptions(const tflite::Operator& source, Op op,
                                std::span<const std::byte> file);

}  // namespace kernsmith
