// What a model file says of itself, whether or not it can run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "kernsmith/model.h"

namespace kernsmith {

// A pixel of 0 to 255 becomes (pixel - mean) / deviation. Each has one value, or one per channel.
struct Normalization {
  std::vector<float> mean, deviation;
};

struct DescribedTensor {
  TensorInfo info;
  std::string unknown_type;  // If not empty, it stands for the format of `info`.
  int32_t id = 0;            // Within its graph.
};

struct DescribedGraph {
  std::string signature;  // Empty for the main graph.
  std::vector<DescribedTensor> inputs, outputs;
};

struct ModelMetadata {
  std::map<std::string, std::string> texts;  // Such as "name" and "license".
  // By the `id` of the main graph's inputs and outputs.
  std::map<int32_t, Normalization> normalizations;
  std::map<int32_t, std::string> label_files;  // In the ZIP archive that ends the file.
};

struct FileDescription {
  std::vector<DescribedGraph> graphs;  // The main graph first.
  std::map<std::string, size_t> operator_counts;
  std::vector<std::string> attachments;  // The names of the buffers that hold metadata.
  ModelMetadata metadata;                // Empty if there is none, or if it is damaged.
  bool has_damaged_metadata = false;
};

// `file` starts at a multiple of kTfliteAlignment.
Result<FileDescription> DescribeTflite(std::span<const std::byte> file);

}  // namespace kernsmith
