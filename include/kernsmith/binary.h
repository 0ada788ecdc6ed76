// Elementwise operations on two tensors.
#pragma once

#include <cstddef>
#include <limits>
#include <memory>

#include "kernsmith/binary_op.h"
#include "kernsmith/executor.h"
#include "kernsmith/export.h"
#include "kernsmith/options.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

struct BinaryParams {
  // All of one type.
  TensorFormat a;
  TensorFormat b;
  TensorFormat output;
  // A clamp on the result, in real numbers whatever the type. NaN passes through it.
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
};

// An operation on tensors whose shapes broadcast as in NumPy. Any number of threads may run it.
class KERNSMITH_API Binary {
 public:
  static constexpr size_t kMaxRank = 6;

  // The executor must outlive the result.
  static Result<Binary> Create(BinaryOp op, const BinaryParams& params, const Shape& a,
                               const Shape& b, const KernelOptions& options = {},
                               Executor* executor = nullptr);

  Binary(Binary&&) noexcept;
  Binary& operator=(Binary&&) noexcept;
  ~Binary();

  const Shape& output_shape() const;
  const char* kernel_name() const;

  // The output may be an input of the same size, but must not otherwise overlap one. Allocates
  // nothing.
  void Run(const void* a, const void* b, void* output) const;

 private:
  struct State;
  explicit Binary(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

// The rest is for callers who bring their own runtime and want the kernels alone.

// BinaryParams as the kernels of one config read them. It may be copied, but not saved.
struct BinaryConstants {
  alignas(8) unsigned char opaque[192];
};

// A scalar operand points to one element. The output may be a vector operand.
using BinaryFunction = void(size_t count, const void* a, const void* b, void* output,
                            const BinaryConstants& constants);

struct BinaryFunctions {
  BinaryFunction* vector_vector;
  BinaryFunction* vector_scalar;
  BinaryFunction* scalar_vector;
};

// The best kernels of this CPU for one operation on one type.
struct BinaryConfig {
  const char* kernel_name;
  size_t tile;  // Any count works; multiples of this are the fastest.
  Result<BinaryConstants> (*initialize)(const BinaryParams& params);
  BinaryFunctions clamped;
  BinaryFunctions unclamped;  // These ignore `min` and `max`.
};

// Each config is made on its first use, thread-safely, and lasts as long as the program.
KERNSMITH_API Result<const BinaryConfig*> GetBinaryConfig(
    BinaryOp op, DataType type, Requantization requantization = Requantization::kFp32);

}  // namespace kernsmith
