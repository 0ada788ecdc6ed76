#include <algorithm>

#include "kernsmith/convolution.h"
#include "src/api/c/common.h"

using namespace kernsmith;
using namespace kernsmith::c;

struct kernsmith_convolution : Handle<Convolution> {};

namespace {

size_t OneIfZero(size_t value) { return std::max<size_t>(value, 1); }

WindowAxis ToAxis(const kernsmith_window_axis& axis) {
  return {OneIfZero(axis.size), OneIfZero(axis.stride), OneIfZero(axis.dilation), axis.pad_before,
          axis.pad_after};
}

Result<ConvolutionParams> ToParams(const kernsmith_convolution_params* given) {
  KERNSMITH_RETURN_IF_ERROR(NotNull(given, "params"));
  ConvolutionParams params = {
      .input_channels = given->input_channels,
      .output_channels = given->output_channels,
      .groups = OneIfZero(given->groups),
      .height = ToAxis(given->height),
      .width = ToAxis(given->width),
      .weights = given->weights,
      .weight_scales = {given->weight_scales, given->weight_scales ? given->weight_scale_count : 0},
      .weight_zero_point = given->weight_zero_point,
      .bias = given->bias,
  };
  KERNSMITH_ASSIGN_OR_RETURN(params.kind,
                             ToEnum(given->kind, ConvolutionKind::kFullyConnected, "kind"));
  KERNSMITH_ASSIGN_OR_RETURN(params.padding, ToEnum(given->padding, Padding::kSame, "padding"));
  KERNSMITH_ASSIGN_OR_RETURN(params.activation,
                             ToEnum(given->activation, Activation::kReluN1To1, "activation"));
  KERNSMITH_ASSIGN_OR_RETURN(params.input, ToFormat(given->input));
  KERNSMITH_ASSIGN_OR_RETURN(params.output, ToFormat(given->output));
  KERNSMITH_ASSIGN_OR_RETURN(params.weight_type,
                             ToEnum(given->weight_type, DataType::kInt64, "type"));
  return params;
}

}  // namespace

kernsmith_status kernsmith_convolution_create(const kernsmith_convolution_params* params,
                                              kernsmith_image_size input,
                                              const kernsmith_options* options,
                                              kernsmith_convolution** convolution) {
  return kernsmith_convolution_create_on(nullptr, params, input, options, convolution);
}

kernsmith_status kernsmith_convolution_create_on(const kernsmith_executor* executor,
                                                 const kernsmith_convolution_params* params,
                                                 kernsmith_image_size input,
                                                 const kernsmith_options* options,
                                                 kernsmith_convolution** convolution) {
  return CreateHandle({options, executor}, convolution,
                      [&](const KernelOptions& kernels, Executor* pool) -> Result<Convolution> {
                        KERNSMITH_ASSIGN_OR_RETURN(const ConvolutionParams resolved,
                                                   ToParams(params));
                        return Convolution::Create(
                            resolved, {input.batch, input.height, input.width}, kernels, pool);
                      });
}

void kernsmith_convolution_destroy(kernsmith_convolution* convolution) { delete convolution; }

kernsmith_status kernsmith_convolution_resize(kernsmith_convolution* convolution,
                                              kernsmith_image_size input) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(convolution, "the handle"));
    return convolution->object.Resize({input.batch, input.height, input.width});
  });
}

kernsmith_image_size kernsmith_convolution_output_size(const kernsmith_convolution* convolution) {
  const ImageSize size = convolution->object.output_size();
  return {size.batch, size.height, size.width};
}

kernsmith_status kernsmith_convolution_run(kernsmith_convolution* convolution, const void* input,
                                           void* output) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(NotNull(convolution, "the handle"));
    if (convolution->object.output_size().batch == 0) return {};
    KERNSMITH_RETURN_IF_ERROR(NotNull(input, "the input"));
    KERNSMITH_RETURN_IF_ERROR(NotNull(output, "the output"));
    convolution->object.Run(input, output);
    return {};
  });
}
