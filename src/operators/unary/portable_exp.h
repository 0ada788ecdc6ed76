// The exponential behind the 8-bit tables.
#pragma once

namespace kernsmith {

// e^x for x <= 0, with a relative error below 1e-13, or 0 for x < -700. C libraries round exp
// differently from one another; this uses only IEEE arithmetic, so every platform gets one result.
double PortableExp(double x);

}  // namespace kernsmith
