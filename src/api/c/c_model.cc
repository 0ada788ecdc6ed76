#include "src/api/c/c_model.h"

#include <string_view>

using namespace kernsmith;
using namespace kernsmith::c;

kernsmith_model::kernsmith_model(Handle<Model> handle) : Handle(std::move(handle)) { Describe(); }

void kernsmith_model::Describe() {
  has_varying_outputs = false;
  const auto fill = [&](std::vector<kernsmith_tensor_info>& list,
                        std::span<const TensorInfo> infos) {
    list.resize(infos.size());
    for (size_t i = 0; i < infos.size(); ++i) {
      const TensorInfo& info = infos[i];
      list[i] = {info.name.c_str(),
                 {info.shape.size(), info.shape.data()},
                 {static_cast<int>(info.format.type), info.format.scale, info.format.zero_point},
                 info.bytes,
                 info.open_axes,
                 info.varies};
      has_varying_outputs = has_varying_outputs || info.varies;
    }
    input_buffers.reserve(infos.size());
    output_buffers.reserve(infos.size());
  };
  described.resize(1 + object.signatures().size());
  fill(described[0].inputs, object.inputs());
  fill(described[0].outputs, object.outputs());
  for (size_t i = 1; i < described.size(); ++i) {
    fill(described[i].inputs, object.signatures()[i - 1].inputs);
    fill(described[i].outputs, object.signatures()[i - 1].outputs);
  }
}

namespace kernsmith::c {

kernsmith_status CreateModel(const kernsmith_model_settings* settings, kernsmith_model** model,
                             const std::function<Result<Model>(const ModelOptions&)>& make) {
  const auto read = GuardCall([&] { return ReadSized(settings, "the settings"); });
  const kernsmith_model_settings given = read.ok() ? *read : kernsmith_model_settings{};
  const char* tuning = given.options.tuning_file;
  return CreateHandle({&given.options.common, given.executor}, model,
                      [&](const KernelOptions& kernels, Executor* pool) -> Result<Model> {
                        if (!read.ok()) return read.status();
                        return make({kernels,
                                     given.options.batch,
                                     pool,
                                     tuning == nullptr ? "" : tuning,
                                     {given.weight_limit, given.run_limit}});
                      });
}

}  // namespace kernsmith::c

namespace {

kernsmith_model_settings SettingsOf(const kernsmith_model_options* options) {
  return {sizeof(kernsmith_model_settings),
          options == nullptr ? kernsmith_model_options{} : *options};
}

std::string_view NameOf(const char* signature) { return signature == nullptr ? "" : signature; }

const kernsmith_tensor_info* Find(
    const kernsmith_model* model, const char* signature,
    std::vector<kernsmith_tensor_info> kernsmith_model::Described::* side, size_t index) {
  for (size_t i = 0; i < model->described.size(); ++i) {
    if (NameOf(signature) != (i == 0 ? std::string_view() : model->object.signatures()[i - 1].name))
      continue;
    const std::vector<kernsmith_tensor_info>& list = model->described[i].*side;
    return index < list.size() ? &list[index] : nullptr;
  }
  return nullptr;
}

}  // namespace

kernsmith_status kernsmith_model_open(const char* path, const kernsmith_model_settings* settings,
                                      kernsmith_model** model) {
  return CreateModel(settings, model, [&](const ModelOptions& options) -> Result<Model> {
    KERNSMITH_RETURN_IF_ERROR(NotNull(path, "the path"));
    return Model::Load(path, options);
  });
}

kernsmith_status kernsmith_model_open_bytes(const void* data, size_t bytes,
                                            const kernsmith_model_settings* settings,
                                            kernsmith_model** model) {
  const std::span file(static_cast<const std::byte*>(data), data == nullptr ? 0 : bytes);
  return CreateModel(settings, model, [&](const ModelOptions& options) -> Result<Model> {
    KERNSMITH_RETURN_IF_ERROR(NotNull(file.data(), "the data"));
    return Model::FromBytes(file, options);
  });
}

kernsmith_status kernsmith_model_open_clone(const kernsmith_model* original,
                                            const kernsmith_model_settings* settings,
                                            kernsmith_model** model) {
  return CreateModel(settings, model, [&](const ModelOptions& options) -> Result<Model> {
    KERNSMITH_RETURN_IF_ERROR(NotNull(original, "the model"));
    return original->object.Clone(options.executor);
  });
}

kernsmith_status kernsmith_model_load(const char* path, const kernsmith_model_options* options,
                                      kernsmith_model** model) {
  const kernsmith_model_settings settings = SettingsOf(options);
  return kernsmith_model_open(path, &settings, model);
}

kernsmith_status kernsmith_model_from_bytes(const void* data, size_t bytes,
                                            const kernsmith_model_options* options,
                                            kernsmith_model** model) {
  const kernsmith_model_settings settings = SettingsOf(options);
  return kernsmith_model_open_bytes(data, bytes, &settings, model);
}

kernsmith_status kernsmith_model_clone(const kernsmith_model* original, size_t threads,
                                       kernsmith_model** model) {
  kernsmith_model_settings settings = SettingsOf(nullptr);
  settings.options.common.threads = threads;
  return kernsmith_model_open_clone(original, &settings, model);
}

void kernsmith_model_destroy(kernsmith_model* model) { delete model; }

const char* kernsmith_model_signature(const kernsmith_model* model, size_t index) {
  const std::span<const SignatureInfo> signatures = model->object.signatures();
  return index < signatures.size() ? signatures[index].name.c_str() : nullptr;
}

const kernsmith_tensor_info* kernsmith_model_signature_input(const kernsmith_model* model,
                                                             const char* signature, size_t index) {
  return Find(model, signature, &kernsmith_model::Described::inputs, index);
}

const kernsmith_tensor_info* kernsmith_model_signature_output(const kernsmith_model* model,
                                                              const char* signature, size_t index) {
  return Find(model, signature, &kernsmith_model::Described::outputs, index);
}

const kernsmith_tensor_info* kernsmith_model_input(const kernsmith_model* model, size_t index) {
  return kernsmith_model_signature_input(model, nullptr, index);
}

const kernsmith_tensor_info* kernsmith_model_output(const kernsmith_model* model, size_t index) {
  return kernsmith_model_signature_output(model, nullptr, index);
}

const char* kernsmith_model_warning(const kernsmith_model* model, size_t index) {
  const std::span<const std::string> warnings = model->object.warnings();
  return index < warnings.size() ? warnings[index].c_str() : nullptr;
}

kernsmith_status kernsmith_model_resize(kernsmith_model* model, const char* signature,
                                        const kernsmith_shape* shapes, size_t count) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(model, "the model"));
    KERNSMITH_ASSIGN_OR_RETURN(const auto given, ToSpan(shapes, count, "the list of shapes"));
    std::vector<Shape> resolved;
    for (const kernsmith_shape& shape : given) {
      KERNSMITH_ASSIGN_OR_RETURN(resolved.emplace_back(), ToShape(shape));
    }
    const Status status = model->object.Resize(resolved, NameOf(signature));
    model->Describe();
    return status;
  });
}

kernsmith_status kernsmith_model_call(kernsmith_model* model, const char* signature,
                                      const kernsmith_input* inputs, size_t input_count,
                                      const kernsmith_output* outputs, size_t output_count) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(model, "the model"));
    model->input_buffers.clear();
    model->output_buffers.clear();
    for (size_t i = 0; inputs != nullptr && i < input_count; ++i) {
      model->input_buffers.emplace_back(static_cast<const std::byte*>(inputs[i].data),
                                        inputs[i].bytes);
    }
    KERNSMITH_ASSIGN_OR_RETURN(const auto given,
                               ToSpan(outputs, output_count, "the list of outputs"));
    for (const auto& [data, bytes] : given)
      model->output_buffers.emplace_back(static_cast<std::byte*>(data), bytes);
    const Status status =
        model->object.Call(NameOf(signature), model->input_buffers, model->output_buffers);
    if (model->has_varying_outputs) model->Describe();
    return status;
  });
}

kernsmith_status kernsmith_model_run(kernsmith_model* model, const kernsmith_input* inputs,
                                     size_t input_count, const kernsmith_output* outputs,
                                     size_t output_count) {
  return kernsmith_model_call(model, nullptr, inputs, input_count, outputs, output_count);
}

kernsmith_input kernsmith_model_result(const kernsmith_model* model, size_t index) {
  const InputBuffer result = model->object.result(index);
  return {result.data(), result.size()};
}

void kernsmith_model_reset(kernsmith_model* model) { model->object.Reset(); }

void kernsmith_model_set_interrupt(kernsmith_model* model, int (*should_stop)(void* context),
                                   void* context) {
  if (should_stop == nullptr) return model->object.SetInterrupt(nullptr);
  model->object.SetInterrupt([=] { return should_stop(context) != 0; });
}
