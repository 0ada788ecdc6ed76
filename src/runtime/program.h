// A program is a network that has been rewritten and packed: all that does not depend on the sizes
// of its inputs. It is immutable, and instances share it.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernsmith/model.h"
#include "src/base/buffer.h"
#include "src/configs/kernel_choice.h"
#include "src/runtime/graph.h"

namespace kernsmith {

// Kernels to prefer, by Node::tuning_key.
using TunedKernels = std::map<std::string, const KernelInfo*>;

struct CompileOptions {
  // It is an error if no node takes `choice.forced`.
  KernelChoice choice;
  TunedKernels tuned;
  size_t batch = 0;    // As in ModelOptions.
  size_t workers = 1;  // The threads to plan for. Any number can run the result.
  ModelLimits limits;
  // Fuses nothing, so that the output of every node can be observed.
  bool keep_nodes = false;
};

struct Routine;

// Consecutive nodes whose shapes all follow from what is known before the first of them runs. Most
// graphs are one segment; a shape that depends on a computed value, or control flow, cuts it.
struct Segment {
  // Its tensors are numbered anew. Its inputs include the variables that it uses.
  Graph graph;
  // What the routine calls the inputs and the outputs.
  std::vector<TensorId> inputs, outputs;
  // For each input, whether a plan depends on its values as well as on its shape.
  std::vector<bool> plans_with;
  // For each output, its position among the routine's, or SIZE_MAX.
  std::vector<size_t> output_positions;
  // For a node of control flow: the routine of each attribute that is a graph.
  std::map<std::string, const Routine*, std::less<>> callees;
};

// One graph, compiled.
struct Routine {
  size_t index = 0;  // In the program.
  Graph graph;       // Without its nodes, which the segments have.
  std::vector<Segment> segments;
  // Each variable's tensor, and its offset in the state.
  std::vector<std::pair<TensorId, size_t>> variables;
};

// The main graph or a signature: a routine, with the names and the order in which callers know its
// inputs and outputs.
struct Entry {
  struct Port : Signature::Port {
    // Of its tensor, as it was built. Rewrites may put another in its place.
    TensorId id;
    std::string tensor_name;
    uint32_t open_axes;
  };

  std::string name;
  const Routine* routine;
  std::vector<Port> inputs, outputs;
};

struct Variable {
  TensorFormat format;
  Shape shape;
  size_t offset;  // In the state.
};

struct Program {
  CompileOptions options;  // With the limits filled in.
  std::vector<std::unique_ptr<const Routine>> routines;
  std::vector<Entry> entries;  // The main graph, then the signatures.
  const Routine* initializer = nullptr;
  std::map<std::string, Variable, std::less<>> variables;
  size_t state_bytes = 0;
  std::vector<Buffer> constants;  // Those that plans and steps read.
  std::vector<std::string> warnings;
};

// Told of each constant once it has been packed or copied, so that a mapped file can drop its
// pages.
using ReleaseConstant = std::function<void(std::span<const std::byte>)>;

Result<std::shared_ptr<const Program>> Compile(const Network& network, CompileOptions options,
                                               const ReleaseConstant& release = nullptr);

}  // namespace kernsmith
