/* The C API. Each part mirrors the C++ header that its comment names, which says more.
 *
 * A struct that is all zeros holds the defaults. One thread at a time may use a handle. */
#pragma once

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#include "kernsmith/export.h"
#include "kernsmith/version.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kernsmith_status {
  KERNSMITH_OK,
  KERNSMITH_INVALID_ARGUMENT,
  KERNSMITH_UNSUPPORTED,
  KERNSMITH_OUT_OF_MEMORY,
  KERNSMITH_IO_ERROR
} kernsmith_status;

/* Why this thread's last failed call failed. Valid until its next failure. */
KERNSMITH_API const char* kernsmith_last_error(void);

/* KERNSMITH_VERSION of the library that is running. */
KERNSMITH_API const char* kernsmith_version(void);

/* ---- types.h and options.h ---- */

enum {
  KERNSMITH_FLOAT32,
  KERNSMITH_FLOAT16,
  KERNSMITH_INT8,
  KERNSMITH_UINT8,
  KERNSMITH_INT16,
  KERNSMITH_INT32,
  KERNSMITH_INT64
};
enum { KERNSMITH_REQUANT_FP32, KERNSMITH_REQUANT_RNDNU, KERNSMITH_REQUANT_TFLITE };

typedef struct kernsmith_format {
  int type;
  float scale;
  int32_t zero_point;
} kernsmith_format;

typedef struct kernsmith_shape {
  size_t rank;
  const size_t* sizes;
} kernsmith_shape;

/* Wherever options are taken, null means the defaults. */
typedef struct kernsmith_options {
  int requantization;
  const char* max_isa;
  const char* kernel;
  size_t threads; /* More than 1 gives the handle a thread pool of its own. */
} kernsmith_options;

/* ---- model.h ---- */

typedef struct kernsmith_model kernsmith_model;

typedef struct kernsmith_model_options {
  kernsmith_options common;
  size_t batch;
  const char* tuning_file;
} kernsmith_model_options;

/* Its pointers last as long as the model. */
typedef struct kernsmith_tensor_info {
  const char* name;
  kernsmith_shape shape;
  kernsmith_format format;
  size_t bytes;
} kernsmith_tensor_info;

typedef struct kernsmith_input {
  const void* data;
  size_t bytes;
} kernsmith_input;

typedef struct kernsmith_output {
  void* data;
  size_t bytes;
} kernsmith_output;

KERNSMITH_API kernsmith_status kernsmith_model_load(const char* path,
                                                    const kernsmith_model_options* options,
                                                    kernsmith_model** model);
KERNSMITH_API kernsmith_status kernsmith_model_from_bytes(const void* data, size_t bytes,
                                                          const kernsmith_model_options* options,
                                                          kernsmith_model** model);
KERNSMITH_API kernsmith_status kernsmith_model_clone(const kernsmith_model* original,
                                                     size_t threads, kernsmith_model** model);
KERNSMITH_API void kernsmith_model_destroy(kernsmith_model* model);

/* Each is null for an index past the last. */
KERNSMITH_API const kernsmith_tensor_info* kernsmith_model_input(const kernsmith_model* model,
                                                                 size_t index);
KERNSMITH_API const kernsmith_tensor_info* kernsmith_model_output(const kernsmith_model* model,
                                                                  size_t index);
KERNSMITH_API const char* kernsmith_model_warning(const kernsmith_model* model, size_t index);

KERNSMITH_API kernsmith_status kernsmith_model_run(kernsmith_model* model,
                                                   const kernsmith_input* inputs,
                                                   size_t input_count,
                                                   const kernsmith_output* outputs,
                                                   size_t output_count);

/* ---- matmul.h ---- */

typedef struct kernsmith_matmul kernsmith_matmul;

enum {
  KERNSMITH_MATMUL_F32,
  KERNSMITH_MATMUL_F16,
  KERNSMITH_MATMUL_S8S32,
  KERNSMITH_MATMUL_S8S16,
  KERNSMITH_MATMUL_S16S32,
  KERNSMITH_MATMUL_QU8S32
};
enum { KERNSMITH_LAYOUT_ROW_MAJOR, KERNSMITH_LAYOUT_MK4, KERNSMITH_LAYOUT_MK8 };

typedef struct kernsmith_matmul_params {
  int type;
  int layout;
  size_t m, n, k;
  int transpose_a, transpose_b;
  size_t a_stride, b_stride, c_stride;
  uint8_t a_zero_point, b_zero_point;
  int accumulate_in_f16;
  const void* constant_a;
  const void* constant_b;
} kernsmith_matmul_params;

KERNSMITH_API kernsmith_status kernsmith_matmul_create(const kernsmith_matmul_params* params,
                                                       const kernsmith_options* options,
                                                       kernsmith_matmul** matmul);
KERNSMITH_API void kernsmith_matmul_destroy(kernsmith_matmul* matmul);
KERNSMITH_API const char* kernsmith_matmul_kernel_name(const kernsmith_matmul* matmul);
KERNSMITH_API kernsmith_status kernsmith_matmul_run(kernsmith_matmul* matmul, const void* a,
                                                    const void* b, void* c);

/* ---- convolution.h ---- */

typedef struct kernsmith_convolution kernsmith_convolution;

enum {
  KERNSMITH_CONVOLUTION_DENSE,
  KERNSMITH_CONVOLUTION_DEPTHWISE,
  KERNSMITH_CONVOLUTION_FULLY_CONNECTED
};
enum { KERNSMITH_PADDING_VALID, KERNSMITH_PADDING_SAME };
enum {
  KERNSMITH_ACTIVATION_NONE,
  KERNSMITH_ACTIVATION_RELU,
  KERNSMITH_ACTIVATION_RELU6,
  KERNSMITH_ACTIVATION_RELU_N1_TO_1
};

/* A size, stride or dilation of 0 means 1. */
typedef struct kernsmith_window_axis {
  size_t size, stride, dilation;
  size_t pad_before, pad_after;
} kernsmith_window_axis;

typedef struct kernsmith_convolution_params {
  int kind;
  size_t input_channels, output_channels;
  size_t groups; /* 0 means 1. */
  kernsmith_window_axis height, width;
  int padding;
  int activation;
  kernsmith_format input, output;
  int weight_type;
  const void* weights;
  const float* weight_scales;
  size_t weight_scale_count;
  int32_t weight_zero_point;
  const void* bias;
} kernsmith_convolution_params;

typedef struct kernsmith_image_size {
  size_t batch, height, width;
} kernsmith_image_size;

KERNSMITH_API kernsmith_status
kernsmith_convolution_create(const kernsmith_convolution_params* params, kernsmith_image_size input,
                             const kernsmith_options* options, kernsmith_convolution** convolution);
KERNSMITH_API void kernsmith_convolution_destroy(kernsmith_convolution* convolution);
KERNSMITH_API kernsmith_status kernsmith_convolution_resize(kernsmith_convolution* convolution,
                                                            kernsmith_image_size input);
KERNSMITH_API kernsmith_image_size
kernsmith_convolution_output_size(const kernsmith_convolution* convolution);
KERNSMITH_API kernsmith_status kernsmith_convolution_run(kernsmith_convolution* convolution,
                                                         const void* input, void* output);

/* ---- binary.h, round.h and fixed_point_log.h ---- */

typedef struct kernsmith_binary kernsmith_binary;

enum {
  KERNSMITH_BINARY_ADD,
  KERNSMITH_BINARY_SUBTRACT,
  KERNSMITH_BINARY_MULTIPLY,
  KERNSMITH_BINARY_DIVIDE,
  KERNSMITH_BINARY_MINIMUM,
  KERNSMITH_BINARY_MAXIMUM,
  KERNSMITH_BINARY_SQUARED_DIFFERENCE,
  KERNSMITH_BINARY_COPY_SIGN,
  KERNSMITH_BINARY_PRELU
};

typedef struct kernsmith_binary_params {
  int op;
  kernsmith_format a, b, output;
  kernsmith_shape a_shape, b_shape;
  int clamps; /* Whether `min` and `max` apply. */
  float min, max;
} kernsmith_binary_params;

KERNSMITH_API kernsmith_status kernsmith_binary_create(const kernsmith_binary_params* params,
                                                       const kernsmith_options* options,
                                                       kernsmith_binary** binary);
KERNSMITH_API void kernsmith_binary_destroy(kernsmith_binary* binary);
/* Its sizes last as long as the handle. */
KERNSMITH_API kernsmith_shape kernsmith_binary_output_shape(const kernsmith_binary* binary);
KERNSMITH_API kernsmith_status kernsmith_binary_run(const kernsmith_binary* binary, const void* a,
                                                    const void* b, void* output);

enum {
  KERNSMITH_ROUND_NEAREST_EVEN,
  KERNSMITH_ROUND_DOWN,
  KERNSMITH_ROUND_UP,
  KERNSMITH_ROUND_TOWARD_ZERO
};

KERNSMITH_API kernsmith_status kernsmith_round(int rounding, size_t count, const float* input,
                                               float* output);
KERNSMITH_API kernsmith_status kernsmith_fixed_point_log(size_t count, const uint32_t* input,
                                                         uint32_t input_shift,
                                                         uint32_t output_scale, uint16_t* output);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */
