#include "kernsmith/fixed_point_log.h"

#include "src/base/errors.h"
#include "src/configs/select.h"
#include "src/generated/u32_vlog.h"

namespace kernsmith {

Status FixedPointLog(size_t count, const uint32_t* input, uint32_t input_shift,
                     uint32_t output_scale, uint16_t* output) {
  if (input_shift >= 32) {
    return InvalidArgument("the input shift is ", input_shift, "; it must be below 32");
  }
  static const U32VlogKernel& kernel = SelectKernel<U32VlogKernel>({HostCpu()});
  kernel.run(count, input, input_shift, output_scale, output);
  return {};
}

}  // namespace kernsmith
