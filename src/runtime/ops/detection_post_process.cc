// TFLite_Detection_PostProcess.

#include <cstdint>
#include <memory>

#include "src/base/sizes.h"
#include "src/operators/detection/detections.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

using enum DataType;

class DetectionPostProcess final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    node.ReadSize("num_classes", params_.classes);
    node.ReadSize("max_detections", params_.most_detections);
    node.ReadSize("max_classes_per_detection", params_.classes_per_detection);
    node.ReadSize("detections_per_class", params_.most_per_class);
    node.Read("use_regular_nms", params_.by_class);
    node.Read("nms_score_threshold", params_.score_threshold);
    node.Read("nms_iou_threshold", params_.overlap_threshold);
    node.Read("y_scale", params_.y_scale);
    node.Read("x_scale", params_.x_scale);
    node.Read("h_scale", params_.height_scale);
    node.Read("w_scale", params_.width_scale);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3, 0, 4));
    for (size_t i = 0; i < node.input_count(); ++i) {
      KERNSMITH_RETURN_IF_ERROR(
          node.ExpectType(node.input(i), {kFloat32, kInt8, kUint8}, "an input"));
    }
    for (size_t i = 0; i < node.output_count(); ++i) {
      KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.output(i), {kFloat32}, "an output"));
    }
    if (params_.most_detections == 0) return InvalidArgument("it lacks max_detections");
    if (!(params_.overlap_threshold > 0 && params_.overlap_threshold <= 1)) {
      return InvalidArgument("its nms_iou_threshold must be above 0 and at most 1");
    }
    return {};
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& encodings = node.input(0).shape;
    const Shape& scores = node.input(1).shape;
    const Shape& anchors = node.input(2).shape;
    if (encodings.size() != 3 || encodings[1] > INT32_MAX || encodings[2] < 4 ||
        anchors != Shape{encodings[1], 4}) {
      return InvalidArgument("boxes of ", encodings, " do not go with anchors of ", anchors);
    }
    const size_t batch = encodings[0], classes = params_.classes;
    if (scores != Shape{batch, anchors[0], classes} &&
        scores != Shape{batch, anchors[0], classes + 1}) {
      return InvalidArgument("scores of ", scores, " do not go with ", classes,
                             " classes and boxes of ", encodings);
    }
    const size_t slots =
        SaturatingProduct({params_.most_detections, params_.classes_per_detection});
    KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(Shape{batch, slots, 4}, 0));
    KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(Shape{batch, slots}, 1));
    KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(Shape{batch, slots}, 2));
    return node.SetOutputShape(Shape{batch}, 3);
  }

  StepResult Plan(const KernelContext& node) const override {
    DetectionParams params = params_;
    params.encodings = node.input(0).format;
    params.scores = node.input(1).format;
    params.anchors = node.input(2).format;
    params.batch = node.input(0).shape[0];
    params.anchor_count = node.input(0).shape[1];
    params.encoding_size = node.input(0).shape[2];
    params.score_size = node.input(1).shape[2];
    return PlanDetections(params, node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.is_batched(0) && node.is_batched(1) && !node.is_batched(2);
  }

 private:
  DetectionParams params_;
};

}  // namespace

std::unique_ptr<Operator> MakeDetectionPostProcess() {
  return std::make_unique<DetectionPostProcess>();
}

}  // namespace kernsmith
