// The factor that takes one output channel's accumulator to the output's scale.
#pragma once

namespace kernsmith {

// Both are finite and not negative. The modes round the factor differently, hence two.
struct ChannelScale {
  float single;    // For fp32 and rndnu.
  double precise;  // For tflite.
};

}  // namespace kernsmith
