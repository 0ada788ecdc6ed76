// Softmax, norms and attention, in double on the C library's functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace kernsmith::reference {

std::vector<double> Softmax(const std::vector<float>& row, double beta);
std::vector<double> LogSoftmax(const std::vector<float>& row, double beta);

// TensorFlow Lite's fixed-point softmax of a row of codes, in 256ths from 0 to 255, and the
// exponential in it, of a code less the row's largest.
std::vector<int32_t> QuantizedSoftmax(const std::vector<int32_t>& row, double beta_times_scale);
int64_t FixedPointExponential(int64_t difference, double beta_times_scale);

std::vector<double> Normalize(const std::vector<float>& values, bool centers, double divisor,
                              double epsilon, double smallest_norm);

// The output of one query. The mask may be null.
using Elements = std::function<float(size_t key, size_t element)>;
std::vector<double> Attend(const float* query, size_t key_count, size_t key_depth,
                           const Elements& keys, size_t value_depth, const Elements& values,
                           double scale, const float* mask);

}  // namespace kernsmith::reference
