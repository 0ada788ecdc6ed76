#include "src/kernels/lowbit/pack.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include "src/base/sizes.h"
#include "src/simd/inline.h"
#include "src/simd/soft_half.h"

namespace kernsmith {
namespace {

constexpr size_t kMostColumns = 64;

template <class T>
std::byte* Append(std::byte* target, const std::array<T, kMostColumns>& values, size_t count) {
  std::memcpy(target, values.data(), count * sizeof(T));
  return target + count * sizeof(T);
}

// A word holds consecutive weights of one column.
template <class Word, size_t kBits, size_t kGroup>
class Packer {
 public:
  Packer(const LowbitLayout& layout, const LowbitSource& source)
      : layout_(layout), source_(source) {}

  void PackPanel(size_t first_column, std::byte* panel) const {
    const size_t columns = std::min<size_t>(layout_.columns, source_.columns - first_column);
    if (layout_.blocks) {
      PackBlocks(first_column, columns, panel);
    } else {
      PackChannels(first_column, columns, panel);
    }
  }

 private:
  static constexpr size_t kWordDepth = 8 * sizeof(Word) / kBits;
  static constexpr size_t kPlanes = kWordDepth / kGroup;
  static constexpr Word kCodeMask = (1U << kBits) - 1;
  static constexpr int32_t kOffset = 1 << (kBits - 1);
  static constexpr Word kSignBits = static_cast<Word>(~Word{0}) / kCodeMask * kOffset;
  using Sums = std::array<int32_t, kMostColumns>;

  void PackChannels(size_t first_column, size_t columns, std::byte* panel) const {
    const size_t depth = RoundUp(source_.depth, layout_.step);
    std::byte* words = panel + layout_.columns * sizeof(int32_t);
    const Sums sums = PackWords(first_column, columns, 0, depth, words);
    Append(panel, sums, layout_.columns);
    std::array<float, kMostColumns> scales = {};
    for (size_t n = 0; n < columns; ++n) {
      scales[n] = source_.scales[(first_column + n) * source_.scale_stride];
    }
    Append(words + depth / kWordDepth * layout_.columns * sizeof(Word), scales, layout_.columns);
  }

  void PackBlocks(size_t first_column, size_t columns, std::byte* panel) const {
    const size_t block = source_.block, blocks = source_.depth / block;
    std::byte* next = panel + layout_.columns * sizeof(float);
    std::array<float, kMostColumns> scales = {}, scaled_sums = {};
    std::array<uint16_t, kMostColumns> halves;
    const size_t panel_columns = layout_.columns;
    for (size_t b = 0; b < blocks; ++b) {
      for (size_t n = 0; n < columns; ++n) {
        scales[n] = source_.scales[(first_column + n) * source_.scale_stride + b];
      }
      std::byte* words = next + panel_columns * sizeof(uint16_t);
      const Sums sums = PackWords(first_column, columns, b * block, block, words);
      for (size_t n = 0; n < panel_columns; ++n) {
        const uint32_t half = simd::FloatToHalf<uint32_t>(scales[n]);
        halves[n] = static_cast<uint16_t>(half);
        scaled_sums[n] += static_cast<float>(sums[n]) * simd::HalfToFloat<float>(half);
      }
      Append(next, halves, panel_columns);
      next = words + block / kWordDepth * panel_columns * sizeof(Word);
    }
    Append(panel, scaled_sums, layout_.columns);
  }

  // Returns each column's sum, negated.
  Sums PackWords(size_t first_column, size_t columns, size_t first, size_t depth,
                 std::byte* target) const {
    const size_t panel_columns = layout_.columns;
    Sums sums;
    std::array<Word, kMostColumns> words;
    std::fill_n(sums.begin(), panel_columns, static_cast<int32_t>(depth) * kOffset);
    for (size_t k = first; k < first + depth; k += kWordDepth) {
      Gather(first_column, columns, k, words);
      std::fill(words.begin() + columns, words.begin() + panel_columns, Word{0});
      for (size_t n = 0; n < panel_columns; ++n) {
        const Word offset_codes = words[n] ^ kSignBits;
        sums[n] -= SumOf(offset_codes);
        if constexpr (kBits < 8) words[n] = IntoPlanes(offset_codes);
      }
      target = Append(target, words, panel_columns);
    }
    return sums;
  }

  // Each column's word at depth k, with zeros past the end.
  void Gather(size_t first_column, size_t columns, size_t k,
              std::array<Word, kMostColumns>& words) const {
    constexpr size_t kPerByte = 8 / kBits;
    const auto* bytes = static_cast<const uint8_t*>(source_.codes);
    const size_t stride = source_.stride;
    const size_t start = source_.first + first_column * stride + k;
    if (k + kWordDepth <= source_.depth && start % kPerByte == 0 && stride % kPerByte == 0) {
      bytes += start / kPerByte;
      for (size_t n = 0; n < columns; ++n) {
        std::memcpy(&words[n], bytes + n * (stride / kPerByte), sizeof(Word));
      }
      return;
    }
    for (size_t n = 0; n < columns; ++n) {
      words[n] = 0;
      for (size_t i = 0; i < kWordDepth && k + i < source_.depth; ++i) {
        const size_t index = start + n * stride + i;
        const Word code = (bytes[index / kPerByte] >> (index % kPerByte * kBits)) & kCodeMask;
        words[n] |= code << (i * kBits);
      }
    }
  }

  static int32_t SumOf(Word codes) {
    // Neighbours are added in fields of twice the width, until one field is left.
    KERNSMITH_UNROLL
    for (size_t width = kBits; width < 8 * sizeof(Word); width *= 2) {
      const Word low_fields = static_cast<Word>(~Word{0}) / ((Word{1} << width) + 1);
      codes = (codes & low_fields) + ((codes >> width) & low_fields);
    }
    return static_cast<int32_t>(codes);
  }

  // Reorders the codes so that a shift and a mask leave a group of consecutive ones.
  static Word IntoPlanes(Word codes) {
    Word planes = 0;
    KERNSMITH_UNROLL
    for (size_t i = 0; i < kWordDepth; ++i) {
      const size_t place = i % kGroup * kPlanes + i / kGroup;
      planes |= ((codes >> (i * kBits)) & kCodeMask) << (place * kBits);
    }
    return planes;
  }

  const LowbitLayout& layout_;
  const LowbitSource& source_;
};

template <size_t kBits, size_t kGroup>
void PackPanels(const LowbitLayout& layout, const LowbitSource& source, std::byte* panels) {
  constexpr size_t kWordBytes = kBits == 8 || kGroup == 8 ? kGroup : 4;
  using Word =
      std::conditional_t<kWordBytes <= 2, std::conditional_t<kWordBytes == 1, uint8_t, uint16_t>,
                         std::conditional_t<kWordBytes == 4, uint32_t, uint64_t>>;
  const Packer<Word, kBits, kGroup> packer(layout, source);
  const size_t panel_bytes = LowbitPanelBytes(layout, source.depth, source.block);
  for (size_t n = 0; n < source.columns; n += layout.columns, panels += panel_bytes) {
    packer.PackPanel(n, panels);
  }
}

template <size_t kBits>
auto PackerFor(size_t group) {
  if (group <= 2) return group == 1 ? PackPanels<kBits, 1> : PackPanels<kBits, 2>;
  return group == 4 ? PackPanels<kBits, 4> : PackPanels<kBits, 8>;
}

}  // namespace

size_t LowbitPanelBytes(const LowbitLayout& layout, size_t depth, size_t block) {
  const size_t scale_bytes = layout.blocks ? depth / block * sizeof(uint16_t) : sizeof(float);
  const size_t code_bytes = RoundUp(depth, layout.step) / (8 / layout.bits);
  return SaturatingProduct({layout.columns, sizeof(int32_t) + code_bytes + scale_bytes});
}

size_t LowbitScratchBytes(const LowbitGemmKernel& kernel, size_t depth) {
  if (!kernel.unpacks) return 0;
  const LowbitLayout& layout = kernel.layout;
  // A group fills at least a lane.
  const size_t weight_bytes = std::max<size_t>(sizeof(int32_t) / layout.group, 1);
  const size_t chunk_bytes = kChunkDepth * weight_bytes + (layout.blocks ? sizeof(float) : 0);
  return SaturatingProduct({DivideRoundUp(depth, kChunkDepth), chunk_bytes, layout.columns});
}

void PackLowbitPanels(const LowbitLayout& layout, const LowbitSource& source, std::byte* panels) {
  const auto pack = layout.bits == 8   ? PackerFor<8>(layout.group)
                    : layout.bits == 4 ? PackerFor<4>(layout.group)
                                       : PackerFor<2>(layout.group);
  pack(layout, source, panels);
}

}  // namespace kernsmith
