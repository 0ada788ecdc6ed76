// A program outside the checkout. It prints MobileNet v2's scores for a blank image, and a product.

#include <cstdio>
#include <vector>

#include "kernsmith/matmul.h"
#include "kernsmith/model.h"

int main() {
  auto model = kernsmith::Model::Load("mobilenet_v2");
  if (!model.ok()) return 1;
  std::vector<std::byte> image(model->inputs()[0].bytes), scores(model->outputs()[0].bytes);
  const kernsmith::InputBuffer inputs[] = {image};
  const kernsmith::OutputBuffer outputs[] = {scores};
  if (!model->Run(inputs, outputs).ok()) return 1;
  for (const std::byte score : scores) std::printf("%02x", std::to_integer<unsigned>(score));

  const float a[] = {1, 2, 3, 4}, b[] = {5, 6};
  float c[2] = {};
  if (!kernsmith::MatMul::RunOnce({.m = 2, .n = 1, .k = 2}, a, b, c).ok()) return 1;
  std::printf(" %g %g\n", c[0], c[1]);
}
