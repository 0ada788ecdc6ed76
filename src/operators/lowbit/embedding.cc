#include "src/operators/lowbit/embedding.h"

#include <algorithm>
#include <cstring>

#include "src/base/errors.h"
#include "src/simd/inline.h"

namespace kernsmith {
namespace {

// `first` counts codes from the start of the table.
template <class Byte, size_t kBits>
void Dequantize(const void* table, size_t first, size_t count, float scale, int32_t zero_point,
                float* output) {
  constexpr size_t kPerByte = 8 / kBits;
  const auto* bytes = static_cast<const uint8_t*>(table);
  const auto value = [=](uint8_t byte, size_t place) {
    // Shifting up and back down extends the sign.
    const int32_t code = static_cast<Byte>(byte << (8 - kBits * (place + 1))) >> (8 - kBits);
    return static_cast<float>(code - zero_point) * scale;
  };
  size_t done = 0;
  if (first % kPerByte == 0) {
    const uint8_t* source = bytes + first / kPerByte;
    for (size_t i = 0; i < count / kPerByte; ++i) {
      KERNSMITH_UNROLL
      for (size_t place = 0; place < kPerByte; ++place)
        output[i * kPerByte + place] = value(source[i], place);
    }
    done = count / kPerByte * kPerByte;
  }
  for (; done < count; ++done)
    output[done] = value(bytes[(first + done) / kPerByte], (first + done) % kPerByte);
}

auto DequantizerOf(DataType type) {
  if (type == DataType::kInt4) return Dequantize<int8_t, 4>;
  if (type == DataType::kInt2) return Dequantize<int8_t, 2>;
  return type == DataType::kUint8 ? Dequantize<uint8_t, 8> : Dequantize<int8_t, 8>;
}

class EmbeddingStep final : public Step {
 public:
  EmbeddingStep(const EmbeddingTable& table, size_t count) : table_(table), count_(count) {}

  Status Run(const StepArgs& args) const override {
    const std::span ids(args.input<int32_t>(0), count_);
    for (const int32_t id : ids) {
      if (id < 0 || static_cast<size_t>(id) >= table_.rows) {
        return InvalidArgument("id ", id, " is outside the table, which has ", table_.rows,
                               " rows");
      }
    }
    const bool copies = table_.scales.empty();
    const size_t row_bytes = table_.width * (copies ? ElementSize(table_.type) : sizeof(float));
    const Cost cost = CostOfBytes(2 * static_cast<double>(count_ * row_bytes));
    args.scheduler.Run(count_, cost, [&](ItemRange part, std::byte* /*scratch*/) {
      for (size_t i = part.begin; i < part.end; ++i) {
        const auto row = static_cast<size_t>(ids[i]);
        if (copies) {
          std::memcpy(args.output() + i * row_bytes, args.input(1) + row * row_bytes, row_bytes);
        } else {
          DequantizeRow(args.input(1), row, args.output<float>() + i * table_.width);
        }
      }
    });
    return {};
  }

 private:
  void DequantizeRow(const void* codes, size_t row, float* output) const {
    const size_t run = table_.rows * table_.width / table_.scales.size();
    const size_t length = std::min(run, table_.width), first = row * table_.width;
    const auto dequantize = DequantizerOf(table_.type);
    for (size_t at = 0, i = first / run; at < table_.width; at += length, ++i) {
      const int32_t zero_point = table_.zero_points[table_.zero_points.size() == 1 ? 0 : i];
      dequantize(codes, first + at, length, table_.scales[i], zero_point, output + at);
    }
  }

  EmbeddingTable table_;
  size_t count_;
};

}  // namespace

StepResult PlanEmbeddingLookup(const EmbeddingTable& table, size_t count) {
  return MakeStep<EmbeddingStep>(table, count);
}

}  // namespace kernsmith
