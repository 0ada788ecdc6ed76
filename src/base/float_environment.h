// The floating-point environment that every result assumes.
#pragma once

#include <cstdint>

namespace kernsmith {

// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. Afterwards the
// caller has its own modes and flags back. Every public call and every worker's task holds one.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment();
  ~DefaultFloatEnvironment();

  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

  // The processor's registers, as they were.
  struct Registers {
    uintptr_t control = 0;
    uintptr_t second = 0;  // x87's control word, or Arm's flags.

    bool operator==(const Registers&) const = default;
  };

 private:
  Registers saved_;
};

}  // namespace kernsmith
