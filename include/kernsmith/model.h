// Running a TensorFlow Lite model.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "kernsmith/executor.h"
#include "kernsmith/export.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

struct TensorInfo {
  std::string name;
  Shape shape;
  TensorFormat format;
  size_t bytes = 0;
};

struct ModelOptions {
  // A kernel named here runs every layer that it suits. It is an error if there is none.
  KernelOptions kernels;
  // The size of the inputs' first axis, or 0 for the model's own.
  size_t batch = 0;
  // Must outlive the model.
  Executor* executor = nullptr;
  // A file that `kernsmith tune` wrote, or empty.
  std::string tuning_file;
};

// std::as_bytes and std::as_writable_bytes make these from a span of any type.
using InputBuffer = std::span<const std::byte>;
using OutputBuffer = std::span<std::byte>;

// One thread at a time may run an instance. For more, clone it.
class KERNSMITH_API Model {
 public:
  // `path` is a .tflite file, or "mobilenet_v1" or "mobilenet_v2": built-in int8 networks with
  // random weights, for benchmarks.
  static Result<Model> Load(const std::string& path, const ModelOptions& options = {});

  // From the contents of a .tflite file, which are not needed afterwards.
  static Result<Model> FromBytes(std::span<const std::byte> bytes,
                                 const ModelOptions& options = {});

  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  // Another instance, which shares the packed weights and can run at the same time.
  Result<Model> Clone(Executor* executor = nullptr) const;

  std::span<const TensorInfo> inputs() const;
  std::span<const TensorInfo> outputs() const;

  // Why a part of the tuning file was ignored, a line each.
  std::span<const std::string> warnings() const;

  // Each buffer has exactly its tensor's bytes and is aligned to its elements. Outputs overlap
  // nothing. Allocates nothing.
  Status Run(std::span<const InputBuffer> inputs, std::span<const OutputBuffer> outputs);

 private:
  struct State;
  explicit Model(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace kernsmith
