#include "kernsmith/model.h"

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/runtime/instance.h"
#include "src/runtime/limits.h"
#include "src/tflite/reader.h"

namespace kernsmith {

struct Model::State {
  Instance instance;
  std::vector<std::string> warnings;

  static Result<Model> Instantiate(std::shared_ptr<const Program> program, Executor* executor,
                                   std::vector<std::string> warnings) {
    KERNSMITH_ASSIGN_OR_RETURN(Instance instance, Instance::Create(std::move(program), executor));
    return Model(std::make_unique<State>(State{std::move(instance), std::move(warnings)}));
  }

  static Result<Model> Build(Result<Graph> graph, const ModelOptions& options) {
    if (!graph.ok()) return graph.status();
    std::vector<std::string> warnings;
    KERNSMITH_ASSIGN_OR_RETURN(const CompileOptions resolved,
                               ResolveOptions(options, ShippedKernels(), warnings));
    KERNSMITH_ASSIGN_OR_RETURN(auto program, Compile(*std::move(graph), resolved));
    return Instantiate(std::move(program), options.executor, std::move(warnings));
  }
};

Result<Model> Model::Load(const std::string& path, const ModelOptions& options) {
  return CatchOutOfMemory([&] { return State::Build(LoadGraph(path), options); });
}

Result<Model> Model::FromBytes(std::span<const std::byte> bytes, const ModelOptions& options) {
  return CatchOutOfMemory([&]() -> Result<Model> {
    if (bytes.size() > kMaxFileBytes) {
      return Unsupported("the model has ", bytes.size(), " bytes, past the limit of ",
                         kMaxFileBytes);
    }
    Buffer aligned;
    if (reinterpret_cast<uintptr_t>(bytes.data()) % kTfliteAlignment != 0) {
      KERNSMITH_ASSIGN_OR_RETURN(aligned, Buffer::Allocate(bytes.size()));
      std::memcpy(aligned.data(), bytes.data(), bytes.size());
      bytes = {aligned.data(), bytes.size()};
    }
    return State::Build(ReadTflite(bytes), options);
  });
}

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

Result<Model> Model::Clone(Executor* executor) const {
  return CatchOutOfMemory(
      [&] { return State::Instantiate(state_->instance.program(), executor, state_->warnings); });
}

std::span<const TensorInfo> Model::inputs() const { return state_->instance.program()->inputs; }
std::span<const TensorInfo> Model::outputs() const { return state_->instance.program()->outputs; }
std::span<const std::string> Model::warnings() const { return state_->warnings; }

Status Model::Run(std::span<const InputBuffer> inputs, std::span<const OutputBuffer> outputs) {
  KERNSMITH_RETURN_IF_ERROR(
      CatchOutOfMemory([&] { return state_->instance.Bind(inputs, outputs); }));
  state_->instance.Run();
  return {};
}

}  // namespace kernsmith
