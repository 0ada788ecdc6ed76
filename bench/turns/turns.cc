#include "bench/turns/turns.h"

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace kernsmith::bench {
namespace {

double SecondsACall(const std::function<void()>& work, size_t calls) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t call = 0; call < calls; ++call) work();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(calls);
}

size_t CallsASample(const std::function<void()>& work, double sample_seconds) {
  size_t calls = 1;
  while (SecondsACall(work, calls) * static_cast<double>(calls) < sample_seconds / 1.5) calls *= 2;
  return calls;
}

}  // namespace

std::vector<std::vector<double>> TimeInTurns(const std::vector<std::function<void()>>& sides,
                                             Turns turns) {
  std::vector<size_t> calls;
  calls.reserve(sides.size());
  for (const auto& side : sides) {
    side();  // A first call may compile code or touch fresh pages.
    calls.push_back(CallsASample(side, turns.sample_seconds));
  }
  std::vector<std::vector<double>> samples(sides.size());
  for (int round = 0; round < turns.rounds; ++round) {
    for (size_t i = 0; i < sides.size(); ++i) {
      // Otherwise each side would find the caches as the one before it left them.
      sides[i]();
      samples[i].push_back(SecondsACall(sides[i], calls[i]));
    }
  }
  return samples;
}

double Median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

}  // namespace kernsmith::bench
