#include "test/reference/reduce/reduce.h"

#include <algorithm>
#include <cmath>

#include "test/reference/pooling/pooling.h"

namespace kernsmith::reference {
namespace {

int64_t High(int64_t a, int64_t b) { return (a * b + (1 << 30)) >> 31; }

int64_t ExpConstant(int log2_of_minus_x) {
  return std::llround(std::exp(-std::ldexp(1.0, log2_of_minus_x)) * 0x1p31);
}

}  // namespace

int64_t FixedPointExponential(int64_t difference, double beta_times_scale) {
  int exponent = 0;
  const double sigma = std::min(beta_times_scale * 0x1p26, 0x1p31 - 1);
  const int64_t multiplier = std::llround(std::frexp(sigma, &exponent) * 0x1p31);
  if (static_cast<double>(-difference) > std::ldexp(31.0, 26 - exponent)) return 0;
  const int64_t r = exponent < -31 ? 0 : ScaleFixedPoint(difference, multiplier, exponent);
  if (r == 0) return INT32_MAX;

  const int64_t b = (r & 0xFFFFFF) - 0x1000000;
  const int64_t t = 32 * b + (1 << 28);
  const int64_t t2 = High(t, t);
  const int64_t tail = High(DivideRounded(High(t2, t2), 4) + High(t2, t), 715827883) + t2;
  int64_t result = ExpConstant(-3) + High(ExpConstant(-3), t + DivideRounded(tail, 2));
  for (int k = -2; k <= 4; ++k) {
    if (((b - r) >> (26 + k)) % 2 == 1) result = High(result, ExpConstant(k));
  }
  return result;
}

std::vector<double> Softmax(const std::vector<float>& row, double beta) {
  const double largest = *std::max_element(row.begin(), row.end());
  std::vector<double> shares;
  double sum = 0;
  for (const float x : row) sum += shares.emplace_back(std::exp(beta * (x - largest)));
  for (double& share : shares) share /= sum;
  return shares;
}

std::vector<int32_t> QuantizedSoftmax(const std::vector<int32_t>& row, double beta_times_scale) {
  const int32_t largest = *std::max_element(row.begin(), row.end());
  std::vector<int64_t> exponentials;
  int64_t sum = 0;
  for (const int32_t code : row) {
    exponentials.push_back(FixedPointExponential(code - largest, beta_times_scale));
    sum += DivideRounded(exponentials.back(), 4096);
  }
  const int headroom = 31 - std::ilogb(static_cast<double>(sum));
  const auto half = static_cast<int64_t>(std::ldexp(static_cast<double>(sum), headroom - 1));
  int64_t w = 1515870810 + High(half, -1010580540);
  for (int i = 0; i < 3; ++i) w += 4 * High(w, (1 << 29) - High(half, w));
  const int64_t reciprocal = std::min<int64_t>(2 * w, INT32_MAX);

  std::vector<int32_t> shares;
  for (const int64_t exponential : exponentials) {
    const int64_t share =
        DivideRounded(High(reciprocal, exponential), int64_t{1} << (35 - headroom));
    shares.push_back(static_cast<int32_t>(std::min<int64_t>(share, 255)));
  }
  return shares;
}

std::vector<double> LogSoftmax(const std::vector<float>& row, double beta) {
  const double largest = *std::max_element(row.begin(), row.end());
  double sum = 0;
  for (const float x : row) sum += std::exp(beta * (x - largest));
  std::vector<double> logarithms(row.begin(), row.end());
  for (double& x : logarithms) x = beta * (x - largest) - std::log(sum);
  return logarithms;
}

std::vector<double> Normalize(const std::vector<float>& values, bool centers, double divisor,
                              double epsilon, double smallest_norm) {
  double mean = 0;
  for (const float x : values) mean += centers ? x / static_cast<double>(values.size()) : 0;
  double squares = 0;
  for (const float x : values) squares += (x - mean) * (x - mean);
  const double norm = std::max(std::sqrt(squares / divisor + epsilon), smallest_norm);
  std::vector<double> result(values.begin(), values.end());
  for (double& x : result) x = (x - mean) / norm;
  return result;
}

std::vector<double> Attend(const float* query, size_t key_count, size_t key_depth,
                           const Elements& keys, size_t value_depth, const Elements& values,
                           double scale, const float* mask) {
  std::vector<double> scores(key_count);
  for (size_t i = 0; i < key_count; ++i) {
    for (size_t d = 0; d < key_depth; ++d) scores[i] += scale * query[d] * keys(i, d);
    if (mask != nullptr) scores[i] += mask[i];
  }
  const double largest = *std::max_element(scores.begin(), scores.end());
  double sum = 0;
  for (double& score : scores) sum += score = std::exp(score - largest);
  std::vector<double> output(value_depth);
  for (size_t i = 0; i < key_count; ++i) {
    for (size_t d = 0; d < value_depth; ++d) output[d] += scores[i] / sum * values(i, d);
  }
  return output;
}

}  // namespace kernsmith::reference
