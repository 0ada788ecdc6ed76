// Calls a config's kernel from your own loop: adds a bias to each row, then applies ReLU6.

#include <cstdio>

#include "kernsmith/binary.h"

int main() {
  using namespace kernsmith;
  const Result<const BinaryConfig*> config = GetBinaryConfig(BinaryOp::kAdd, DataType::kFloat32);
  if (!config.ok()) return 1;
  const Result<BinaryConstants> constants = (*config)->initialize({.min = 0, .max = 6});
  if (!constants.ok()) return 1;

  float rows[2][3] = {{-5, 1, 2}, {3, 4, 5}};
  const float bias[3] = {1, 2, 3};
  for (float* row : rows) {
    (*config)->clamped.vector_vector(3, row, bias, row, *constants);
    std::printf("%g %g %g\n", row[0], row[1], row[2]);
  }
  std::printf("by %s\n", (*config)->kernel_name);
}
