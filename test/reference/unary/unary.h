// Activation curves and softmax, on the C library's functions.
#pragma once

#include <cstdint>
#include <vector>

namespace kernsmith::reference {

double HardSwish(double x);
double Logistic(double x);
double Tanh(double x);

std::vector<double> Softmax(const std::vector<float>& row, double beta);

// TensorFlow Lite's fixed-point softmax of a row of codes, in 256ths from 0 to 255.
std::vector<int32_t> QuantizedSoftmax(const std::vector<int32_t>& row, double beta_times_scale);

}  // namespace kernsmith::reference
