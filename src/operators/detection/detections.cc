#include "src/operators/detection/detections.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>

#include "src/configs/select.h"
#include "src/generated/reduce.h"
#include "src/operators/detection/order_key.h"
#include "src/operators/detection/suppression.h"
#include "src/operators/scratch/scratch_layout.h"
#include "src/operators/unary/portable_exp.h"

namespace kernsmith {
namespace {

float RealOf(float value, const TensorFormat& /*format*/) { return value; }
float RealOf(int32_t code, const TensorFormat& format) {
  return static_cast<float>(code - format.zero_point) * format.scale;
}

double RealAt(const void* tensor, size_t index, const TensorFormat& format) {
  if (format.type == DataType::kInt8)
    return RealOf(static_cast<const int8_t*>(tensor)[index], format);
  if (format.type == DataType::kUint8)
    return RealOf(static_cast<const uint8_t*>(tensor)[index], format);
  return static_cast<const float*>(tensor)[index];
}

double Exp(double x) {
  if (std::isnan(x)) return x;
  return x <= 0 ? PortableExp(x) : 1 / PortableExp(-x);
}

struct Detection {
  Box box;
  float score;
  uint32_t label;
};

// T is the type of the scores.
template <class T>
class DetectionStep final : public Step {
 public:
  DetectionStep(const DetectionParams& params, const KernelChoice& choice)
      : params_(params),
        maximum_(SelectOperation<ReduceKernel>(
            std::is_integral_v<T> ? ReduceOperation::kMaxBytes : ReduceOperation::kMaxFloats,
            choice)),
        rule_{.dropping_overlap =
                  std::nextafter(params.overlap_threshold, std::numeric_limits<float>::infinity())},
        slots_(params.most_detections * params.classes_per_detection),
        room_(std::min({params.anchor_count, params.most_detections,
                        params.by_class ? params.most_per_class : SIZE_MAX})),
        candidates_(layout_.Add<Candidate>({params.anchor_count})),
        best_scores_(layout_.Add<T>({params.anchor_count})),
        taken_(layout_.Add<TakenBox>({room_})),
        labels_(layout_.Add<uint32_t>({params.classes})),
        detections_(layout_.Add<Detection>({slots_})) {}

  Status Run(const StepArgs& args) const override {
    args.scheduler.Run(params_.batch, CostOfBytes(score_count() * sizeof(T)),
                       [&](ItemRange items, std::byte* scratch) {
                         for (size_t item = items.begin; item < items.end; ++item) {
                           const std::span detections(detections_.in(scratch), slots_);
                           std::ranges::fill(detections, Detection{});
                           const Image image = {args, item, scratch};
                           const size_t count = params_.by_class
                                                    ? DetectByClass(image, detections)
                                                    : DetectByAnchor(image, detections);
                           Write(image, detections, count);
                         }
                       });
    return {};
  }

  const KernelInfo* kernel() const override { return params_.by_class ? nullptr : &maximum_.info; }
  size_t scratch_bytes() const override { return layout_.bytes(); }
  // At worst, each candidate meets each box that is taken.
  double operations() const override {
    const double passes =
        params_.by_class ? score_count() : score_count() / static_cast<double>(params_.score_size);
    return score_count() + 16 * passes * static_cast<double>(params_.most_detections);
  }

 private:
  struct Image {
    const StepArgs& args;
    size_t item;
    std::byte* scratch;
  };

  double score_count() const {
    return static_cast<double>(params_.batch * params_.anchor_count * params_.score_size);
  }

  const T* ScoresOf(const Image& image, size_t anchor) const {
    return image.args.template input<T>(1) +
           (image.item * params_.anchor_count + anchor + 1) * params_.score_size - params_.classes;
  }

  Box Decode(const Image& image, size_t anchor) const {
    const auto encoding = [&](size_t i) {
      return RealAt(image.args.inputs[0],
                    (image.item * params_.anchor_count + anchor) * params_.encoding_size + i,
                    params_.encodings);
    };
    const auto prior = [&](size_t i) {
      return RealAt(image.args.inputs[2], 4 * anchor + i, params_.anchors);
    };
    const auto y = static_cast<float>(encoding(0) / params_.y_scale * prior(2) + prior(0));
    const auto x = static_cast<float>(encoding(1) / params_.x_scale * prior(3) + prior(1));
    const auto half_height =
        static_cast<float>(0.5 * Exp(encoding(2) / params_.height_scale) * prior(2));
    const auto half_width =
        static_cast<float>(0.5 * Exp(encoding(3) / params_.width_scale) * prior(3));
    return {y - half_height, x - half_width, y + half_height, x + half_width};
  }

  // Suppresses among the anchors whose score_of(anchor) is at least `least`.
  template <class ScoreOf>
  std::span<const TakenBox> Take(const Image& image, float least, ScoreOf score_of) const {
    Candidate* const candidates = candidates_.in(image.scratch);
    size_t count = 0;
    for (uint32_t anchor = 0; anchor < params_.anchor_count; ++anchor) {
      const float score = RealOf(score_of(anchor), params_.scores);
      if (score >= least) candidates[count++] = {score, anchor};
    }
    const std::span taken(taken_.in(image.scratch), room_);
    return taken.first(Suppress(
        {candidates, count}, [&](size_t anchor) { return Decode(image, anchor); }, rule_, taken));
  }

  size_t DetectByAnchor(const Image& image, std::span<Detection> detections) const {
    if (params_.anchor_count == 0) return 0;
    T* const best_scores = best_scores_.in(image.scratch);
    maximum_.run({.input = ScoresOf(image, 0),
                  .output = best_scores,
                  .rows = params_.anchor_count,
                  .columns = params_.classes,
                  .row_stride = params_.score_size,
                  .direction = ReduceDirection::kEachRow,
                  .flip = std::is_same_v<T, int8_t> ? uint8_t{0x80} : uint8_t{0}});
    const std::span taken =
        Take(image, params_.score_threshold, [&](size_t anchor) { return best_scores[anchor]; });
    const std::span labels(labels_.in(image.scratch), params_.classes);
    const std::span best = labels.first(std::min(params_.classes_per_detection, params_.classes));
    for (size_t i = 0; i < taken.size(); ++i) {
      const T* scores = ScoresOf(image, taken[i].index);
      std::iota(labels.begin(), labels.end(), 0);
      std::partial_sort(
          labels.begin(), labels.begin() + best.size(), labels.end(), [&](uint32_t a, uint32_t b) {
            return std::pair(OrderKey(scores[a]), b) > std::pair(OrderKey(scores[b]), a);
          });
      Detection* next = &detections[i * params_.classes_per_detection];
      for (const uint32_t label : best)
        *next++ = {taken[i].box, RealOf(scores[label], params_.scores), label};
    }
    return taken.size();
  }

  size_t DetectByClass(const Image& image, std::span<Detection> detections) const {
    const size_t most = params_.most_detections;
    size_t count = 0;
    for (uint32_t label = 0; label < params_.classes && most != 0; ++label) {
      // Once the list is full, a score that cannot enter it cannot suppress one that can.
      const float least = count == most ? detections[most - 1].score : params_.score_threshold;
      for (const TakenBox& taken :
           Take(image, least, [&](size_t anchor) { return ScoresOf(image, anchor)[label]; })) {
        size_t place = count;
        for (; place > 0 && detections[place - 1].score < taken.score; --place) {
          if (place < most) detections[place] = detections[place - 1];
        }
        if (place < most) detections[place] = {taken.box, taken.score, label};
        count = std::min(count + 1, most);
      }
    }
    return count;
  }

  void Write(const Image& image, std::span<const Detection> detections, size_t count) const {
    const StepArgs& args = image.args;
    size_t at = image.item * slots_;
    for (const auto& [box, score, label] : detections) {
      std::ranges::copy(std::array{box.top, box.left, box.bottom, box.right},
                        args.output<float>(0) + 4 * at);
      args.output<float>(1)[at] = static_cast<float>(label);
      args.output<float>(2)[at++] = score;
    }
    args.output<float>(3)[image.item] = static_cast<float>(count);
  }

  DetectionParams params_;
  const ReduceKernel& maximum_;
  SuppressionRule rule_;
  size_t slots_;
  size_t room_;  // For the boxes that one suppression takes.
  ScratchLayout layout_;
  ScratchArray<Candidate> candidates_;
  ScratchArray<T> best_scores_;
  ScratchArray<TakenBox> taken_;
  ScratchArray<uint32_t> labels_;
  ScratchArray<Detection> detections_;
};

}  // namespace

StepResult PlanDetections(const DetectionParams& params, const KernelChoice& choice) {
  if (params.scores.type == DataType::kInt8) return MakeStep<DetectionStep<int8_t>>(params, choice);
  if (params.scores.type == DataType::kUint8)
    return MakeStep<DetectionStep<uint8_t>>(params, choice);
  return MakeStep<DetectionStep<float>>(params, choice);
}

}  // namespace kernsmith
