// Seeded random numbers that are the same on every platform, as <random>'s distributions are not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace kernsmith {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed = 1) : state_(seed) {}

  uint64_t Bits() {
    uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

  // From min to max inclusive, which are less than 2^32 apart.
  template <class T>
  T Int(T min, T max) {
    const uint64_t span = static_cast<uint64_t>(max) - static_cast<uint64_t>(min) + 1;
    return static_cast<T>(static_cast<uint64_t>(min) + ((Bits() >> 32) * span >> 32));
  }

  float Float(float min, float max) {
    return min + (max - min) * (static_cast<float>(static_cast<uint32_t>(Bits() >> 40)) * 0x1p-24f);
  }

  template <class T>
  T Pick(std::initializer_list<T> options) {
    return options.begin()[Int<size_t>(0, options.size() - 1)];
  }

  template <class T>
  std::vector<T> Ints(size_t count, T min, T max) {
    std::vector<T> values(count);
    for (T& value : values) value = Int(min, max);
    return values;
  }

  std::vector<float> Floats(size_t count, float min, float max) {
    std::vector<float> values(count);
    for (float& value : values) value = Float(min, max);
    return values;
  }

 private:
  uint64_t state_;
};

}  // namespace kernsmith
