#include "src/kernels/winograd/winograd_input.h"

#include <cfloat>
#include <cmath>
#include <deque>
#include <type_traits>
#include <vector>

#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

using Matrix = std::vector<std::vector<double>>;

// B', as docs/families/winograd.md gives it.
Matrix InputMatrix(size_t tile, double a, double b) {
  if (tile == 2) return {{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}};
  const double aa = a * a, bb = b * b;
  return {{aa * bb, 0, -aa - bb, 0, 1, 0}, {0, -a * bb, -bb, a, 1, 0},
          {0, a * bb, -bb, -a, 1, 0},      {0, -b * aa, -aa, b, 1, 0},
          {0, b * aa, -aa, -b, 1, 0},      {0, aa * bb, 0, -aa - bb, 0, 1}};
}

template <class Source, class Target>
void CheckRow(const WinogradInputKernel& kernel, size_t channels, Guard guard, Random& random) {
  constexpr bool kFloats = std::is_same_v<Source, float>;
  const Matrix matrix =
      kFloats ? InputMatrix(kernel.tile, 0.75, 1.5) : InputMatrix(kernel.tile, 1, 2);
  const size_t patch = matrix.size();
  WinogradInputArgs args = {.width = random.Int<size_t>(1, 12),
                            .channels = channels,
                            .first_column = random.Int(-7, 3),
                            .tiles = random.Int<size_t>(1, 3),
                            .tile_stride = channels,
                            .flip = random.Pick<uint8_t>({0, 0x80}),
                            .zero_point = random.Pick<uint8_t>({0, 255, 77})};
  args.position_stride = args.tiles * channels;
  std::deque<GuardedBuffer<Source>> rows;
  for (size_t y = 0; y < patch; ++y) {
    args.rows[y] = rows.emplace_back(args.width * channels, guard).data();
    for (Source& value : rows.back()) {
      if constexpr (kFloats) {
        value = random.Float(-2, 2);
      } else {
        value = random.Pick<uint8_t>({0, 127, 128, 255, random.Int<uint8_t>(0, 255)});
      }
    }
  }
  const auto number = [&](size_t y, ptrdiff_t x, size_t channel) -> double {
    if (x < 0 || static_cast<size_t>(x) >= args.width) return 0;
    const Source value = rows[y][static_cast<size_t>(x) * channels + channel];
    if constexpr (kFloats) {
      return value;
    } else {
      return (value ^ args.flip) - args.zero_point;
    }
  };
  const GuardedBuffer<Target> output(patch * patch * args.position_stride, guard);
  args.output = output.data();
  kernel.run(args);

  for (size_t i = 0; i < output.size(); ++i) {
    const size_t position = i / args.position_stride, tile = i / channels % args.tiles;
    double expected = 0, magnitude = 0;
    for (size_t y = 0; y < patch; ++y) {
      for (size_t x = 0; x < patch; ++x) {
        const auto column = args.first_column + static_cast<ptrdiff_t>(tile * kernel.tile + x);
        const double term = matrix[position / patch][y] * matrix[position % patch][x] *
                            number(y, column, i % channels);
        expected += term;
        magnitude += std::abs(term);
      }
    }
    ASSERT_NEAR(output[i], expected, kFloats ? 4 * FLT_EPSILON * magnitude : 0)
        << channels << " channels, tile " << tile << ", position " << position;
  }
}

}  // namespace

void CheckKernel(const WinogradInputKernel& kernel) {
  Random random;
  const size_t step = kernel.channels;
  for (const size_t channels : {step, step + 1, 2 * step - 1, 2 * step, 3 * step + 1}) {
    for (size_t turn = 0; turn < 4; ++turn) {
      if (kernel.output_type == DataType::kFloat32) {
        CheckRow<float, float>(kernel, channels, kBothGuards[turn % 2], random);
      } else {
        CheckRow<uint8_t, int16_t>(kernel, channels, kBothGuards[turn % 2], random);
      }
    }
  }
}

}  // namespace kernsmith::testing
