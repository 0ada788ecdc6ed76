// Greedy non-maximum suppression: takes boxes by falling score, and drops those that overlap one
// that it has taken.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace kernsmith {

struct Box {
  float top, left, bottom, right;
};

// The area that two boxes share over the area that they cover; 0 if either has none.
float Overlap(const Box& a, const Box& b);

struct Candidate {
  float score;  // Not NaN.
  uint32_t index;
  uint32_t compared = 0;  // With how many of the boxes taken.
};

struct TakenBox {
  Box box;
  float score;
  uint32_t index;
};

struct SuppressionRule {
  float dropping_overlap;  // This much, or more, drops a box.
  // If positive, a lesser overlap v multiplies the score by exp(-v^2 / (2 * sigma)), and the box is
  // dropped once that is no longer above `score_threshold`.
  float sigma = 0;
  float score_threshold = 0;
};

// Compares the candidate with the boxes that it has not met, and says whether it survives them.
bool Survives(Candidate& candidate, const Box& box, std::span<const TakenBox> taken,
              const SuppressionRule& rule);

// Fills the start of `taken`, and returns how much. Of equal scores the lower index goes first.
// It sorts, and calls box_of(index), only as far as it must.
template <class BoxOf>
size_t Suppress(std::span<Candidate> candidates, BoxOf box_of, const SuppressionRule& rule,
                std::span<TakenBox> taken) {
  const auto goes_later = [](const Candidate& a, const Candidate& b) {
    return a.score != b.score ? a.score < b.score : a.index > b.index;
  };
  const auto heap = candidates.begin();
  auto end = candidates.end();
  std::make_heap(heap, end, goes_later);
  size_t count = 0;
  while (end != heap && count < taken.size()) {
    std::pop_heap(heap, end, goes_later);
    Candidate& best = *--end;
    const Box box = box_of(best.index);
    const float score = best.score;
    if (!Survives(best, box, taken.first(count), rule)) continue;
    if (best.score == score) {
      taken[count++] = {box, score, best.index};
    } else {
      std::push_heap(heap, ++end, goes_later);
    }
  }
  return count;
}

}  // namespace kernsmith
