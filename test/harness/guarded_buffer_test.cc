#include "test/harness/guarded_buffer.h"

#include <gtest/gtest.h>

namespace kernsmith::testing {
namespace {

void Read(Guard guard, ptrdiff_t index) {
  const GuardedBuffer<int> buffer(10, guard);
  const volatile int* elements = buffer.data();
  [[maybe_unused]] const int value = elements[index];
}

void Write(Guard guard, ptrdiff_t index) {
  const GuardedBuffer<char> buffer(10, guard);
  buffer.data()[index] = 0;
}

TEST(GuardedBufferDeathTest, AFaultNamesTheBufferAndTheSide) {
  EXPECT_DEATH(Read(Guard::kAfter, 10),
               "byte 40, past the end of the buffer of 40 bytes from .*guarded_buffer_test.cc:9");
  EXPECT_DEATH(Read(Guard::kBefore, -1), "byte -4, before the start");
}

TEST(GuardedBufferDeathTest, SoDoesAWriteOnTheUnguardedSide) {
  EXPECT_DEATH(Write(Guard::kBefore, 12), "A write at byte 12, past the end");
  EXPECT_DEATH(Write(Guard::kAfter, -1), "A write at byte -1, before the start");
}

}  // namespace
}  // namespace kernsmith::testing
