// Running a model: a .tflite file, or a network from kernsmith/graph.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernsmith/executor.h"
#include "kernsmith/export.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

struct Network;

struct TensorInfo {
  std::string name;
  Shape shape;
  TensorFormat format;
  size_t bytes = 0;
  // Bit i is set if the model leaves the size of axis i open.
  uint32_t open_axes = 0;
  // For an output whose shape only a run can tell. `shape` is then that of the last run, or before
  // the first what the model declares.
  bool varies = false;
  // The tensor's number and its own name in its graph. A signature may call it something else.
  uint32_t id = 0;
  std::string tensor_name;
};

struct SignatureInfo {
  std::string name;
  std::vector<TensorInfo> inputs, outputs;
};

// What a model may cost. A 0 stands for a default that grows with the size of its constants.
struct ModelLimits {
  // What loading may make of the constants, by computing and by packing. 256 MiB + 32 times theirs.
  size_t weight_bytes = 0;
  // Each of: the inputs; the outputs; the arena; a thread's scratch; the variables. 1 GiB + 4
  // times.
  size_t run_bytes = 0;
};

struct ModelOptions {
  // A kernel named here runs every node that it suits. It is an error if there is none.
  KernelOptions kernels;
  // Independent items to take in each run, or 0 to leave the model as it is. docs/api.md has the
  // shapes; for most models this is the size of the first axis of the inputs and outputs.
  size_t batch = 0;
  // Must outlive the model.
  Executor* executor = nullptr;
  // A file that `kernsmith tune` wrote, or empty.
  std::string tuning_file;
  ModelLimits limits;
};

// std::as_bytes and std::as_writable_bytes make these from a span of any type.
using InputBuffer = std::span<const std::byte>;
using OutputBuffer = std::span<std::byte>;

// One thread at a time may use an instance. For more, clone it.
class KERNSMITH_API Model {
 public:
  // `path` is a .tflite or .litertlm file, which is not needed afterwards; or "mobilenet_v1" or
  // "mobilenet_v2": built-in int8 networks with random weights, for benchmarks.
  static Result<Model> Load(const std::string& path, const ModelOptions& options = {});

  // From the contents of such a file, which are not needed afterwards.
  static Result<Model> FromBytes(std::span<const std::byte> bytes,
                                 const ModelOptions& options = {});

  // From graphs, which are not needed afterwards.
  static Result<Model> Compile(const Network& network, const ModelOptions& options = {});

  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  // Another instance, which shares the packed weights and can run at the same time. It starts with
  // these input shapes, and with variables that are reset.
  Result<Model> Clone(Executor* executor = nullptr) const;

  // Of the main graph. These follow Resize.
  std::span<const TensorInfo> inputs() const;
  std::span<const TensorInfo> outputs() const;
  std::span<const SignatureInfo> signatures() const;

  // What was left out of the tuning file, or of the signatures, and why; a line each.
  std::span<const std::string> warnings() const;

  // Gives the inputs of the main graph, or of a signature, these shapes. Nothing is packed again,
  // and the plans of the last few shapes are kept. On failure the earlier shapes stay.
  Status Resize(std::span<const Shape> shapes, std::string_view signature = {});

  // Each buffer has exactly its tensor's bytes and is aligned to its elements. Outputs do not
  // overlap one another; one that is also an input is updated in place. With no output buffers at
  // all, the model keeps the results: that is the way to get one whose shape `varies`.
  // It allocates only for a shape that it has not met.
  Status Run(std::span<const InputBuffer> inputs, std::span<const OutputBuffer> outputs);
  // The same for a signature, in the order of its SignatureInfo.
  Status Call(std::string_view signature, std::span<const InputBuffer> inputs,
              std::span<const OutputBuffer> outputs);

  // An output of a run that was given no output buffers, until the model is next used.
  InputBuffer result(size_t output) const;

  // Gives the variables the values that they had after loading.
  void Reset();

  // A long run calls this on the caller's thread every few milliseconds, and stops with
  // kInterrupted if it returns true. The variables may then be half updated.
  void SetInterrupt(std::function<bool()> should_stop);

 private:
  struct State;
  explicit Model(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace kernsmith
