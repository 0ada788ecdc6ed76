#include "src/cli/inputs.h"

#include <dirent.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "src/base/errors.h"
#include "src/base/file.h"
#include "src/cli/npy.h"
#include "src/cli/open.h"

namespace kernsmith::cli {
namespace {

constexpr size_t kMaxInputBytes = size_t{1} << 30;

bool IsInputName(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  constexpr std::string_view kEndings[] = {".bmp", ".jpeg", ".jpg", ".npy", ".png"};
  return !name.starts_with('.') &&
         std::ranges::any_of(kEndings, [&](std::string_view end) { return name.ends_with(end); });
}

// Sorted. Nothing if it is no folder.
std::optional<std::vector<std::string>> FilesIn(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (folder == nullptr) return std::nullopt;
  std::vector<std::string> files;
  while (const dirent* entry = readdir(folder.get())) {
    if (!IsInputName(entry->d_name)) continue;
    files.push_back(Concat(path, path.ends_with('/') ? "" : "/", entry->d_name));
  }
  std::ranges::sort(files);
  return files;
}

// An array may lack a first axis of 1.
Result<Shape> ShapeFor(const NpyArray& array, const TensorInfo& input) {
  Shape shape = array.shape;
  if (shape.size() + 1 == input.shape.size()) shape.insert(shape.begin(), 1);
  const bool is_alike = array.type == input.format.type && shape.size() == input.shape.size();
  size_t other_sizes = 0;
  for (size_t axis = 0; is_alike && axis < shape.size(); ++axis) {
    if (shape[axis] != input.shape[axis] && (input.open_axes >> axis & 1) == 0) {
      other_sizes |= size_t{1} << axis;
    }
  }
  if (is_alike && other_sizes == 0) return shape;
  return InvalidArgument("it holds ", array.is_float64 ? "float64" : TypeName(array.type), " ",
                         array.shape,
                         !is_alike          ? ""
                         : other_sizes == 1 ? "; --batch sets the first axis"
                                            : "; --shape resizes an input");
}

// One of `array` and `photo` points into `contents`.
struct InputFile {
  Buffer contents;
  std::optional<NpyArray> array;
  Photo photo;

  Result<Shape> Parse(const TensorInfo& input) {
    const std::string_view bytes(contents.data<char>(), contents.size());
    if (IsNpy(bytes)) {
      KERNSMITH_ASSIGN_OR_RETURN(const NpyArray parsed, ParseNpy(bytes));
      return ShapeFor(array.emplace(parsed), input);
    }
    KERNSMITH_ASSIGN_OR_RETURN(photo, OpenPhoto(bytes));
    return cli::ShapeFor(photo, input);
  }
};

}  // namespace

Result<InputFiles> ListInputFiles(const std::vector<std::string>& operands, size_t inputs) {
  if (inputs != 1) {
    if (operands.size() == inputs) return InputFiles{{operands}};
    return InvalidArgument("the model has ", inputs, " inputs, but got ", operands.size());
  }
  InputFiles result = {.is_list = operands.size() > 1};
  for (const std::string& operand : operands) {
    const std::optional<std::vector<std::string>> files = FilesIn(operand);
    if (files && files->empty()) {
      return InvalidArgument(Quote(operand), " holds no PNG, JPEG, BMP or .npy file");
    }
    result.is_list = result.is_list || files.has_value();
    for (const std::string& file : files.value_or(std::vector{operand})) {
      result.runs.push_back({file});
    }
  }
  return result;
}

Result<InputReader> InputReader::Create(const Flags& flags, const SignatureInfo& signature,
                                        const std::vector<Normalization>& normalizations) {
  const PixelScale from_flags = {flags.input_range, {flags.input_mean, flags.input_deviation}};
  const auto is_fraction = [](float value) { return value > 0 && value < 1; };
  if (!flags.input_range && (std::ranges::any_of(flags.input_mean, is_fraction) ||
                             std::ranges::any_of(flags.input_deviation, is_fraction))) {
    return InvalidArgument(
        "a mean or a deviation below 1 needs --input-range, which is usually 0,1");
  }
  KERNSMITH_ASSIGN_OR_RETURN(const auto shapes, ShapesFromFlags(flags, signature));
  InputReader reader;
  reader.inputs_ = signature.inputs;
  for (size_t i = 0; i < shapes.size(); ++i) {
    TensorInfo& input = reader.inputs_[i];
    if (const std::optional<Shape>& shape = shapes[i]) {
      input.shape = *shape;
      input.open_axes = 0;
    }
    // By the metadata's own convention, the codes of a uint8 input are the pixels.
    const bool uses_metadata = !from_flags.is_known() && input.format.type != DataType::kUint8;
    reader.scales_.push_back(uses_metadata ? PixelScale{{}, normalizations[i]} : from_flags);
  }
  return reader;
}

Status InputReader::Read(const std::vector<std::string>& paths, Runner& runner) const {
  const auto blame = [&](size_t i, const Status& failure) {
    return WithContext(failure, "input ", i, " must be ", inputs_[i].format.type, " ",
                       inputs_[i].shape, ", but got ", Quote(paths[i]));
  };
  std::vector<InputFile> files(paths.size());
  std::vector<Shape> shapes;
  for (size_t i = 0; i < paths.size(); ++i) {
    KERNSMITH_ASSIGN_OR_RETURN(files[i].contents, ReadFile(paths[i], kMaxInputBytes));
    const Result<Shape> shape = files[i].Parse(inputs_[i]);
    if (!shape.ok()) return blame(i, shape.status());
    shapes.push_back(*shape);
  }
  if (!std::ranges::equal(shapes, runner.info().inputs, {}, {}, &TensorInfo::shape)) {
    KERNSMITH_RETURN_IF_ERROR(runner.Resize(shapes));
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    if (const std::optional<NpyArray>& array = files[i].array) {
      CopyElements(*array, runner.input(i).data());
      continue;
    }
    TensorInfo input = inputs_[i];
    input.shape = shapes[i];
    const Status status = PhotoToTensor(files[i].photo, input, scales_[i], runner.input(i));
    if (!status.ok()) return WithContext(status, Quote(paths[i]));
  }
  return {};
}

}  // namespace kernsmith::cli
