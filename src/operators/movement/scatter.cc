#include "src/operators/movement/scatter.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/operators/movement/indices.h"
#include "src/operators/movement/moves.h"

namespace kernsmith {
namespace {

constexpr size_t kValueInput = 2, kFillInput = 3;

StridedCopy FillOf(const Shape& shape, DataType type, const KernelChoice& choice) {
  return CopyBetween(RepeatedView(shape), WholeView(shape), ElementSize(type), choice);
}

// Tuples may repeat, so one thread takes them all, in order.
class Scatter : public Step {
 protected:
  explicit Scatter(const ScatterProblem& problem)
      : count_(problem.count),
        tuples_(problem.index_type, std::span(problem.shape).first(problem.depth),
                SaturatingProduct(std::span(problem.shape).subspan(problem.depth)) *
                    ElementSize(problem.type)) {}

  size_t slice_bytes() const { return tuples_.slice_bytes(); }

  // Calls write(tuple, the offset of its slice in the output) for each tuple.
  template <class Write>
  Status ForEachSlice(const StepArgs& args, Write write) const {
    KERNSMITH_RETURN_IF_ERROR(tuples_.Check(args.input(0), count_));
    size_t offsets[kOffsetBatch];
    for (size_t first = 0; first < count_ && slice_bytes() > 0; first += kOffsetBatch) {
      const size_t end = std::min(first + kOffsetBatch, count_);
      tuples_.Offsets(args.input(0), {first, end}, offsets);
      for (size_t i = first; i < end; ++i) write(i, offsets[i - first]);
    }
    return {};
  }

 private:
  size_t count_;
  IndexTuples tuples_;
};

// T is unsigned for integers, so that they wrap.
template <class T>
class ScatterAdd final : public Scatter {
 public:
  explicit ScatterAdd(const ScatterProblem& problem)
      : Scatter(problem), size_(SaturatingProduct(problem.shape)) {}

  Status Run(const StepArgs& args) const override {
    std::fill_n(args.output<Element>(), size_, 0);
    const size_t count = slice_bytes() / sizeof(Element);
    const Element* updates = args.input<Element>(1);
    std::byte* output = args.output();
    return ForEachSlice(args, [&](size_t tuple, size_t offset) {
      auto* sums = reinterpret_cast<Element*>(output + offset);
      for (size_t i = 0; i < count; ++i) {
        sums[i] = static_cast<T>(sums[i] + updates[tuple * count + i]);
      }
    });
  }

 private:
  // A caller's boolean may be any byte.
  using Element = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

  size_t size_;
};

template <class T>
class ScatterAddCodes final : public Scatter {
 public:
  ScatterAddCodes(const ScatterProblem& problem, const TensorFormat& input,
                  const TensorFormat& output)
      : Scatter(problem), size_(SaturatingProduct(problem.shape)), input_(input), output_(output) {}

  size_t scratch_bytes() const override { return SaturatingProduct({size_, sizeof(int64_t)}); }

  Status Run(const StepArgs& args) const override {
    Status status;
    args.scheduler.Run(1, 0, [&](ItemRange, std::byte* scratch) {
      status = RunWith(args, reinterpret_cast<int64_t*>(scratch));
    });
    return status;
  }

 private:
  Status RunWith(const StepArgs& args, int64_t* sums) const {
    std::fill_n(sums, size_, 0);
    const size_t count = slice_bytes() / sizeof(T);
    KERNSMITH_RETURN_IF_ERROR(ForEachSlice(args, [&](size_t tuple, size_t offset) {
      const size_t first = offset / sizeof(T);
      for (size_t i = 0; i < count; ++i) {
        sums[first + i] += args.input<T>(1)[tuple * count + i] - input_.zero_point;
      }
    }));
    const double gain = double{input_.scale} / output_.scale;
    const CodeRange range = FullRange(output_.type);
    std::transform(sums, sums + size_, args.output<T>(), [&](int64_t sum) {
      const double code = std::round(static_cast<double>(sum) * gain) + output_.zero_point;
      return static_cast<T>(std::clamp<double>(code, range.min, range.max));
    });
    return {};
  }

  size_t size_;
  TensorFormat input_;
  TensorFormat output_;
};

class ScatterWrite final : public Scatter {
 public:
  ScatterWrite(const ScatterProblem& problem, bool one_value, const KernelChoice& choice)
      : Scatter(problem),
        fill_(FillOf(problem.shape, problem.type, choice)),
        one_value_(one_value) {}

  const KernelInfo* kernel() const override { return &fill_.kernel(); }

  Status Run(const StepArgs& args) const override {
    fill_.Run(args.input(kFillInput), args.output(), args.scheduler);
    return ForEachSlice(args, [&](size_t tuple, size_t offset) {
      std::memcpy(args.output() + offset,
                  args.input(kValueInput) + (one_value_ ? 0 : tuple * slice_bytes()),
                  slice_bytes());
    });
  }

 private:
  StridedCopy fill_;
  bool one_value_;
};

class OneHot final : public Step {
 public:
  OneHot(AxisView output, DataType type, DataType index_type, const KernelChoice& choice)
      : output_(output),
        element_bytes_(ElementSize(type)),
        index_type_(index_type),
        fill_(FillOf({output.outer, output.size, output.inner}, type, choice)) {}

  const KernelInfo* kernel() const override { return &fill_.kernel(); }

  Status Run(const StepArgs& args) const override {
    fill_.Run(args.input(kFillInput), args.output(), args.scheduler);
    const auto [outer, depth, inner] = output_;
    for (size_t i = 0; i < outer * inner; ++i) {
      const auto index = static_cast<uint64_t>(IndexAt(args.input(0), index_type_, i));
      if (index >= depth) continue;
      const size_t place = (i / inner * depth + static_cast<size_t>(index)) * inner + i % inner;
      std::memcpy(args.output() + place * element_bytes_, args.input(kValueInput), element_bytes_);
    }
    return {};
  }

 private:
  AxisView output_;
  size_t element_bytes_;
  DataType index_type_;
  StridedCopy fill_;
};

}  // namespace

StepResult PlanScatterAdd(const ScatterProblem& problem) {
  switch (problem.type) {
    case DataType::kFloat32:
    case DataType::kComplex64: {
      ScatterProblem floats = problem;
      if (problem.type == DataType::kComplex64) floats.shape.push_back(2);
      floats.type = DataType::kFloat32;
      return MakeStep<ScatterAdd<float>>(floats);
    }
    case DataType::kBool:
      return MakeStep<ScatterAdd<bool>>(problem);
    case DataType::kInt8:
    case DataType::kUint8:
      return MakeStep<ScatterAdd<uint8_t>>(problem);
    case DataType::kInt16:
      return MakeStep<ScatterAdd<uint16_t>>(problem);
    case DataType::kInt32:
    case DataType::kUint32:
      return MakeStep<ScatterAdd<uint32_t>>(problem);
    case DataType::kInt64:
      return MakeStep<ScatterAdd<uint64_t>>(problem);
    default:
      return Unsupported("it cannot add elements of ", problem.type);
  }
}

StepResult PlanScatterAddCodes(const ScatterProblem& problem, const TensorFormat& input,
                               const TensorFormat& output) {
  if (problem.type == DataType::kInt8)
    return MakeStep<ScatterAddCodes<int8_t>>(problem, input, output);
  if (problem.type == DataType::kUint8)
    return MakeStep<ScatterAddCodes<uint8_t>>(problem, input, output);
  return MakeStep<ScatterAddCodes<int16_t>>(problem, input, output);
}

StepResult PlanScatter(const ScatterProblem& problem, bool one_value, const KernelChoice& choice) {
  return MakeStep<ScatterWrite>(problem, one_value, choice);
}

StepResult PlanOneHot(AxisView output, DataType type, DataType index_type,
                      const KernelChoice& choice) {
  return MakeStep<OneHot>(output, type, index_type, choice);
}

}  // namespace kernsmith
