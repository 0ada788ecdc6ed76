#include "src/cli/photo.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/cli/embedded.h"

namespace kernsmith::cli {
namespace {

// A few kilobytes can claim a huge picture, so beyond kFreePixels a file must be large too.
constexpr int64_t kMaxSide = 65535, kMaxPixels = 200'000'000;
constexpr int64_t kFreePixels = 40'000'000, kPixelsPerByte = 64;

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
  size_t height_axis;  // The width follows it.
  size_t channels;
  bool planar;
};

Result<ImageLayout> LayoutOf(const TensorInfo& input) {
  const Shape& shape = input.shape;
  const size_t first = shape.size() == 4 && shape[0] == 1 ? 1 : 0;
  // An open axis may be declared as 1.
  const auto is_colour_axis = [&](size_t axis) {
    return shape[axis] == 3 || (shape[axis] == 1 && (input.open_axes >> axis & 1) == 0);
  };
  if (shape.size() == first + 3 && (IsQuantized(input.format.type) || IsInt16Codes(input.format) ||
                                    input.format.type == DataType::kFloat32)) {
    if (is_colour_axis(first + 2)) return ImageLayout{first, shape[first + 2], false};
    if (is_colour_axis(first)) return ImageLayout{first + 1, shape[first], true};
  }
  return InvalidArgument("a photo is one image of one or three channels");
}

Status CheckScale(const PixelScale& scale, const TensorFormat& format, size_t channels) {
  if (!scale.is_known() && !IsQuantized(format.type)) {
    return InvalidArgument(
        "the model does not say what numbers a photo's black and white are; give --input-range, "
        "which is usually 0,1 or -1,1 or 0,255");
  }
  const auto& [mean, deviation] = scale.normalization;
  for (const std::vector<float>* values : {&mean, &deviation}) {
    if (values->size() > 1 && values->size() != channels) {
      return InvalidArgument("a mean or a deviation has ", values->size(), " numbers, not 1 or ",
                             channels);
    }
  }
  if (std::ranges::all_of(mean, [](float value) { return std::isfinite(value); }) &&
      std::ranges::all_of(deviation, [](float value) { return std::isnormal(value); })) {
    return {};
  }
  return InvalidArgument("the model's mean or deviation is not usable; give --input-range");
}

void StorePixel(uint8_t pixel, size_t channel, const TensorFormat& format, const PixelScale& scale,
                std::byte* element) {
  const auto& [mean, deviation] = scale.normalization;
  float number = pixel;
  if (scale.range)
    number = scale.range->min + (scale.range->max - scale.range->min) * (number / 255);
  if (!mean.empty()) number -= mean[channel % mean.size()];
  if (!deviation.empty()) number /= deviation[channel % deviation.size()];
  if (format.type == DataType::kFloat32) {
    std::memcpy(element, &number, sizeof number);
    return;
  }
  const int32_t code = scale.is_known() && format.scale > 0 ? NearestCode(number, format)
                                                            : FullRange(format.type).min + pixel;
  std::memcpy(element, &code, ElementSize(format.type));  // The low bytes come first.
}

bool IsTransposed(int orientation) { return orientation >= 5; }

// Where the pixel that is shown at (y, x) of a height by width picture is stored.
size_t StoredPlace(int orientation, size_t y, size_t x, size_t height, size_t width) {
  constexpr bool kFlipsX[] = {false, true, true, false, false, true, true, false};
  constexpr bool kFlipsY[] = {false, false, true, true, false, false, true, true};
  if (kFlipsX[orientation - 1]) x = width - 1 - x;
  if (kFlipsY[orientation - 1]) y = height - 1 - y;
  return IsTransposed(orientation) ? x * height + y : y * width + x;
}

Result<std::vector<uint8_t>> DecodeUpright(const Photo& photo, size_t channels) {
  Source source = {photo.file};
  int width = 0, height = 0;
  const std::unique_ptr<uint8_t, void (*)(void*)> stored(
      stbi_load_from_callbacks(&kCallbacks, &source, &width, &height, nullptr,
                               static_cast<int>(channels)),
      stbi_image_free);
  if (stored == nullptr) return InvalidArgument("cannot decode the photo: ", stbi_failure_reason());
  if (source.overrun) return InvalidArgument("the photo is truncated");
  if (static_cast<size_t>(width) * static_cast<size_t>(height) != photo.width * photo.height) {
    return InvalidArgument("the photo's header is damaged");
  }
  std::vector<uint8_t> upright(photo.height * photo.width * channels);
  uint8_t* next = upright.data();
  for (size_t y = 0; y < photo.height; ++y) {
    for (size_t x = 0; x < photo.width; ++x) {
      const size_t place = StoredPlace(photo.orientation, y, x, photo.height, photo.width);
      for (size_t c = 0; c < channels; ++c) *next++ = stored.get()[place * channels + c];
    }
  }
  return upright;
}

}  // namespace

Result<Photo> OpenPhoto(std::string_view file) {
  int width = 0, height = 0;
  if (stbi_info_from_memory(reinterpret_cast<const uint8_t*>(file.data()),
                            static_cast<int>(file.size()), &width, &height, nullptr) == 0) {
    return InvalidArgument("it is not a .npy file, nor a PNG, JPEG or BMP that can be read");
  }
  const int64_t rows = std::abs(int64_t{height}), columns = std::abs(int64_t{width});
  const int64_t max_pixels =
      std::min(kMaxPixels, kFreePixels + kPixelsPerByte * static_cast<int64_t>(file.size()));
  if (std::max(rows, columns) > kMaxSide || rows * columns > max_pixels) {
    return Unsupported("a photo of ", columns, " by ", rows, " is past the limit of ", kMaxSide,
                       " pixels a side, or of ", max_pixels, " pixels for a file of this size");
  }
  Photo photo = {file, static_cast<size_t>(rows), static_cast<size_t>(columns)};
  KERNSMITH_ASSIGN_OR_RETURN(photo.orientation, ExifOrientation(file));
  if (IsTransposed(photo.orientation)) std::swap(photo.height, photo.width);
  return photo;
}

Result<Shape> ShapeFor(const Photo& photo, const TensorInfo& input) {
  KERNSMITH_ASSIGN_OR_RETURN(const ImageLayout layout, LayoutOf(input));
  Shape shape = input.shape;
  for (const size_t axis : {layout.height_axis, layout.height_axis + 1}) {
    if ((input.open_axes >> axis & 1) == 0) continue;
    shape[axis] = axis == layout.height_axis ? photo.height : photo.width;
  }
  return shape;
}

Status PhotoToTensor(const Photo& photo, const TensorInfo& input, const PixelScale& scale,
                     OutputBuffer tensor) {
  KERNSMITH_ASSIGN_OR_RETURN(const ImageLayout layout, LayoutOf(input));
  const size_t height = input.shape[layout.height_axis],
               width = input.shape[layout.height_axis + 1];
  const size_t channels = layout.channels, pixels = height * width;
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<uint8_t> upright, DecodeUpright(photo, channels));
  KERNSMITH_RETURN_IF_ERROR(CheckScale(scale, input.format, channels));
  if (pixels == 0 || upright.empty()) return InvalidArgument("one of them has no pixels");

  std::vector<uint8_t> resized(pixels * channels);
  // The default filter would blur a photo that already has the right size.
  if (stbir_resize_uint8_generic(
          upright.data(), static_cast<int>(photo.width), static_cast<int>(photo.height), 0,
          resized.data(), static_cast<int>(width), static_cast<int>(height), 0,
          static_cast<int>(channels), STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
          STBIR_FILTER_TRIANGLE, STBIR_COLORSPACE_LINEAR, nullptr) == 0) {
    return MakeStatus(StatusCode::kOutOfMemory, {"out of memory while resizing the photo"});
  }
  const size_t element_size = ElementSize(input.format.type);
  for (size_t i = 0; i < resized.size(); ++i) {
    const size_t element = layout.planar ? i % channels * pixels + i / channels : i;
    StorePixel(resized[i], i % channels, input.format, scale, &tensor[element * element_size]);
  }
  return {};
}

}  // namespace kernsmith::cli
