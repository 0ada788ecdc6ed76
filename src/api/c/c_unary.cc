#include "kernsmith/fixed_point_log.h"
#include "kernsmith/round.h"
#include "src/api/c/common.h"

using namespace kernsmith;
using namespace kernsmith::c;

namespace {

Status CheckArrays(size_t count, const void* input, const void* output) {
  if (count > 0 && (input == nullptr || output == nullptr))
    return InvalidArgument("an array is null");
  return {};
}

}  // namespace

kernsmith_status kernsmith_round(int rounding, size_t count, const float* input, float* output) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(CheckArrays(count, input, output));
    KERNSMITH_ASSIGN_OR_RETURN(const Rounding mode,
                               ToEnum(rounding, Rounding::kTowardZero, "rounding"));
    Round(mode, count, input, output);
    return {};
  });
}

kernsmith_status kernsmith_fixed_point_log(size_t count, const uint32_t* input,
                                           uint32_t input_shift, uint32_t output_scale,
                                           uint16_t* output) {
  return Guard([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(CheckArrays(count, input, output));
    return FixedPointLog(count, input, input_shift, output_scale, output);
  });
}
