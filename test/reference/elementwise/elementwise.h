// The elementwise operations as they are defined, one element at a time.
#pragma once

#include <cstdint>

#include "kernsmith/binary.h"
#include "kernsmith/round.h"

namespace kernsmith::reference {

// The value of an f16, and the nearest f16 to a value.
double FromHalf(uint16_t half);
uint16_t ToHalf(double value);

// These include the clamp of `params`.
float BinaryFloat(BinaryOp op, float a, float b, const BinaryParams& params);
uint16_t BinaryHalf(BinaryOp op, uint16_t a, uint16_t b, const BinaryParams& params);
int32_t MultiplyInt32(int32_t a, int32_t b, const BinaryParams& params);
int32_t BinaryCode(BinaryOp op, int32_t a, int32_t b, const BinaryParams& params,
                   Requantization mode);

// How far a kernel may be from BinaryCode: 1 where that is the rounded real result, otherwise 0.
int32_t CodeTolerance(BinaryOp op, Requantization mode);

float Round(Rounding rounding, float x);

uint16_t FixedPointLog(uint32_t x, uint32_t input_shift, uint32_t output_scale);

}  // namespace kernsmith::reference
