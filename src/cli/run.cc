// kernsmith run

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <utility>

#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/base/file.h"
#include "src/cli/commands.h"
#include "src/cli/labels.h"
#include "src/cli/npy.h"
#include "src/cli/output_files.h"
#include "src/cli/photo.h"
#include "src/cli/runner.h"
#include "src/runtime/limits.h"

namespace kernsmith::cli {
namespace {

constexpr size_t kTopCount = 5;

Status NpyToTensor(std::string_view file, const TensorInfo& input, OutputBuffer tensor) {
  KERNSMITH_ASSIGN_OR_RETURN(const NpyArray array, ParseNpy(file));
  Shape batched = array.shape;
  batched.insert(batched.begin(), 1);
  if (array.type != input.format.type || (array.shape != input.shape && batched != input.shape)) {
    const bool other_batch =
        array.type == input.format.type && !input.shape.empty() &&
        std::ranges::equal(std::span(batched).subspan(std::min<size_t>(2, batched.size())),
                           std::span(input.shape).subspan(1));
    return InvalidArgument("it holds ", array.type, " ", array.shape,
                           other_batch ? "; --batch sets the first axis" : "");
  }
  std::memcpy(tensor.data(), array.data.data(), tensor.size());
  return {};
}

Status ReadInputs(const Flags& flags, Runner& runner) {
  const std::vector<TensorInfo>& inputs = runner.program().inputs;
  if (flags.inputs.size() != inputs.size()) {
    return InvalidArgument("the model has ", inputs.size(), " inputs, but got ",
                           flags.inputs.size());
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    KERNSMITH_ASSIGN_OR_RETURN(const Buffer buffer, ReadFile(flags.inputs[i], kMaxFileBytes));
    const std::string_view file(buffer.data<char>(), buffer.size());
    const Status status = IsNpy(file)
                              ? NpyToTensor(file, inputs[i], runner.input(i))
                              : PhotoToTensor(file, inputs[i], flags.input_range, runner.input(i));
    if (status.ok()) continue;
    return WithContext(status, "input ", i, " must be ", inputs[i].format.type, " ",
                       inputs[i].shape, ", but got ", Quote(flags.inputs[i]));
  }
  return {};
}

// The number of classes, if the output is one row of scores for each item of a batch; otherwise 0.
size_t ClassCount(const TensorInfo& output) {
  const DataType type = output.format.type;
  if (output.shape.empty() || !(IsQuantized(type) || type == DataType::kFloat32)) return 0;
  const size_t elements = output.bytes / ElementSize(type);
  const size_t row = output.shape.size() == 1 ? elements : elements / output.shape[0];
  return row > 1 && std::ranges::count(output.shape, row) > 0 ? row : 0;
}

float NumberAt(const TensorFormat& format, InputBuffer data, size_t i) {
  if (format.type == DataType::kFloat32) return reinterpret_cast<const float*>(data.data())[i];
  const int32_t code = format.type == DataType::kInt8 ? std::to_integer<int8_t>(data[i])
                                                      : std::to_integer<uint8_t>(data[i]);
  return static_cast<float>(code - format.zero_point) * (format.scale > 0 ? format.scale : 1);
}

void PrintTopClasses(const TensorInfo& output, InputBuffer data,
                     const std::vector<std::string>& labels) {
  const size_t classes = labels.size(), elements = output.bytes / ElementSize(output.format.type);
  for (size_t first = 0; first < elements; first += classes) {
    const auto score = [&](size_t i) { return NumberAt(output.format, data, first + i); };
    std::vector<size_t> order(classes);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t i) {  // Best first, ties by index, NaN last.
      return std::pair(std::isnan(score(i)) ? INFINITY : -score(i), i);
    });
    if (first > 0) std::printf("\n");
    for (const size_t i : std::span(order).first(std::min(classes, kTopCount))) {
      std::printf("%8.4f  %5zu  %s\n", score(i), i, labels[i].c_str());
    }
  }
}

}  // namespace

Status RunCommand(const Invocation& call) {
  const Flags& flags = call.flags;
  KERNSMITH_ASSIGN_OR_RETURN(Graph graph, LoadGraph(flags.model));
  KERNSMITH_ASSIGN_OR_RETURN(Runner runner,
                             Runner::Create(std::move(graph), call.options, call.executor));
  KERNSMITH_RETURN_IF_ERROR(ReadInputs(flags, runner));

  const std::vector<TensorInfo>& outputs = runner.program().outputs;
  std::vector<std::string> labels;
  size_t labelled = 0;
  if (!flags.labels.empty()) {
    KERNSMITH_ASSIGN_OR_RETURN(labels, ReadLabels(flags.labels));
    while (labelled < outputs.size() && (labels.empty() || ClassCount(outputs[labelled]) == 0 ||
                                         !FitLabels(labels, ClassCount(outputs[labelled])))) {
      ++labelled;
    }
    if (labelled == outputs.size()) {
      return InvalidArgument(Quote(flags.labels), " has ", labels.size(),
                             " labels, but output 0 has shape ", outputs[0].shape);
    }
  }

  runner.Run();

  std::vector<OutputFile> files;
  for (size_t i = 0; i < outputs.size() && !flags.output_dir.empty(); ++i) {
    files.push_back({Concat(flags.output_dir, "/output", i, ".npy"),
                     NpyHeader(outputs[i].format.type, outputs[i].shape),
                     {reinterpret_cast<const char*>(runner.output(i).data()), outputs[i].bytes}});
  }
  KERNSMITH_RETURN_IF_ERROR(WriteFiles(files));

  if (!labels.empty()) {
    PrintTopClasses(outputs[labelled], runner.output(labelled), labels);
    return {};
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const TensorInfo& output = outputs[i];
    std::puts(
        Concat("output ", i, " ", Quote(output.name), ": ", output.format.type, " ", output.shape)
            .c_str());
    if (const size_t classes = ClassCount(output); classes > 0 && files.empty()) {
      PrintTopClasses(output, runner.output(i), std::vector<std::string>(classes));
    }
  }
  return {};
}

}  // namespace kernsmith::cli
