// Activation curves, on the C library's functions.
#pragma once

#include <cstdint>

namespace kernsmith::reference {

double HardSwish(double x);
double Logistic(double x);
double Tanh(double x);
double Gelu(double x);
double Sin(double x);
double Cos(double x);

double FromBfloat(uint16_t bits);
uint16_t ToBfloat(double value);

}  // namespace kernsmith::reference
