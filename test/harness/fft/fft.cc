#include "src/kernels/fft/fft.h"

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "src/base/random.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

using Signal = std::vector<std::complex<double>>;

Signal RootsOfUnity(size_t count) {
  Signal roots(count);
  for (size_t k = 0; k < count; ++k) {
    roots[k] = std::polar(
        1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(count));
  }
  return roots;
}

Signal TransformByDefinition(const Signal& signal) {
  const Signal roots = RootsOfUnity(signal.size());
  Signal bins(signal.size());
  for (size_t k = 0; k < bins.size(); ++k) {
    for (size_t n = 0; n < signal.size(); ++n) bins[k] += signal[n] * roots[k * n % roots.size()];
  }
  return bins;
}

size_t ReverseBits(size_t index, size_t length) {
  size_t reversed = 0;
  for (; length > 1; length /= 2, index /= 2) reversed = 2 * reversed + index % 2;
  return reversed;
}

void Check(const FftKernel& kernel, size_t length, bool real, Guard guard, Random& random) {
  SCOPED_TRACE(::testing::Message() << length << (real ? " pairs of reals" : " complex samples"));
  const size_t lanes = kernel.lanes, bins = length + (real ? 1 : 0);
  std::vector<float> roots;
  for (const std::complex<double> root : RootsOfUnity(2 * length)) {
    roots.insert(roots.end(), {static_cast<float>(root.real()), static_cast<float>(root.imag())});
  }
  const GuardedBuffer<float> twiddles(roots, guard);
  const std::vector<float> samples = random.Floats(2 * lanes * bins, -1, 1);
  const GuardedBuffer<float> points(samples, guard);
  kernel.run({length, points.data(), twiddles.data(), real});

  const double tolerance = 2e-6 * std::sqrt(static_cast<double>(length));
  for (size_t lane = 0; lane < lanes; ++lane) {
    Signal signal;
    for (size_t n = 0; n < length; ++n) {
      const float* sample = &samples[2 * ReverseBits(n, length) * lanes + lane];
      signal.emplace_back(sample[0], real ? 0 : sample[lanes]);
      if (real) signal.emplace_back(sample[lanes]);
    }
    const Signal expected = TransformByDefinition(signal);
    for (size_t k = 0; k < bins; ++k) {
      ASSERT_NEAR(points[2 * k * lanes + lane], expected[k].real(), tolerance) << "bin " << k;
      ASSERT_NEAR(points[(2 * k + 1) * lanes + lane], expected[k].imag(), tolerance) << "bin " << k;
    }
  }
}

}  // namespace

void CheckKernel(const FftKernel& kernel) {
  Random random;
  for (size_t length = 1; length <= 128; length *= 2) {
    for (const Guard guard : kBothGuards) {
      ASSERT_NO_FATAL_FAILURE(Check(kernel, length, false, guard, random));
      ASSERT_NO_FATAL_FAILURE(Check(kernel, length, true, guard, random));
    }
  }
}

}  // namespace kernsmith::testing
