#include <vector>

#include "kernsmith/model.h"
#include "src/api/c/common.h"

using namespace kernsmith;
using namespace kernsmith::c;

struct kernsmith_model : Handle<Model> {
  explicit kernsmith_model(Handle<Model> handle)
      : Handle(std::move(handle)),
        inputs(Describe(object.inputs())),
        outputs(Describe(object.outputs())) {
    input_buffers.reserve(inputs.size());
    output_buffers.reserve(outputs.size());
  }

  static std::vector<kernsmith_tensor_info> Describe(std::span<const TensorInfo> infos) {
    std::vector<kernsmith_tensor_info> described;
    for (const TensorInfo& info : infos) {
      described.push_back(
          {info.name.c_str(),
           {info.shape.size(), info.shape.data()},
           {static_cast<int>(info.format.type), info.format.scale, info.format.zero_point},
           info.bytes});
    }
    return described;
  }

  std::vector<kernsmith_tensor_info> inputs, outputs;
  // Kept between runs, so that a run allocates nothing.
  std::vector<InputBuffer> input_buffers;
  std::vector<OutputBuffer> output_buffers;
};

namespace {

template <class Load>
kernsmith_status CreateModel(const kernsmith_model_options* options, kernsmith_model** model,
                             Load load) {
  const kernsmith_model_options given = options == nullptr ? kernsmith_model_options{} : *options;
  return CreateHandle(&given.common, model, [&](const KernelOptions& kernels, Executor* pool) {
    return load(
        {kernels, given.batch, pool, given.tuning_file == nullptr ? "" : given.tuning_file});
  });
}

}  // namespace

kernsmith_status kernsmith_model_load(const char* path, const kernsmith_model_options* options,
                                      kernsmith_model** model) {
  return CreateModel(options, model, [&](const ModelOptions& resolved) -> Result<Model> {
    KERNSMITH_RETURN_IF_ERROR(NotNull(path, "the path"));
    return Model::Load(path, resolved);
  });
}

kernsmith_status kernsmith_model_from_bytes(const void* data, size_t bytes,
                                            const kernsmith_model_options* options,
                                            kernsmith_model** model) {
  return CreateModel(options, model, [&](const ModelOptions& resolved) -> Result<Model> {
    KERNSMITH_RETURN_IF_ERROR(NotNull(data, "the data"));
    return Model::FromBytes({static_cast<const std::byte*>(data), bytes}, resolved);
  });
}

kernsmith_status kernsmith_model_clone(const kernsmith_model* original, size_t threads,
                                       kernsmith_model** model) {
  const kernsmith_options options = {.threads = threads};
  return CreateHandle(&options, model, [&](const KernelOptions&, Executor* pool) -> Result<Model> {
    KERNSMITH_RETURN_IF_ERROR(NotNull(original, "the model"));
    return original->object.Clone(pool);
  });
}

void kernsmith_model_destroy(kernsmith_model* model) { delete model; }

const kernsmith_tensor_info* kernsmith_model_input(const kernsmith_model* model, size_t index) {
  return index < model->inputs.size() ? &model->inputs[index] : nullptr;
}

const kernsmith_tensor_info* kernsmith_model_output(const kernsmith_model* model, size_t index) {
  return index < model->outputs.size() ? &model->outputs[index] : nullptr;
}

const char* kernsmith_model_warning(const kernsmith_model* model, size_t index) {
  const std::span<const std::string> warnings = model->object.warnings();
  return index < warnings.size() ? warnings[index].c_str() : nullptr;
}

kernsmith_status kernsmith_model_run(kernsmith_model* model, const kernsmith_input* inputs,
                                     size_t input_count, const kernsmith_output* outputs,
                                     size_t output_count) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(model, "the model"));
    model->input_buffers.clear();
    model->output_buffers.clear();
    for (size_t i = 0; inputs != nullptr && i < input_count; ++i) {
      model->input_buffers.emplace_back(static_cast<const std::byte*>(inputs[i].data),
                                        inputs[i].bytes);
    }
    for (size_t i = 0; outputs != nullptr && i < output_count; ++i) {
      model->output_buffers.emplace_back(static_cast<std::byte*>(outputs[i].data),
                                         outputs[i].bytes);
    }
    return model->object.Run(model->input_buffers, model->output_buffers);
  });
}
