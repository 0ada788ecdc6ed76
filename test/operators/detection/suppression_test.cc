#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "src/operators/detection/detections.h"
#include "src/operators/detection/non_max_suppression.h"
#include "test/harness/environment.h"
#include "test/operators/base/run_step.h"

namespace kernsmith::testing {
namespace {

struct Taken {
  std::vector<int32_t> indices;
  std::vector<float> scores;
  int32_t count = -1;
};

Result<Taken> SuppressBoxes(const std::vector<float>& corners, const std::vector<float>& values,
                            size_t most, float overlap, float sigma = 0) {
  const StepResult step =
      PlanNonMaxSuppression({.boxes = values.size(), .most_taken = most, .soft = true});
  const GuardedBuffer<float> boxes(corners, Guard::kAfter), scores(values, Guard::kAfter);
  const GuardedBuffer<int32_t> indices(most, Guard::kAfter);
  const GuardedBuffer<float> taken_scores(most, Guard::kAfter);
  const float least_score = 0.1f;
  int32_t count = -1;
  const Status status =
      RunOnWorkers(**step, {boxes.data(), scores.data(), nullptr, &overlap, &least_score, &sigma},
                   {indices.data(), taken_scores.data(), &count}, 1);
  if (!status.ok()) return status;
  return Taken{indices.ToVector(), taken_scores.ToVector(), count};
}

// The first two overlap by a half, and the second has its corners swapped. The third is apart.
std::vector<float> ThreeBoxes() { return {0, 0, 1, 2, 1, 1, 0, 0, 5, 5, 6, 6}; }

TEST(NonMaxSuppressionTest, DropsFromTheThresholdUpAndPadsWithZeros) {
  const Result<Taken> taken = SuppressBoxes(ThreeBoxes(), {0.8f, 0.9f, 0.7f}, 4, 0.5f);
  EXPECT_EQ(taken->indices, (std::vector{1, 2, 0, 0}));
  EXPECT_EQ(taken->scores, (std::vector{0.9f, 0.7f, 0.0f, 0.0f}));
  EXPECT_EQ(taken->count, 2);
  EXPECT_EQ(SuppressBoxes(ThreeBoxes(), {0.8f, 0.9f, 0.7f}, 2, 0.51f)->indices,
            (std::vector{1, 0}));
}

TEST(NonMaxSuppressionTest, ASoftenedBoxWaitsItsTurn) {
  const Result<Taken> taken = SuppressBoxes(ThreeBoxes(), {0.8f, 0.9f, 0.7f}, 3, 1, 0.5f);
  EXPECT_EQ(taken->indices, (std::vector{1, 2, 0}));
  EXPECT_FLOAT_EQ(taken->scores[2], 0.8f * std::exp(-0.25f));
  EXPECT_TRUE(FailsWith(SuppressBoxes(ThreeBoxes(), {1, 1, 1}, 3, 1, -1), "sigma"));
}

TEST(NonMaxSuppressionTest, TakesOddBoxesOnceAndSkipsNanScores) {
  const std::vector<float> boxes = {1, 1, 1, 1, NAN, 0, 1, INFINITY, 0, 0, 1, 1};
  const Result<Taken> taken = SuppressBoxes(boxes, {0.5f, 0.5f, NAN}, 3, 0.5f, 0.5f);
  EXPECT_EQ(taken->indices, (std::vector{0, 1, 0}));
  EXPECT_EQ(taken->count, 2);
  EXPECT_EQ(SuppressBoxes({}, {}, 1, 0.5f)->count, 0);
}

struct Detected {
  std::vector<float> boxes, classes, scores, counts;
};

// Two images with three anchors, of which the first two coincide. The second image is background.
Detected Detect(bool by_class, size_t classes_per_detection) {
  const DetectionParams params = {.scores = {DataType::kInt8, 0.125f, -4},
                                  .batch = 2,
                                  .anchor_count = 3,
                                  .score_size = 3,
                                  .classes = 2,
                                  .y_scale = 10,
                                  .width_scale = 5,
                                  .score_threshold = 0.25f,
                                  .overlap_threshold = 0.5f,
                                  .most_detections = 3,
                                  .by_class = by_class,
                                  .classes_per_detection = classes_per_detection};
  std::vector<float> offsets(2 * 3 * 4);
  offsets[8] = 10;                   // The third moves down by its height,
  offsets[11] = 5 * std::log(2.0f);  // and is twice as wide.
  const GuardedBuffer<float> encodings(offsets, Guard::kAfter);
  const GuardedBuffer<float> anchors({1, 1, 2, 2, 1, 1, 2, 2, 8, 8, 2, 2}, Guard::kAfter);
  const GuardedBuffer<int8_t> scores(
      {4, 3, -4, 4, 1, 2, 4, -4, -2, 4, -4, -4, 4, -4, -4, 4, -4, -4}, Guard::kAfter);
  const size_t slots = params.batch * params.most_detections * classes_per_detection;
  const GuardedBuffer<float> boxes(4 * slots, Guard::kAfter), classes(slots, Guard::kAfter),
      best(slots, Guard::kAfter), counts(2, Guard::kAfter);
  EXPECT_TRUE(IsOk(RunOnWorkers(**PlanDetections(params, {TestCpu()}),
                                {encodings.data(), scores.data(), anchors.data()},
                                {boxes.data(), classes.data(), best.data(), counts.data()}, 2)));
  return {boxes.ToVector(), classes.ToVector(), best.ToVector(), counts.ToVector()};
}

using Floats = std::vector<float>;

TEST(DetectionsTest, AnAnchorCompetesWithItsBestClass) {
  const Detected found = Detect(false, 1);
  EXPECT_EQ(found.counts, (Floats{2, 0}));
  EXPECT_EQ(found.classes, (Floats{0, 1, 0, 0, 0, 0}));
  EXPECT_EQ(found.scores, (Floats{0.875f, 0.25f, 0, 0, 0, 0}));
  const Floats expected = {0, 0, 2, 2, 9, 6, 11, 10, 0, 0, 0, 0};
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_FLOAT_EQ(found.boxes[i], expected[i]);
}

TEST(DetectionsTest, AnAnchorMayListMoreClassesThanThereAre) {
  Detected found = Detect(false, 3);
  found.classes.resize(6);
  EXPECT_EQ(found.classes, (Floats{0, 1, 0, 1, 0, 0}));
}

TEST(DetectionsTest, ClassesDoNotSuppressOneAnother) {
  const Detected found = Detect(true, 1);
  EXPECT_EQ(found.counts, (Floats{3, 0}));
  EXPECT_EQ(found.classes, (Floats{0, 1, 1, 0, 0, 0}));
  EXPECT_EQ(found.scores, (Floats{0.875f, 0.75f, 0.25f, 0, 0, 0}));
}

}  // namespace
}  // namespace kernsmith::testing
