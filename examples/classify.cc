// Classifies a photo with an 8-bit model:  classify MODEL PHOTO

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb/stb_image.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "kernsmith/model.h"

namespace {

int Fail(const char* why) {
  std::fprintf(stderr, "%s\n", why);
  return 1;
}

// XORed with a code, it gives the code's place in its type's range.
uint8_t Offset(const kernsmith::TensorInfo& tensor) {
  return tensor.format.type == kernsmith::DataType::kInt8 ? 0x80 : 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return Fail("usage: classify MODEL PHOTO");
  kernsmith::Result<kernsmith::Model> model = kernsmith::Model::Load(argv[1]);
  if (!model.ok()) return Fail(model.status().message().c_str());
  if (model->inputs().size() != 1) return Fail("the model must have one input");
  const kernsmith::TensorInfo& input = model->inputs()[0];
  const kernsmith::TensorInfo& output = model->outputs()[0];
  if (input.shape.size() != 4 || input.bytes != input.shape[1] * input.shape[2] * 3) {
    return Fail("the model must take one 8-bit RGB image");
  }

  int width = 0, height = 0;
  uint8_t* photo = stbi_load(argv[2], &width, &height, nullptr, 3);
  if (photo == nullptr) return Fail("cannot read the photo");
  std::vector<uint8_t> image;
  for (size_t y = 0; y < input.shape[1]; ++y) {
    for (size_t x = 0; x < input.shape[2]; ++x) {
      const size_t nearest = y * height / input.shape[1] * width + x * width / input.shape[2];
      for (size_t c = 0; c < 3; ++c) image.push_back(photo[nearest * 3 + c] ^ Offset(input));
    }
  }
  stbi_image_free(photo);

  std::vector<uint8_t> scores(output.bytes);
  const kernsmith::InputBuffer inputs[] = {std::as_bytes(std::span(image))};
  const kernsmith::OutputBuffer outputs[] = {std::as_writable_bytes(std::span(scores))};
  if (const kernsmith::Status status = model->Run(inputs, outputs); !status.ok()) {
    return Fail(status.message().c_str());
  }
  const auto best =
      std::ranges::max_element(scores, {}, [&](uint8_t code) { return code ^ Offset(output); });
  std::printf("class %td\n", best - scores.begin());
}
