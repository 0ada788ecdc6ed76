// What compiling does with constants: it computes them, packs them, and keeps those still needed.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

#include "src/runtime/evaluate.h"
#include "src/runtime/program.h"

namespace kernsmith {

// One serves all the graphs of a program, so that they share what they can.
class ConstantPacker {
 public:
  ConstantPacker(Program& program, const ReleaseConstant& release);

  // Replaces the nodes that compute short constants by their values, which rewrites can then read.
  Status FoldShort(Graph& graph);

  // Does so for the other constants too, and packs every node that is left. Afterwards the graph
  // points only into the program.
  Status FoldAndPack(Graph& graph);

  // The entries of the tuning that no node has matched.
  size_t unused_tunings() const { return program_.options.tuned.size() - matched_tunings_.size(); }

 private:
  Result<std::vector<Buffer>> Fold(Graph& graph, const Node& node);
  Status Pack(Graph& graph, Node& node);
  Status Keep(Tensor& tensor);
  template <class T>
  Status KeepSpan(std::span<const T>& values);
  Result<const void*> KeepBytes(uint64_t identity, const void* data, size_t bytes);

  Program& program_;
  const ReleaseConstant& release_;
  Evaluator evaluator_;
  std::unordered_map<std::string, uint64_t> computed_identities_;
  std::unordered_map<std::string, std::shared_ptr<Operator>> packed_;
  std::map<std::pair<uint64_t, size_t>, const void*> kept_;
  std::set<std::string> matched_tunings_;
  // Identities are addresses, which must not be used again while this lives.
  std::vector<std::shared_ptr<const void>> sources_;
};

}  // namespace kernsmith
