#include "kernsmith/model.h"

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/tflite/reader.h"

namespace kernsmith {

struct Model::State {
  std::unique_ptr<Instance> instance;
  std::vector<std::string> warnings;

  static Result<Model> Build(const Result<LoadedNetwork>& loaded, const ModelOptions& options) {
    if (!loaded.ok()) return loaded.status();
    std::vector<std::string> warnings = loaded->warnings;
    KERNSMITH_ASSIGN_OR_RETURN(const CompileOptions resolved,
                               ResolveOptions(options, ShippedKernels(), warnings));
    KERNSMITH_ASSIGN_OR_RETURN(auto instance, Instantiate(*loaded, resolved, options.executor));
    const std::vector<std::string>& more = instance->program()->warnings;
    warnings.insert(warnings.end(), more.begin(), more.end());
    return Model(std::make_unique<State>(State{std::move(instance), std::move(warnings)}));
  }
};

Result<Model> Model::Load(const std::string& path, const ModelOptions& options) {
  return GuardCall([&] { return State::Build(LoadNetwork(path), options); });
}

Result<Model> Model::FromBytes(std::span<const std::byte> bytes, const ModelOptions& options) {
  return GuardCall([&]() -> Result<Model> {
    Buffer aligned;
    if (reinterpret_cast<uintptr_t>(bytes.data()) % kTfliteAlignment != 0) {
      KERNSMITH_ASSIGN_OR_RETURN(aligned, Buffer::Allocate(bytes.size()));
      std::memcpy(aligned.data(), bytes.data(), bytes.size());
      bytes = {aligned.data(), bytes.size()};
    }
    return State::Build(ReadNetwork(bytes), options);
  });
}

Result<Model> Model::Compile(const Network& network, const ModelOptions& options) {
  return GuardCall([&] { return State::Build(LoadedNetwork{network}, options); });
}

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

Result<Model> Model::Clone(Executor* executor) const {
  return GuardCall([&]() -> Result<Model> {
    const Instance& original = *state_->instance;
    KERNSMITH_ASSIGN_OR_RETURN(auto instance,
                               Instance::Create(original.program(), executor, &original));
    return Model(std::make_unique<State>(State{std::move(instance), state_->warnings}));
  });
}

std::span<const TensorInfo> Model::inputs() const { return state_->instance->entries()[0].inputs; }
std::span<const TensorInfo> Model::outputs() const {
  return state_->instance->entries()[0].outputs;
}
std::span<const SignatureInfo> Model::signatures() const {
  return state_->instance->entries().subspan(1);
}
std::span<const std::string> Model::warnings() const { return state_->warnings; }

Status Model::Resize(std::span<const Shape> shapes, std::string_view signature) {
  return GuardCall([&]() -> Status {
    KERNSMITH_ASSIGN_OR_RETURN(const size_t entry, state_->instance->FindEntry(signature));
    return state_->instance->Resize(entry, shapes);
  });
}

Status Model::Run(std::span<const InputBuffer> inputs, std::span<const OutputBuffer> outputs) {
  return GuardCall([&] { return state_->instance->Run(0, inputs, outputs); });
}

Status Model::Call(std::string_view signature, std::span<const InputBuffer> inputs,
                   std::span<const OutputBuffer> outputs) {
  return GuardCall([&]() -> Status {
    KERNSMITH_ASSIGN_OR_RETURN(const size_t entry, state_->instance->FindEntry(signature));
    return state_->instance->Run(entry, inputs, outputs);
  });
}

InputBuffer Model::result(size_t output) const { return state_->instance->result(output); }

void Model::Reset() { state_->instance->Reset(); }

void Model::SetInterrupt(std::function<bool()> should_stop) {
  state_->instance->machine().scheduler().set_interrupt(std::move(should_stop));
}

}  // namespace kernsmith
