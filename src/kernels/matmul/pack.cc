#include "src/kernels/matmul/pack.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "src/base/sizes.h"
#include "src/kernels/matmul/chunk.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith {
namespace {

using chunk::Chunk;
using simd::StoreUnaligned;
using Order = OperandLayout::Order;

// Only Arm tiles are no multiple of a chunk wide. Elsewhere their fast paths would be 8 KB unused.
#if defined(__arm__) || defined(__aarch64__)
constexpr bool kHasRaggedPanels = true;
#else
constexpr bool kHasRaggedPanels = false;
#endif

// Yields Offset(line, 0) for one line after another, without dividing.
class LineWalk {
 public:
  explicit LineWalk(const OperandLayout& layout)
      : group_(layout.group),
        panel_row_(layout.order == Order::kSlabs ? SIZE_MAX : layout.width * layout.group),
        stride_(layout.stride) {}

  size_t Next() {
    const size_t offset = panel_ + within_;
    within_ += group_;
    if (within_ == panel_row_) {
      panel_ += stride_;
      within_ = 0;
    }
    return offset;
  }

 private:
  size_t group_;
  size_t panel_row_;
  size_t stride_;
  size_t panel_ = 0;
  size_t within_ = 0;
};

// Methods copy what their loops use into locals: a store of bytes might alias the members.
template <class Convert>
struct Packer {
  using Source = typename Convert::Source;
  using Target = typename Convert::Target;
  static constexpr size_t kChunk = chunk::kBytes / sizeof(Target);
  // The group that fills a 32-bit lane, as nearly every kernel's does.
  static constexpr size_t kLaneGroup = 4 / sizeof(Target);

  Convert convert;
  const OperandLayout& from;
  const Source* source;
  size_t lines;
  size_t depth;
  const OperandLayout& to;
  Target* target;

  void Pack() const {
    if (from.IsRows() && to.IsRows()) return CopyRuns(lines, depth);
    if (from.order == to.order && from.width == to.width && from.group == to.group) {
      if (to.order == Order::kSlabs) return CopyRuns(depth / to.group, lines * to.group);
      return CopyRuns(lines / to.width, depth * to.width);
    }
    if (from.order == Order::kSlabs && from.group == 1) {
      if (to.IsRows()) return TransposeSlabs();
      if (to.group == kLaneGroup && to.width % kChunk == 0) return InterleaveSlabs<kLaneGroup>();
      if (to.group == 1) return SplitSlabs();
      if constexpr (kHasRaggedPanels && kLaneGroup > 1) {
        if (to.group == kLaneGroup && to.width % 4 == 0) return InterleaveSlabs<kLaneGroup, true>();
      }
      if constexpr (kHasRaggedPanels && sizeof(Target) == 1) {
        if (to.group == 8 && to.width % 2 == 0) return InterleaveSlabs<8, true>();
      }
    } else if (to.group == kLaneGroup && !to.IsRows()) {
      if (from.IsRows() && to.width % 4 == 0) return TransposeRows();
      if constexpr (kLaneGroup > 1) {
        if (from.width == 4 && to.width == 4) return InterleaveBlocks<4>();
        if (from.width == 8 && to.width == 8) return InterleaveBlocks<8>();
      }
    }
    PackElements(0);
  }

  size_t PaddedDepth() const { return to.order == Order::kSlabs ? depth : to.stride / to.width; }

  // The same order on both sides: `runs` runs of `length` elements.
  void CopyRuns(size_t runs, size_t length) const {
    const size_t padding = to.stride - length;
    if (from.stride == length && padding == 0) {
      return CopyRun(convert, source, runs * length, target);
    }
    for (size_t run = 0; run < runs; ++run) {
      Target* const out = target + run * to.stride;
      CopyRun(convert, source + run * from.stride, length, out);
      if (padding != 0) std::memset(out + length, 0, padding * sizeof(Target));
    }
  }

  KERNSMITH_INLINE void CopyRun(Convert convert, const Source* in, size_t count, Target* out) {
    if (count < kChunk) {
      for (size_t i = 0; i < count; ++i) out[i] = convert.One(in + i);
      return;
    }
    size_t i = 0;
    for (; i + 4 * kChunk <= count; i += 4 * kChunk) {
      KERNSMITH_UNROLL
      for (size_t j = 0; j < 4 * kChunk; j += kChunk) {
        StoreUnaligned(out + i + j, convert.Load(in + i + j, kChunk));
      }
    }
    for (; i < count; i += kChunk) {
      const size_t at = std::min(i, count - kChunk);  // The last chunk overlaps.
      StoreUnaligned(out + at, convert.Load(in + at, kChunk));
    }
  }

  // Loads `count` elements from each of `live` runs, and zeros for the other runs.
  template <size_t kRuns>
  KERNSMITH_INLINE void LoadRuns(Convert convert, const Source* in, size_t stride, size_t live,
                                 size_t count, Chunk (&chunks)[kRuns]) {
    KERNSMITH_UNROLL
    for (size_t run = 0; run < kRuns; ++run) {
      chunks[run] = run < live ? convert.Load(in + run * stride, count) : Chunk{};
    }
  }

  // Row-major B into panels, reading it in address order. With kRagged, a chunk's lines may fall
  // into more than one panel.
  template <size_t kGroup, bool kRagged = false>
  void InterleaveSlabs() const {
    const Packer self = *this;
    const size_t in_stride = from.stride;
    const size_t panel_row = to.width * kGroup;
    const size_t panel_gap = to.stride - panel_row;
    const size_t padded_depth = PaddedDepth();
    // Kernels load whole vectors, of at most 16 lanes, so the rest of the last panel can be left.
    const size_t padded_lines = std::min(RoundUp(lines, 16), RoundUp(lines, to.width));
    for (size_t k = 0; k < padded_depth; k += kGroup) {
      const size_t live = k < self.depth ? self.depth - k : 0;
      const Source* const in = self.source + (live != 0 ? k * in_stride : 0);
      Target* out = self.target + k / kGroup * panel_row;
      size_t room = panel_row;
      size_t line = 0;
      const auto put = [&](Chunk(&chunks)[kGroup], size_t chunk_count) {
        chunk::Interleave<Target>(chunks);
        KERNSMITH_UNROLL
        for (size_t i = 0; i < kGroup; ++i) {
          if (i == chunk_count) return;
          if ((kRagged || i == 0) && room == 0) {
            out += panel_gap;
            room = panel_row;
          }
          StoreUnaligned(out, chunks[i]);
          out += kChunk;
          room -= kChunk;
        }
      };
      Chunk chunks[kGroup];
      for (; live >= kGroup && line + kChunk <= self.lines; line += kChunk) {
        LoadRuns(self.convert, in + line, in_stride, kGroup, kChunk, chunks);
        put(chunks, kGroup);
      }
      for (; line < padded_lines; line += kChunk) {
        const size_t first = std::min(line, self.lines);
        LoadRuns(self.convert, in + first, in_stride, line < self.lines ? live : 0,
                 std::min(kChunk, self.lines - first), chunks);
        put(chunks, (padded_lines - line) * kGroup / kChunk);
      }
    }
  }

  // Row-major B into panels of group 1 and any width.
  void SplitSlabs() const {
    for (size_t line = 0; line < lines; line += to.width) {
      const size_t count = std::min(to.width, lines - line);
      Target* const panel = target + to.Offset(line, 0);
      if (count < to.width || PaddedDepth() > depth) {
        std::memset(panel, 0, to.stride * sizeof(Target));
      }
      for (size_t k = 0; k < depth; ++k) {
        CopyRun(convert, source + k * from.stride + line, count, panel + k * to.width);
      }
    }
  }

  // Transposed A, or row-major B for an inner product, into rows.
  void TransposeSlabs() const {
    const Packer self = *this;
    const size_t in_stride = from.stride;
    const size_t out_stride = to.stride;
    const size_t whole_depth = depth / kChunk * kChunk;
    for (size_t line = 0; line < self.lines; line += kChunk) {
      const size_t count = std::min(kChunk, self.lines - line);
      // A chunk that runs on into the next slab is cheaper to load than part of one.
      const size_t readable = (self.depth - 1) * in_stride + self.lines;
      for (size_t k = 0; k < whole_depth; k += kChunk) {
        const size_t first = k * in_stride + line;
        Chunk chunks[kChunk];
        if (count == kChunk ||
            (in_stride == self.lines && first + (kChunk - 1) * in_stride + kChunk <= readable)) {
          LoadRuns(self.convert, self.source + first, in_stride, kChunk, kChunk, chunks);
        } else {
          for (size_t i = 0; i < kChunk; ++i) {
            chunks[i] = self.convert.Load(self.source + first + i * in_stride, count);
          }
        }
        chunk::Interleave<Target>(chunks);
        KERNSMITH_UNROLL
        for (size_t i = 0; i < kChunk; ++i) {
          if (i < count) StoreUnaligned(self.target + (line + i) * out_stride + k, chunks[i]);
        }
      }
    }
    for (size_t k = whole_depth; k < out_stride; ++k) {
      for (size_t line = 0; line < self.lines; ++line) {
        self.target[line * out_stride + k] =
            k < self.depth ? self.convert.One(self.source + k * in_stride + line) : Target{0};
      }
    }
  }

  // Transposed B into panels, four lines by four groups at a time.
  void TransposeRows() const {
    const Packer self = *this;
    const size_t in_stride = from.stride;
    const size_t width = to.width;
    const size_t whole_depth = depth / kChunk * kChunk;
    for (size_t line = 0; line < RoundUp(self.lines, width); line += 4) {
      const size_t live = line < self.lines ? self.lines - line : 0;
      const Source* const in = self.source + (live != 0 ? line * in_stride : 0);
      Target* const out = self.target + to.Offset(line, 0);
      for (size_t k = 0; k < whole_depth; k += kChunk) {
        Chunk chunks[4];
        LoadRuns(self.convert, in + k, in_stride, live, kChunk, chunks);
        chunk::Interleave<uint32_t>(chunks);
        KERNSMITH_UNROLL
        for (size_t i = 0; i < 4; ++i) {
          StoreUnaligned(out + (k + i * kLaneGroup) * width, chunks[i]);
        }
      }
    }
    PackElements(whole_depth);
  }

  // A in an MK layout: its panels stay, and within each the depths of a group come together.
  template <size_t kWidth>
  void InterleaveBlocks() const {
    const Packer self = *this;
    for (size_t panel = 0; panel < self.lines / kWidth; ++panel) {
      const Source* const in = self.source + panel * from.stride;
      Target* const out = self.target + panel * to.stride;
      for (size_t i = 0; i < self.depth * kWidth; i += kWidth * kLaneGroup) {
        Chunk chunks[kWidth / 4];
        LoadRuns(self.convert, in + i, kChunk, kWidth / 4, kChunk, chunks);
        KERNSMITH_UNROLL
        for (size_t joined = 1; joined < kLaneGroup; joined *= 2) {
          if constexpr (kWidth == 4) {
            chunks[0] = chunk::Zip<Target, 0>(chunks[0], Chunk{chunks[0][1], chunks[0][1]});
          } else {
            chunk::Interleave<Target>(chunks);
          }
        }
        std::memcpy(out + i, chunks, sizeof(chunks));
      }
    }
  }

  // Any order into any other, from `first_depth` on.
  void PackElements(size_t first_depth) const {
    const size_t padded_lines = RoundUp(lines, to.width);
    for (size_t k = first_depth, end = PaddedDepth(); k < end; ++k) {
      const size_t in = from.Offset(0, k);
      const size_t out = to.Offset(0, k);
      LineWalk read(from);
      LineWalk write(to);
      for (size_t line = 0; line < padded_lines; ++line) {
        const bool inside = line < lines && k < depth;
        target[out + write.Next()] = inside ? convert.One(source + in + read.Next()) : Target{0};
      }
    }
  }
};

template <class Convert>
void PackWith(Convert convert, const OperandLayout& from, const void* source, size_t lines,
              size_t depth, const OperandLayout& to, void* target) {
  Packer<Convert>{convert, from, static_cast<const typename Convert::Source*>(source), lines,
                  depth,   to,   static_cast<typename Convert::Target*>(target)}
      .Pack();
}

// What makes a code of this 8-bit type unsigned, by exclusive or and equally by addition.
uint8_t SignBit(DataType type) { return type == DataType::kInt8 ? 0x80 : 0; }

}  // namespace

void PackOperand(const OperandLayout& from, const void* source, size_t lines, size_t depth,
                 const OperandLayout& to, void* target) {
  const auto pack = [&](auto convert) {
    PackWith(convert, from, source, lines, depth, to, target);
  };
  if (from.type == DataType::kFloat32) return pack(chunk::Copy<uint32_t>{});
  if (to.type == DataType::kFloat32) return pack(chunk::WidenHalf{});
  if (from.type == DataType::kFloat16 || from.type == DataType::kInt16) {
    return pack(chunk::Copy<uint16_t>{});
  }
  const uint8_t sign = SignBit(from.type);
  if (to.type == DataType::kInt16) {
    return pack(chunk::Widen{sign, static_cast<uint16_t>(from.zero_point + sign)});
  }
  pack(chunk::FlipSign{static_cast<uint8_t>(sign ^ SignBit(to.type))});
}

void SumRows(const OperandLayout& layout, const void* rows, size_t lines, size_t depth,
             int32_t factor, int32_t* sums) {
  const uint8_t sign = SignBit(layout.type);
  const auto zeros = static_cast<uint32_t>(layout.zero_point + sign) * static_cast<uint32_t>(depth);
  for (size_t line = 0; line < lines; ++line) {
    const uint8_t* const row = static_cast<const uint8_t*>(rows) + line * layout.stride;
    uint32_t sum = 0;
    for (size_t k = 0; k < depth; ++k) sum += static_cast<uint8_t>(row[k] ^ sign);
    sums[line] = static_cast<int32_t>((sum - zeros) * static_cast<uint32_t>(factor));
  }
}

bool HoldsMinus128(const OperandLayout& layout, const void* elements, size_t lines, size_t depth) {
  const bool slabs = layout.order == Order::kSlabs;
  const size_t runs = slabs ? depth / layout.group : lines / layout.width;
  const size_t length = slabs ? lines * layout.group : depth * layout.width;
  for (size_t run = 0; length != 0 && run < runs; ++run) {
    const auto* const first = static_cast<const uint8_t*>(elements) + run * layout.stride;
    if (std::memchr(first, 0x80, length) != nullptr) return true;
  }
  return false;
}

}  // namespace kernsmith
