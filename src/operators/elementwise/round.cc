#include "kernsmith/round.h"

#include "src/configs/f32_round_config.h"

namespace kernsmith {

void Round(Rounding rounding, size_t count, const float* input, float* output) {
  F32RoundConfig(rounding).run(count, input, output);
}

}  // namespace kernsmith
