#include "bench/harness/matmul/workload.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "src/base/random.h"
#include "src/base/text.h"
#include "src/kernels/matmul/params.h"

namespace kernsmith::bench {
namespace {

Buffer RandomMatrix(DataType type, size_t count, Random& random) {
  Buffer matrix = ValueOrExit(Buffer::Allocate(count * ElementSize(type)));
  for (size_t i = 0; i < count; ++i) {
    if (type == DataType::kFloat32) {
      matrix.data<float>()[i] = random.Float(-1, 1);
    } else if (ElementSize(type) == 2) {
      matrix.data<uint16_t>()[i] = random.Int<uint16_t>(0x2C00, 0x3800);  // As f16, 1/16 to 1/2.
    } else {
      matrix.data<int8_t>()[i] = random.Int<int8_t>(-127, 127);
    }
  }
  return matrix;
}

}  // namespace

std::string MatMulShape::Name() const { return Concat(m, "x", n, "x", k); }

std::vector<MatMulShape> GridShapes() {
  std::vector<MatMulShape> shapes;
  for (const size_t m : {8, 64, 112, 256}) {
    for (const size_t k : {8, 16, 32, 64, 112, 256}) {
      for (const size_t n : {1, 2, 3, 4, 8, 64, 112, 113, 114, 115, 256, 257, 258, 259, 1024}) {
        shapes.push_back({m, n, k});
      }
    }
  }
  shapes.push_back({256, 288, 256});
  return shapes;
}

std::vector<MatMulShape> BlockedShapes(size_t block) {
  std::vector<MatMulShape> shapes;
  for (size_t size = block; size <= 512; size *= 2) shapes.push_back({size, size, size});
  return shapes;
}

Matrices::Matrices(MatMulType type, const MatMulShape& shape) {
  Random random;
  a = RandomMatrix(OperandType(type), shape.m * shape.k, random);
  b = RandomMatrix(OperandType(type), shape.k * shape.n, random);
  c = ValueOrExit(Buffer::AllocateZeroed(shape.m * shape.n * ElementSize(ProductType(type))));
}

void ExitOnFailure(const Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  std::exit(1);
}

}  // namespace kernsmith::bench
