#include "src/operators/fft/real_fft.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/fft.h"

namespace kernsmith {
namespace {

// Transforms of one length, with the tables that the kernel needs.
struct Transforms {
  size_t length;
  size_t signals;
  const FftKernel* kernel;
  std::vector<uint32_t> point_of_sample;
  std::vector<float> twiddles;

  Transforms(size_t samples, size_t count, const KernelChoice& choice)
      : length(count == 0 ? 1 : samples), signals(count), point_of_sample(length) {
    // Idle lanes are not quite free: they take room in the cache.
    kernel = SelectKernel<FftKernel>(
        choice, [](const FftKernel&) { return true; },
        [&](const FftKernel& k) {
          return static_cast<double>(DivideRoundUp(signals, k.lanes)) *
                 static_cast<double>(16 + k.lanes);
        });
    for (size_t n = 1; n < length; ++n)
      point_of_sample[n] = point_of_sample[n / 2] / 2 + n % 2 * (length / 2);
    twiddles.reserve(4 * length);
    for (size_t k = 0; k < 2 * length; ++k) {
      const double angle = -std::numbers::pi * static_cast<double>(k) / static_cast<double>(length);
      twiddles.insert(twiddles.end(),
                      {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
    }
  }

  size_t point_floats() const { return 2 * kernel->lanes; }
  size_t scratch_bytes() const {
    return SaturatingProduct({length + 1, point_floats(), sizeof(float)});
  }
  double operations() const {
    return 5.0 * static_cast<double>(signals) * static_cast<double>(length) *
           static_cast<double>(std::bit_width(length));
  }

  // Calls load(signal, lane), runs the kernel and calls store(signal, lane), a vector of signals at
  // a time. `lane` is the signal's first real part, and starts as zeros.
  template <class Load, class Store>
  void Run(Scheduler& scheduler, bool real, Load load, Store store) const {
    const size_t lanes = kernel->lanes;
    scheduler.Run(DivideRoundUp(signals, lanes), operations() / 16,
                  [&](ItemRange groups, std::byte* scratch) {
                    auto* const points = reinterpret_cast<float*>(scratch);
                    for (size_t first = groups.begin * lanes; first < groups.end * lanes;
                         first += lanes) {
                      const size_t count = std::min(lanes, signals - first);
                      std::fill_n(points, length * point_floats(), 0.0f);
                      for (size_t i = 0; i < count; ++i) load(first + i, points + i);
                      kernel->run({length, points, twiddles.data(), real});
                      for (size_t i = 0; i < count; ++i) store(first + i, points + i);
                    }
                  });
  }

  // Copies complex numbers that are `stride` floats apart into a lane, and out of one.
  void LoadLane(const float* samples, size_t count, size_t stride, float* lane) const {
    const size_t lanes = kernel->lanes;
    for (size_t n = 0; n < count; ++n) {
      float* const point = lane + point_of_sample[n] * 2 * lanes;
      point[0] = samples[n * stride];
      point[lanes] = samples[n * stride + 1];
    }
  }
  void StoreLane(const float* lane, size_t count, size_t stride, float* bins) const {
    const size_t lanes = kernel->lanes;
    for (size_t k = 0; k < count; ++k) {
      bins[k * stride] = lane[2 * k * lanes];
      bins[k * stride + 1] = lane[(2 * k + 1) * lanes];
    }
  }
};

class RealFftStep final : public Step {
 public:
  RealFftStep(const RealFftParams& params, const KernelChoice& choice)
      : params_(params),
        bins_(params.width / 2 + 1),
        rows_(DivideRoundUp(params.width, 2), params.batch * params.height, choice),
        columns_(params.height, params.height > 1 ? params.batch * bins_ : 0, choice) {}

  Status Run(const StepArgs& args) const override {
    const auto* const input = args.input<float>();
    auto* const output = args.output<float>();
    const size_t row_floats = 2 * bins_;
    rows_.Run(
        args.scheduler, true, [&](size_t row, float* lane) { LoadRow(input, row, lane); },
        [&](size_t row, const float* lane) {
          rows_.StoreLane(lane, bins_, 2, output + row * row_floats);
        });

    const size_t height = params_.height;
    const auto top_of = [&](size_t column) {
      return output + column / bins_ * height * row_floats + column % bins_ * 2;
    };
    columns_.Run(
        args.scheduler, false,
        [&](size_t column, float* lane) {
          columns_.LoadLane(top_of(column), height, row_floats, lane);
        },
        [&](size_t column, const float* lane) {
          columns_.StoreLane(lane, height, row_floats, top_of(column));
        });
    return {};
  }

  const KernelInfo* kernel() const override { return &rows_.kernel->info; }
  size_t scratch_bytes() const override {
    return std::max(rows_.scratch_bytes(), columns_.scratch_bytes());
  }
  double operations() const override { return rows_.operations() + columns_.operations(); }

 private:
  void LoadRow(const float* input, size_t row, float* lane) const {
    const size_t y = row % params_.height;
    if (y >= params_.input_height) return;
    const float* samples =
        input + (row / params_.height * params_.input_height + y) * params_.input_width;
    const size_t count = std::min(params_.width, params_.input_width);
    rows_.LoadLane(samples, count / 2, 2, lane);
    if (count % 2 == 1)
      lane[rows_.point_of_sample[count / 2] * rows_.point_floats()] = samples[count - 1];
  }

  RealFftParams params_;
  size_t bins_;
  Transforms rows_;  // Each pair of real samples is one complex one.
  Transforms columns_;
};

}  // namespace

StepResult PlanRealFft(const RealFftParams& params, const KernelChoice& choice) {
  return MakeStep<RealFftStep>(params, choice);
}

}  // namespace kernsmith
