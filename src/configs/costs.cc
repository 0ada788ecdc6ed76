#include "src/configs/costs.h"

namespace kernsmith {
namespace {

// Fitted on Zen 3 and Zen 4.
constexpr Costs kZen = {
    .call = 20,
    .lower_isa_factor = 1.02f,
    .l2_byte = 1.0f / 32,
    .far_byte = 1.0f / 16,
    .pack_call = 80,
    .pack_byte = 0.07f,
    .copy_byte = 0.09f,
    .interleave_byte = 0.135f,
    .transpose_byte = 0.2f,
    .windows = {.load = 0.6f,
                .load_issue = 0.05f,
                .step = 0.3f,
                .tile = 3,
                .store = 0.3f,
                .edge_row = 6,
                .matrix_unit_call = 1000,
                .join = 1,
                .clamp = 0.5f,
                .requantize = 1},
    .plain = {.load = 0.5f, .hidden_load = 0.125f, .tile = 8, .reduce = 1, .reduce_lane = 0.125f},
    .narrow = {.product_factor = 1.1f,
               .reduce = 1.5f,
               .repeat = 1,
               .repeat_single_pass = 1,
               .gather_row = 1.5f},
    .in_place = {.constant = 1.15f, .misaligned = 1, .strided = 1.12f, .beyond_l2 = 1.07f},
};

// Fitted on Ice Lake, where only these differ.
constexpr Costs kIceLake = [] {
  Costs costs = kZen;
  costs.narrow.repeat_single_pass = 0;  // The load does it.
  costs.in_place.misaligned = 1.18f;
  return costs;
}();

}  // namespace

const Costs& CostsOf(const Cpu& cpu) {
  return Describe(cpu.microarchitecture).factors == Microarchitecture::kIceLake ? kIceLake : kZen;
}

}  // namespace kernsmith
