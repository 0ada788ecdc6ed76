#include "src/base/load_balancer.h"

#include <algorithm>
#include <span>

namespace kernsmith {
namespace {

// Shorter pieces show the cost of starting, not the speed of the core.
constexpr double kMinSeconds = 4e-6;
// The weight of the newest measurement. Bounds keep one interruption from starving a thread.
constexpr double kLearningRate = 0.25;
constexpr double kMinSpeed = 0.5, kMaxSpeed = 1.5;

}  // namespace

void LoadBalancer::Cut(size_t workers, uint64_t count) {
  const std::span pieces(pieces_.data(), workers);
  double total = 0, so_far = 0;
  for (const Piece& piece : pieces) total += piece.speed;
  uint64_t begin = 0;
  for (Piece& piece : pieces) {
    so_far += piece.speed;
    const double cut = so_far / total * static_cast<double>(count) + 0.5;
    piece.begin = begin;
    piece.end = begin = std::min(static_cast<uint64_t>(cut), count);
  }
  pieces.back().end = count;
}

void LoadBalancer::Learn(size_t workers) {
  const std::span pieces(pieces_.data(), workers);
  const auto rate = [](const Piece& piece) {
    return static_cast<double>(piece.end - piece.begin) / piece.seconds;
  };
  double average = 0;
  for (const Piece& piece : pieces) {
    if (piece.seconds < kMinSeconds || piece.begin == piece.end) return;
    average += rate(piece) / static_cast<double>(workers);
  }
  for (Piece& piece : pieces) {
    const double seen = std::clamp(rate(piece) / average, kMinSpeed, kMaxSpeed);
    piece.speed += kLearningRate * (seen - piece.speed);
  }
}

}  // namespace kernsmith
