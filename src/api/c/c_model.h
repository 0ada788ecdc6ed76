// The handle of a model, which loading and compiling both make.
#pragma once

#include <functional>
#include <vector>

#include "kernsmith/model.h"
#include "src/api/c/common.h"

struct kernsmith_model : kernsmith::c::Handle<kernsmith::Model> {
  explicit kernsmith_model(Handle<kernsmith::Model> handle);

  // Brings `described` up to date with the model's shapes. Allocates only the first time.
  void Describe();

  struct Described {
    std::vector<kernsmith_tensor_info> inputs, outputs;
  };
  std::vector<Described> described;  // The main graph, then the signatures.
  bool has_varying_outputs = false;
  // Kept between runs, so that a run allocates nothing.
  std::vector<kernsmith::InputBuffer> input_buffers;
  std::vector<kernsmith::OutputBuffer> output_buffers;
};

namespace kernsmith::c {

kernsmith_status CreateModel(const kernsmith_model_settings* settings, kernsmith_model** model,
                             const std::function<Result<Model>(const ModelOptions&)>& make);

}  // namespace kernsmith::c
