// The flatbuffers of a model file, verified.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernsmith/status.h"
#include "src/tflite/schema_generated.h"

namespace kernsmith::tflite {

// A vector that is absent is empty.
template <class T>
size_t SizeOf(const flatbuffers::Vector<T>* vector) {
  return vector == nullptr ? 0 : vector->size();
}

template <class T>
std::span<const T> SpanOf(const flatbuffers::Vector<T>* vector) {
  return vector == nullptr ? std::span<const T>() : std::span(vector->data(), vector->size());
}

// Cut short, since many tables may share one long string.
std::string_view TextOf(const flatbuffers::String* text);

// It can verify only the first 2 GiB, which is as far as a flatbuffer's own offsets reach.
flatbuffers::Verifier VerifierOf(std::span<const std::byte> bytes);

// One .tflite file. It has a subgraph.
struct ModelFile {
  std::span<const std::byte> bytes;
  const Model* model;

  Result<std::span<const std::byte>> BufferAt(uint32_t index) const;
};

// The file itself if it is a .tflite file; or each of the models in a .litertlm file.
Result<std::vector<ModelFile>> OpenModels(std::span<const std::byte> file);

}  // namespace kernsmith::tflite
