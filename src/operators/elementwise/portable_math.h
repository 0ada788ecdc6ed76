// The functions behind the tables for codes. C libraries round differently from one another; these
// use only IEEE arithmetic, so every platform gets one result. Relative errors are below 1e-10.
#pragma once

namespace kernsmith::portable {

double Exp(double x);
double ExpMinusOne(double x);
// Minus infinity unless x is positive.
double Log(double x);
double Logistic(double x);
double Tanh(double x);
// Their error is absolute, and grows by 1e-16 of x.
double Sin(double x);
double Cos(double x);
// The probability that a standard normal variable is below x.
double NormalDistribution(double x);

}  // namespace kernsmith::portable
