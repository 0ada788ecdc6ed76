#include "src/cli/npy.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "src/base/errors.h"
#include "src/base/sizes.h"

namespace kernsmith::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderBytes = 65536;

// In the order of DataType. NumPy saves bfloat16 as two raw bytes.
constexpr std::string_view kTypeCodes[] = {"f4", "f2", "i1", "u1", "i2", "i4",
                                           "i8", "b1", "c8", "u4", "V2"};

size_t StoredSize(const NpyArray& array) {
  return array.is_float64 ? sizeof(double) : ElementSize(array.type);
}

// The header is a Python dictionary. This is what follows `'key':` in it, or nothing.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t name = header.find(key);
  const size_t colon = name == std::string_view::npos ? name : header.find(':', name);
  const size_t value =
      colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
  return value == std::string_view::npos ? "" : header.substr(value);
}

Status ParseType(std::string_view value, NpyArray& array) {
  const size_t end = value.empty() ? std::string_view::npos : value.find(value[0], 1);
  if (end == std::string_view::npos || end < 3 || (value[0] != '\'' && value[0] != '"')) {
    return Unsupported("its elements are not plain numbers");
  }
  const std::string_view code = value.substr(2, end - 2);
  array.is_float64 = code == "f8";
  const auto* known = std::ranges::find(kTypeCodes, array.is_float64 ? "f4" : code);
  if (known == std::end(kTypeCodes)) {
    return Unsupported("it holds ", Quote(value.substr(1, end - 1)), "; convert it with astype()");
  }
  array.type = static_cast<DataType>(known - std::begin(kTypeCodes));
  array.is_big_endian = value[1] == '>';
  return {};
}

Result<Shape> ParseShape(std::string_view value) {
  const size_t close = value.find(')');
  if (!value.starts_with('(') || close == std::string_view::npos) {
    return InvalidArgument("its header gives no shape");
  }
  Shape shape;
  // Python 2 wrote an L after each number.
  for (size_t at = 1; (at = value.find_first_not_of(" ,L", at)) < close;) {
    const auto [end, error] = std::from_chars(&value[at], &value[close], shape.emplace_back());
    if (error != std::errc()) return InvalidArgument("its shape is malformed");
    at = static_cast<size_t>(end - value.data());
  }
  return shape;
}

}  // namespace

bool IsNpy(std::string_view file) { return file.starts_with(kMagic); }

Result<NpyArray> ParseNpy(std::string_view file) {
  if (!IsNpy(file) || file.size() < 12) return InvalidArgument("it is not a whole .npy file");
  const auto version = static_cast<uint8_t>(file[6]);
  if (version < 1 || version > 3) return Unsupported("its .npy version ", version, " is unknown");
  const size_t header_start = version == 1 ? 10 : 12;
  size_t header_bytes = 0;
  for (size_t i = header_start; i-- > 8;) {
    header_bytes = header_bytes << 8 | static_cast<uint8_t>(file[i]);
  }
  if (header_bytes > std::min(file.size() - header_start, kMaxHeaderBytes)) {
    return InvalidArgument("its header is truncated or too long");
  }
  const std::string_view header = file.substr(header_start, header_bytes);

  NpyArray array = {.data = file.substr(header_start + header_bytes)};
  KERNSMITH_RETURN_IF_ERROR(ParseType(ValueOf(header, "descr"), array));
  KERNSMITH_ASSIGN_OR_RETURN(array.shape, ParseShape(ValueOf(header, "shape")));
  const std::string_view fortran = ValueOf(header, "fortran_order");
  array.is_fortran_order = fortran.starts_with("True");
  if (!array.is_fortran_order && !fortran.starts_with("False")) {
    return InvalidArgument("its header gives no order");
  }
  const size_t bytes = SaturatingProduct({SaturatingProduct(array.shape), StoredSize(array)});
  if (array.data.size() != bytes) {
    return InvalidArgument("it has ", array.data.size(), " bytes of data, but ", array.type, " ",
                           array.shape, " needs ", bytes);
  }
  return array;
}

void CopyElements(const NpyArray& array, std::byte* tensor) {
  const size_t stored_size = StoredSize(array), size = ElementSize(array.type);
  const size_t word = array.type == DataType::kComplex64 ? sizeof(float) : stored_size;
  // An axis of size 1 changes no order, and a header can list thousands.
  Shape sizes;
  if (array.is_fortran_order) {
    std::ranges::copy_if(array.shape, std::back_inserter(sizes), [](size_t n) { return n != 1; });
  }
  for (size_t i = 0; i < array.data.size() / stored_size; ++i) {
    char element[8];
    std::memcpy(element, &array.data[i * stored_size], stored_size);
    for (size_t at = 0; array.is_big_endian && at < stored_size; at += word) {
      std::reverse(element + at, element + at + word);
    }
    if (array.is_float64) {
      const auto narrowed = static_cast<float>(std::bit_cast<double>(element));
      std::memcpy(element, &narrowed, sizeof narrowed);
    }
    size_t place = sizes.empty() ? i : 0, rest = i;
    for (const size_t axis_size : sizes) {
      place = place * axis_size + rest % axis_size;
      rest /= axis_size;
    }
    std::memcpy(tensor + place * size, element, size);
  }
}

std::string NpyHeader(DataType type, const Shape& shape) {
  std::string sizes;
  for (const size_t size : shape) sizes += Concat(size, ", ");
  std::string header =
      Concat(kMagic, std::string_view("\x01\0\0\0", 4), "{'descr': '",
             ElementSize(type) == 1 ? "|" : "<", kTypeCodes[static_cast<size_t>(type)],
             "', 'fortran_order': False, 'shape': (", sizes, "), }");
  header.resize(RoundUp(header.size() + 1, 64), ' ');
  header.back() = '\n';
  const size_t length = header.size() - 10;
  header[8] = static_cast<char>(length & 0xFF);
  header[9] = static_cast<char>(length >> 8);
  return header;
}

}  // namespace kernsmith::cli
