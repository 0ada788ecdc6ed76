#include "src/operators/detection/non_max_suppression.h"

#include <algorithm>
#include <cstdint>

#include "src/base/errors.h"
#include "src/operators/detection/suppression.h"
#include "src/operators/scratch/scratch_layout.h"

namespace kernsmith {
namespace {

enum Input : uint8_t { kBoxes, kScores, kMostTaken, kOverlapThreshold, kScoreThreshold, kSigma };

Box Upright(const float* corners) {
  const auto [top, bottom] = std::minmax(corners[0], corners[2]);
  const auto [left, right] = std::minmax(corners[1], corners[3]);
  return {top, left, bottom, right};
}

class NonMaxSuppressionStep final : public Step {
 public:
  explicit NonMaxSuppressionStep(const NonMaxSuppressionParams& params)
      : params_(params),
        room_(std::min(params.boxes, params.most_taken)),
        candidates_(layout_.Add<Candidate>({params.boxes})),
        taken_(layout_.Add<TakenBox>({room_})) {}

  Status Run(const StepArgs& args) const override {
    const SuppressionRule rule = {.dropping_overlap = *args.input<float>(kOverlapThreshold),
                                  .sigma = params_.soft ? *args.input<float>(kSigma) : 0,
                                  .score_threshold = *args.input<float>(kScoreThreshold)};
    if (!(rule.sigma >= 0)) return InvalidArgument("its sigma is negative or NaN");
    args.scheduler.Run(
        1, 0, [&](ItemRange, std::byte* scratch) { Write(Take(args, rule, scratch), args); });
    return {};
  }

  size_t scratch_bytes() const override { return layout_.bytes(); }
  // At worst, each box meets each that is taken.
  double operations() const override {
    return static_cast<double>(params_.boxes) * (1 + 16 * static_cast<double>(room_));
  }

 private:
  std::span<const TakenBox> Take(const StepArgs& args, const SuppressionRule& rule,
                                 std::byte* scratch) const {
    const auto* const scores = args.input<float>(kScores);
    const auto* const corners = args.input<float>(kBoxes);
    Candidate* const candidates = candidates_.in(scratch);
    const float threshold = rule.score_threshold;
    size_t count = 0;
    for (uint32_t i = 0, boxes = params_.boxes; i < boxes; ++i) {
      if (scores[i] > threshold) candidates[count++] = {scores[i], i};
    }
    const std::span taken(taken_.in(scratch), room_);
    const auto box_of = [&](size_t index) { return Upright(corners + 4 * index); };
    return taken.first(Suppress({candidates, count}, box_of, rule, taken));
  }

  void Write(std::span<const TakenBox> taken, const StepArgs& args) const {
    for (size_t i = 0; i < params_.most_taken; ++i) {
      const TakenBox box = i < taken.size() ? taken[i] : TakenBox{};
      args.output<int32_t>(0)[i] = static_cast<int32_t>(box.index);
      if (params_.soft) args.output<float>(1)[i] = box.score;
    }
    *args.output<int32_t>(params_.soft ? 2 : 1) = static_cast<int32_t>(taken.size());
  }

  NonMaxSuppressionParams params_;
  size_t room_;
  ScratchLayout layout_;
  ScratchArray<Candidate> candidates_;
  ScratchArray<TakenBox> taken_;
};

}  // namespace

StepResult PlanNonMaxSuppression(const NonMaxSuppressionParams& params) {
  return MakeStep<NonMaxSuppressionStep>(params);
}

}  // namespace kernsmith
