// The last stage of an SSD detector: decodes boxes against their anchors, and keeps the best.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// Inputs, each float32, int8 or uint8:
//   encodings [batch, anchors, encoding_size]   y, x, log height, log width, and any more
//   scores    [batch, anchors, score_size]      the last `classes` count; one before is the
//   background anchors   [anchors, 4]                      y and x of the centre, height, width
// Outputs, float32, best first and then zeros, with n = most_detections * classes_per_detection:
//   boxes [batch, n, 4] (top, left, bottom, right), classes [batch, n], scores [batch, n], count
//   [batch]
struct DetectionParams {
  TensorFormat encodings, scores, anchors;
  size_t batch = 1;
  size_t anchor_count = 0;
  size_t encoding_size = 4;
  size_t score_size = 1;
  size_t classes = 1;  // At least 1.
  // What the four encodings are divided by.
  float y_scale = 1, x_scale = 1, height_scale = 1, width_scale = 1;

  float score_threshold = 0;    // The least score that is kept.
  float overlap_threshold = 1;  // The most overlap that is kept.
  size_t most_detections = 0;
  // If set, each class is suppressed apart and gives at most `most_per_class` detections. If not,
  // an anchor has the score of its best class, and is listed once for each of its best few.
  bool by_class = false;
  size_t most_per_class = 100;
  size_t classes_per_detection = 1;  // At least 1.
};

StepResult PlanDetections(const DetectionParams& params, const KernelChoice& choice);

}  // namespace kernsmith
