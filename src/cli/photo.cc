#include "src/cli/photo.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"

namespace kernsmith::cli {
namespace {

constexpr int64_t kMaxPixels = 200'000'000;

// stb makes up zeros past the end of a file, so it reads through this, which notices.
struct Source {
  std::string_view rest;
  bool overrun = false;
};

void Skip(void* source, int count) {
  std::string_view& rest = static_cast<Source*>(source)->rest;
  rest.remove_prefix(std::min(rest.size(), static_cast<size_t>(count)));
}

constexpr stbi_io_callbacks kCallbacks = {
    .read =
        [](void* source, char* data, int size) {
          auto& [rest, overrun] = *static_cast<Source*>(source);
          const auto count = static_cast<int>(rest.copy(data, static_cast<size_t>(size)));
          if (count == 0 && size > 0) overrun = true;
          Skip(source, count);
          return count;
        },
    .skip = Skip,
    .eof = [](void* source) { return static_cast<Source*>(source)->rest.empty() ? 1 : 0; },
};

struct ImageLayout {
  size_t height, width, channels;
  bool planar;
};

Result<ImageLayout> LayoutOf(const TensorInfo& input) {
  Shape shape = input.shape;
  if (shape.size() == 4 && shape[0] == 1) shape.erase(shape.begin());
  const auto is_colour_axis = [&](size_t axis) { return shape[axis] == 1 || shape[axis] == 3; };
  if (shape.size() == 3 &&
      (IsQuantized(input.format.type) || input.format.type == DataType::kFloat32)) {
    if (is_colour_axis(2)) return ImageLayout{shape[0], shape[1], shape[2], false};
    if (is_colour_axis(0)) return ImageLayout{shape[1], shape[2], shape[0], true};
  }
  return InvalidArgument("a photo is one image of one or three channels");
}

void StorePixel(uint8_t pixel, const TensorFormat& format, std::optional<FloatRange> range,
                std::byte* element) {
  const auto [black, white] = range.value_or(FloatRange{-1, 1});
  const float number = black + (white - black) * (static_cast<float>(pixel) / 255);
  if (format.type == DataType::kFloat32) {
    std::memcpy(element, &number, sizeof number);
    return;
  }
  const int32_t code =
      range && format.scale > 0 ? NearestCode(number, format) : FullRange(format.type).min + pixel;
  *element = static_cast<std::byte>(code);
}

}  // namespace

Status PhotoToTensor(std::string_view file, const TensorInfo& input,
                     std::optional<FloatRange> range, OutputBuffer tensor) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(file.data());
  const auto size = static_cast<int>(file.size());
  int width = 0, height = 0;
  if (stbi_info_from_memory(bytes, size, &width, &height, nullptr) == 0) {
    return InvalidArgument("it is not a .npy file, nor a PNG, JPEG or BMP that can be read");
  }
  if (std::abs(int64_t{width} * height) > kMaxPixels) {
    return Unsupported("a photo of ", width, " by ", height, " is past the limit of ", kMaxPixels,
                       " pixels");
  }
  KERNSMITH_ASSIGN_OR_RETURN(const ImageLayout layout, LayoutOf(input));
  const auto channels = static_cast<int>(layout.channels);
  Source source = {file};
  const std::unique_ptr<uint8_t, void (*)(void*)> photo(
      stbi_load_from_callbacks(&kCallbacks, &source, &width, &height, nullptr, channels),
      stbi_image_free);
  if (photo == nullptr) return InvalidArgument("cannot decode the photo: ", stbi_failure_reason());
  if (source.overrun) return InvalidArgument("the photo is truncated");

  const size_t pixels = layout.height * layout.width;
  std::vector<uint8_t> resized(pixels * layout.channels);
  // The default filter would blur a photo that already has the right size.
  if (stbir_resize_uint8_generic(photo.get(), width, height, 0, resized.data(),
                                 static_cast<int>(layout.width), static_cast<int>(layout.height), 0,
                                 channels, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
                                 STBIR_FILTER_TRIANGLE, STBIR_COLORSPACE_LINEAR, nullptr) == 0) {
    return MakeStatus(StatusCode::kOutOfMemory, {"out of memory while resizing the photo"});
  }
  const size_t element_size = ElementSize(input.format.type);
  for (size_t i = 0; i < resized.size(); ++i) {
    const size_t element = layout.planar ? i % layout.channels * pixels + i / layout.channels : i;
    StorePixel(resized[i], input.format, range, &tensor[element * element_size]);
  }
  return {};
}

}  // namespace kernsmith::cli
