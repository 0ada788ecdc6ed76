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
  KERNSMITH_IO_ERROR,
  KERNSMITH_INTERRUPTED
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
  KERNSMITH_INT64,
  KERNSMITH_BOOL,
  KERNSMITH_COMPLEX64,
  KERNSMITH_UINT32,
  KERNSMITH_BFLOAT16,
  KERNSMITH_INT4,
  KERNSMITH_INT2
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

/* ---- executor.h ---- */

/* The caller's threads. `run` calls task(task_context, i) once for each i below `count`, on any
 * threads and in any order, and returns when all have finished. */
typedef struct kernsmith_executor {
  size_t threads;
  void (*run)(void* context, size_t count, void (*task)(void*, size_t), void* task_context);
  void* context; /* It must outlive the handle; this struct need not. */
} kernsmith_executor;

/* ---- model.h ---- */

typedef struct kernsmith_model kernsmith_model;

typedef struct kernsmith_model_options {
  kernsmith_options common;
  size_t batch;
  const char* tuning_file;
} kernsmith_model_options;

/* Later releases add members at the end. Set `size` to sizeof(kernsmith_model_settings): a program
 * then keeps working with a library of another release, unless it sets what that one lacks. */
typedef struct kernsmith_model_settings {
  size_t size;
  kernsmith_model_options options;
  const kernsmith_executor* executor; /* In place of a pool of options.common.threads. */
  size_t weight_limit, run_limit;     /* In bytes, as in ModelLimits. */
} kernsmith_model_settings;

/* It lasts as long as the model, and follows the model's shapes. */
typedef struct kernsmith_tensor_info {
  const char* name;
  kernsmith_shape shape;
  kernsmith_format format;
  size_t bytes;
  uint32_t open_axes;
  int varies;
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
/* The same three, with settings. A clone takes only the threads from them. */
KERNSMITH_API kernsmith_status kernsmith_model_open(const char* path,
                                                    const kernsmith_model_settings* settings,
                                                    kernsmith_model** model);
KERNSMITH_API kernsmith_status kernsmith_model_open_bytes(const void* data, size_t bytes,
                                                          const kernsmith_model_settings* settings,
                                                          kernsmith_model** model);
KERNSMITH_API kernsmith_status kernsmith_model_open_clone(const kernsmith_model* original,
                                                          const kernsmith_model_settings* settings,
                                                          kernsmith_model** model);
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

/* The name of a signature, or null for an index past the last. In the calls below, a null
 * `signature` stands for the main graph. */
KERNSMITH_API const char* kernsmith_model_signature(const kernsmith_model* model, size_t index);
KERNSMITH_API const kernsmith_tensor_info* kernsmith_model_signature_input(
    const kernsmith_model* model, const char* signature, size_t index);
KERNSMITH_API const kernsmith_tensor_info* kernsmith_model_signature_output(
    const kernsmith_model* model, const char* signature, size_t index);
KERNSMITH_API kernsmith_status kernsmith_model_resize(kernsmith_model* model, const char* signature,
                                                      const kernsmith_shape* shapes, size_t count);
KERNSMITH_API kernsmith_status kernsmith_model_call(kernsmith_model* model, const char* signature,
                                                    const kernsmith_input* inputs,
                                                    size_t input_count,
                                                    const kernsmith_output* outputs,
                                                    size_t output_count);
/* After a run with no output buffers. */
KERNSMITH_API kernsmith_input kernsmith_model_result(const kernsmith_model* model, size_t index);
KERNSMITH_API void kernsmith_model_reset(kernsmith_model* model);
KERNSMITH_API void kernsmith_model_set_interrupt(kernsmith_model* model,
                                                 int (*should_stop)(void* context), void* context);

/* ---- graph.h ---- */

typedef struct kernsmith_builder kernsmith_builder;
typedef struct kernsmith_graph kernsmith_graph;

#define KERNSMITH_NO_TENSOR UINT32_MAX

enum {
  KERNSMITH_TENSOR_RESULT,
  KERNSMITH_TENSOR_INPUT,
  KERNSMITH_TENSOR_CONSTANT,
  KERNSMITH_TENSOR_VARIABLE
};

/* Set `size` to sizeof(kernsmith_tensor), as for settings. Everything is copied. */
typedef struct kernsmith_tensor {
  size_t size;
  int kind;
  kernsmith_format format;
  kernsmith_shape shape;
  const char* name;
  uint32_t open_axes;
  /* For a constant. */
  kernsmith_input data;
  const float* scales;
  const int32_t* zero_points; /* Null, or one for each scale. */
  size_t scale_count, channel_axis, block_size;
} kernsmith_tensor;

enum {
  KERNSMITH_ATTRIBUTE_INTEGER,
  KERNSMITH_ATTRIBUTE_BOOL, /* In `integer`, as are the next two. */
  KERNSMITH_ATTRIBUTE_PADDING,
  KERNSMITH_ATTRIBUTE_ACTIVATION,
  KERNSMITH_ATTRIBUTE_REAL,
  KERNSMITH_ATTRIBUTE_INTEGERS, /* `pointer` has `integer` int64_t. */
  KERNSMITH_ATTRIBUTE_REALS,    /* `pointer` has `integer` doubles. */
  KERNSMITH_ATTRIBUTE_GRAPH     /* `pointer` is a kernsmith_graph. */
};

typedef struct kernsmith_attribute {
  const char* name;
  int kind;
  int64_t integer;
  double real;
  const void* pointer;
} kernsmith_attribute;

/* Its inputs and outputs go by their tensors' names. */
typedef struct kernsmith_signature {
  const char* name;
  const kernsmith_graph* graph;
} kernsmith_signature;

KERNSMITH_API kernsmith_status kernsmith_builder_create(kernsmith_builder** builder);
KERNSMITH_API void kernsmith_builder_destroy(kernsmith_builder* builder);
KERNSMITH_API kernsmith_status kernsmith_builder_add_tensor(kernsmith_builder* builder,
                                                            const kernsmith_tensor* tensor,
                                                            uint32_t* id);
KERNSMITH_API kernsmith_status
kernsmith_builder_add_node(kernsmith_builder* builder, const char* op, const uint32_t* inputs,
                           size_t input_count, const uint32_t* outputs, size_t output_count,
                           const kernsmith_attribute* attributes, size_t attribute_count);
KERNSMITH_API kernsmith_status kernsmith_builder_finish(kernsmith_builder* builder,
                                                        const uint32_t* outputs,
                                                        size_t output_count,
                                                        kernsmith_graph** graph);
KERNSMITH_API void kernsmith_graph_destroy(kernsmith_graph* graph);

/* `signatures` and `initializer` may be null. The graphs are not needed afterwards. */
KERNSMITH_API kernsmith_status kernsmith_model_compile(const kernsmith_graph* main_graph,
                                                       const kernsmith_signature* signatures,
                                                       size_t signature_count,
                                                       const kernsmith_graph* initializer,
                                                       const kernsmith_model_settings* settings,
                                                       kernsmith_model** model);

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
/* Each create_on takes the caller's threads, or with null those of the options. */
KERNSMITH_API kernsmith_status kernsmith_matmul_create_on(const kernsmith_executor* executor,
                                                          const kernsmith_matmul_params* params,
                                                          const kernsmith_options* options,
                                                          kernsmith_matmul** matmul);
KERNSMITH_API void kernsmith_matmul_destroy(kernsmith_matmul* matmul);
KERNSMITH_API const char* kernsmith_matmul_kernel_name(const kernsmith_matmul* matmul);
KERNSMITH_API kernsmith_status kernsmith_matmul_run(kernsmith_matmul* matmul, const void* a,
                                                    const void* b, void* c);

/* ---- lowbit.h ---- */

typedef struct kernsmith_lowbit_matmul kernsmith_lowbit_matmul;

typedef struct kernsmith_lowbit_format {
  int type; /* KERNSMITH_INT8, KERNSMITH_INT4 or KERNSMITH_INT2. */
  size_t n, k, block;
} kernsmith_lowbit_format;

KERNSMITH_API kernsmith_status kernsmith_quantize_weights(const kernsmith_lowbit_format* format,
                                                          const float* weights, void* codes,
                                                          float* scales);
KERNSMITH_API kernsmith_status kernsmith_lowbit_matmul_create(
    const kernsmith_lowbit_format* format, const void* codes, const float* scales,
    const float* bias, const kernsmith_options* options, kernsmith_lowbit_matmul** matmul);
KERNSMITH_API void kernsmith_lowbit_matmul_destroy(kernsmith_lowbit_matmul* matmul);
KERNSMITH_API const char* kernsmith_lowbit_matmul_kernel_name(const kernsmith_lowbit_matmul* matmul,
                                                              size_t m);
KERNSMITH_API kernsmith_status kernsmith_lowbit_matmul_run(kernsmith_lowbit_matmul* matmul,
                                                           size_t m, const float* a, float* c);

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
KERNSMITH_API kernsmith_status kernsmith_convolution_create_on(
    const kernsmith_executor* executor, const kernsmith_convolution_params* params,
    kernsmith_image_size input, const kernsmith_options* options,
    kernsmith_convolution** convolution);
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
KERNSMITH_API kernsmith_status kernsmith_binary_create_on(const kernsmith_executor* executor,
                                                          const kernsmith_binary_params* params,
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
