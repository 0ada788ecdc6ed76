#include "src/operators/detection/suppression.h"

#include "src/operators/unary/portable_exp.h"

namespace kernsmith {

float Overlap(const Box& a, const Box& b) {
  const float area_a = (a.bottom - a.top) * (a.right - a.left);
  const float area_b = (b.bottom - b.top) * (b.right - b.left);
  if (area_a <= 0 || area_b <= 0) return 0;
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float shared = std::max(height, 0.0f) * std::max(width, 0.0f);
  return shared / (area_a + area_b - shared);
}

bool Survives(Candidate& candidate, const Box& box, std::span<const TakenBox> taken,
              const SuppressionRule& rule) {
  // The latest first: their scores are the nearest, so they are the likeliest to be neighbours.
  for (size_t i = taken.size(); i-- > candidate.compared;) {
    const float overlap = Overlap(box, taken[i].box);
    if (overlap >= rule.dropping_overlap) return false;
    if (rule.sigma > 0 && overlap > 0) {
      candidate.score *= static_cast<float>(PortableExp(-0.5f / rule.sigma * overlap * overlap));
      if (!(candidate.score > rule.score_threshold)) return false;
    }
  }
  candidate.compared = static_cast<uint32_t>(taken.size());
  return true;
}

}  // namespace kernsmith
