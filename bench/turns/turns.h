// Timing several pieces of work in short turns, so that a drifting clock rate slows all alike.
#pragma once

#include <functional>
#include <vector>

namespace kernsmith::bench {

struct Turns {
  int rounds = 15;
  double sample_seconds = 100e-6;  // A sample repeats the work for about this long, or runs once.
};

// For each side, its seconds a call in each round.
std::vector<std::vector<double>> TimeInTurns(const std::vector<std::function<void()>>& sides,
                                             Turns turns = {});

double Median(std::vector<double> samples);

}  // namespace kernsmith::bench
