// The parts of the C API that the Python package's tests do not reach.

#include "kernsmith/c_api.h"

#include <gtest/gtest.h>

#include <array>
#include <string>

namespace {

void ExpectRefusal(kernsmith_status status, const char* text) {
  EXPECT_EQ(status, KERNSMITH_INVALID_ARGUMENT);
  EXPECT_NE(std::string(kernsmith_last_error()).find(text), std::string::npos)
      << kernsmith_last_error();
}

TEST(CApi, ConvolvesAndResizes) {
  const float weights[] = {1, -2}, bias = 8;
  const kernsmith_convolution_params params = {.input_channels = 1,
                                               .output_channels = 1,
                                               .width = {.size = 2},
                                               .activation = KERNSMITH_ACTIVATION_RELU6,
                                               .weights = weights,
                                               .bias = &bias};
  kernsmith_convolution* convolution = nullptr;
  ASSERT_EQ(kernsmith_convolution_create(&params, {1, 1, 2}, nullptr, &convolution), KERNSMITH_OK);
  ExpectRefusal(kernsmith_convolution_resize(convolution, {1, 1, 1}), "does not fit");
  ASSERT_EQ(kernsmith_convolution_resize(convolution, {1, 1, 4}), KERNSMITH_OK);
  EXPECT_EQ(kernsmith_convolution_output_size(convolution).width, 3u);

  const float input[] = {1, 1, 3, 9};
  std::array<float, 3> output = {};
  EXPECT_EQ(kernsmith_convolution_run(convolution, input, output.data()), KERNSMITH_OK);
  EXPECT_EQ(output, (std::array<float, 3>{6, 3, 0}));
  ExpectRefusal(kernsmith_convolution_run(convolution, nullptr, output.data()), "null");
  kernsmith_convolution_destroy(convolution);
}

TEST(CApi, RefusesNullsAndUnknownConstants) {
  kernsmith_model* model = nullptr;
  ExpectRefusal(kernsmith_model_load(nullptr, nullptr, &model), "path is null");
  ExpectRefusal(kernsmith_model_load("mobilenet_v1", nullptr, nullptr), "handle is null");
  const kernsmith_model_options options = {.common = {.requantization = 3}};
  ExpectRefusal(kernsmith_model_load("mobilenet_v1", &options, &model), "requantization 3");
  EXPECT_EQ(model, nullptr);
  ExpectRefusal(kernsmith_model_run(model, nullptr, 0, nullptr, 0), "model is null");
  kernsmith_model_destroy(model);

  kernsmith_matmul* matmul = nullptr;
  const kernsmith_matmul_params params = {.type = -1};
  ExpectRefusal(kernsmith_matmul_create(&params, nullptr, &matmul), "type -1");
  ExpectRefusal(kernsmith_round(4, 0, nullptr, nullptr), "rounding 4");
}

TEST(CApi, ChecksAModelsBuffers) {
  kernsmith_model* model = nullptr;
  ASSERT_EQ(kernsmith_model_load("mobilenet_v2", nullptr, &model), KERNSMITH_OK);
  EXPECT_EQ(kernsmith_model_input(model, 1), nullptr);
  char byte = 0;
  const kernsmith_input input = {&byte, 1};
  const kernsmith_output output = {&byte, 1};
  ExpectRefusal(kernsmith_model_run(model, &input, 0, &output, 1), "1 inputs, but got 0");
  ExpectRefusal(kernsmith_model_run(model, &input, 1, &output, 1), "150528 bytes");
  kernsmith_model_destroy(model);
}

}  // namespace
