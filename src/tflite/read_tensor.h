// A file's tensors, as GraphBuilder takes them.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "kernsmith/graph.h"
#include "src/tflite/model_file.h"

namespace kernsmith::tflite {

// Without channel scales.
Result<TensorSpec> ReadSpec(const Tensor& source);

// One serves all the subgraphs of a file.
class ConstantReader {
 public:
  ConstantReader(const ModelFile& file, std::shared_ptr<const void> owner);

  // Nothing if the tensor is not constant. It points into the file where it can.
  Result<std::optional<ConstantData>> Read(const SubGraph& graph, const Tensor& source,
                                           const TensorSpec& spec);

 private:
  struct Storage;

  Status Spend(size_t bytes);
  Status ReadChannels(const Quantization& source, const TensorSpec& spec,
                      ChannelQuantization& channels);
  Status ReadBlocks(const SubGraph& graph, const BlockwiseQuantization& source,
                    ChannelQuantization& channels);

  const ModelFile& file_;
  std::shared_ptr<Storage> storage_;
  size_t budget_, spent_ = 0;
};

}  // namespace kernsmith::tflite
