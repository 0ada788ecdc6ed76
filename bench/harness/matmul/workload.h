// The shapes and matrices that matrix multiplication is measured on.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kernsmith/matmul.h"
#include "src/base/buffer.h"

namespace kernsmith::bench {

struct MatMulShape {
  size_t m;
  size_t n;
  size_t k;

  MatMulParams Params(MatMulType type, MatMulLayout layout = MatMulLayout::kRowMajor) const {
    return {.type = type, .layout = layout, .m = m, .n = n, .k = k};
  }
  double Operations() const { return 2.0 * static_cast<double>(m * n) * static_cast<double>(k); }
  std::string Name() const;  // MxNxK.
};

// Shallow, narrow and just-too-wide products, as networks have them.
std::vector<MatMulShape> GridShapes();

// Cubes from the block size to 512.
std::vector<MatMulShape> BlockedShapes(size_t block);

// Dense random matrices on cache lines: no subnormals, and no -128, so that every kernel runs.
struct Matrices {
  Matrices(MatMulType type, const MatMulShape& shape);

  Buffer a;
  Buffer b;
  Buffer c;
};

// A benchmark's set-up has nothing to fall back on: this prints a failure and exits.
void ExitOnFailure(const Status& status);

template <class T>
T ValueOrExit(Result<T> result) {
  ExitOnFailure(result.status());
  return *std::move(result);
}

}  // namespace kernsmith::bench
