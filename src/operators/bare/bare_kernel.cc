#include "kernsmith/bare_kernel.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "kernsmith/version.h"
#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/generated/f32_dwrows.h"
#include "src/generated/f32_gemm.h"
#include "src/generated/lowbit_gemm.h"
#include "src/generated/qs8_dwrows.h"
#include "src/generated/qs8_gemm.h"
#include "src/operators/bare/work.h"
#include "src/operators/convolution/filter.h"

namespace kernsmith {

// What packed weights start with.
struct PackedHeader {
  char mark[16] = "kernsmith pack";
  char release[24] = KERNSMITH_VERSION;
  char kernel[80] = {};
  uint64_t layer = 0;  // A hash of all else that packing depends on.
};
static_assert(sizeof(PackedHeader) % BareKernel::kAlignment == 0);

namespace {

// FNV-1a, a word at a time.
uint64_t Hash(std::initializer_list<uint64_t> words, uint64_t hash = 0xCBF29CE484222325) {
  for (const uint64_t word : words) hash = (hash ^ word) * 0x100000001B3;
  return hash;
}

uint64_t HashOf(const ConvolutionParams& layer) {
  uint64_t hash = Hash({layer.input_channels, layer.output_channels});
  for (const TensorFormat& format : {layer.input, layer.output}) {
    hash = Hash({static_cast<uint64_t>(format.type), std::bit_cast<uint32_t>(format.scale),
                 static_cast<uint64_t>(format.zero_point)},
                hash);
  }
  for (const float scale : layer.weight_scales) hash = Hash({std::bit_cast<uint32_t>(scale)}, hash);
  return hash;
}

Status CheckMemory(const char* what, std::span<const std::byte> memory, size_t bytes) {
  if (memory.size() < bytes) {
    return InvalidArgument(what, " must have ", bytes, " bytes, not ", memory.size());
  }
  if (bytes != 0 && reinterpret_cast<uintptr_t>(memory.data()) % BareKernel::kAlignment != 0) {
    return InvalidArgument(what, " must be aligned to ", BareKernel::kAlignment, " bytes");
  }
  return {};
}

Status CheckLayer(const ConvolutionParams& layer) {
  // Past this, a sum of 8-bit products could leave int32 whatever the bias.
  constexpr size_t kMostCodeDepth = INT32_MAX / (UINT8_MAX * UINT8_MAX);
  if (layer.kind == ConvolutionKind::kDense) {
    return Unsupported("a bare kernel is fully connected or depthwise; use Convolution");
  }
  if (layer.input.type == DataType::kFloat32 && layer.weight_type == DataType::kFloat32) return {};
  if (!IsQuantized(layer.input.type) || layer.weight_type != DataType::kInt8 ||
      layer.weight_zero_point != 0) {
    return Unsupported("no bare kernel takes ", layer.input.type, " input and ", layer.weight_type,
                       " weights with the zero point ", layer.weight_zero_point);
  }
  const size_t depth = layer.kind == ConvolutionKind::kDepthwise
                           ? SaturatingProduct({layer.height.size, layer.width.size})
                           : layer.input_channels;
  if (depth <= kMostCodeDepth) return {};
  return Unsupported("a bare 8-bit kernel sums at most ", kMostCodeDepth, " products");
}

Result<KernelChoice> ResolveBareChoice(const KernelOptions& options) {
  const KernelList families[] = {Shipped<F32GemmKernel>(), Shipped<Qs8GemmKernel>(),
                                 Shipped<LowbitGemmKernel>(), Shipped<F32DwrowsKernel>(),
                                 Shipped<Qs8DwrowsKernel>()};
  return ResolveChoice(options, families);
}

}  // namespace

struct BareKernel::State {
  static Result<BareKernel> Make(BareWorkResult work, uint64_t layer, ImageSize output,
                                 const KernelChoice& choice) {
    if (!work.ok()) return work.status();
    const KernelInfo* kernel = (*work)->traits().kernel;
    if (choice.forced != nullptr && kernel != choice.forced) {
      return InvalidArgument("kernel ", choice.forced->name, " does not suit this layer");
    }
    PackedHeader header = {.layer = Hash({(*work)->traits().packed_bytes}, layer)};
    std::string_view(kernel->name).copy(header.kernel, sizeof header.kernel - 1);
    return BareKernel(std::make_shared<State>(State{*std::move(work), header, output}));
  }

  std::unique_ptr<const BareWork> work;
  PackedHeader header;
  ImageSize output;
};

Result<ConvolutionProblem> WithWeights(ConvolutionProblem layer, const BareKernel::Weights& weights,
                                       Requantization mode) {
  layer.weights = weights.weights;
  if (weights.bias != nullptr) layer.bias = weights.bias;
  if (layer.arithmetic == Arithmetic::kFloat || mode == Requantization::kTflite) return layer;
  for (size_t channel = 0; channel < layer.output_channels; ++channel) {
    const int64_t bias = static_cast<const int32_t*>(layer.bias)[channel];
    const SumRange products = RangeOfProducts(layer, channel);
    if (bias + products.min < INT32_MIN || bias + products.max > INT32_MAX) {
      return Unsupported("the sums of channel ", channel, " can pass int32; use Convolution");
    }
  }
  return layer;
}

Result<BareKernel> BareKernel::Select(const ConvolutionParams& layer, ImageSize input,
                                      const KernelOptions& options) {
  return GuardCall([&]() -> Result<BareKernel> {
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveBareChoice(options));
    KERNSMITH_RETURN_IF_ERROR(CheckLayer(layer));
    KERNSMITH_ASSIGN_OR_RETURN(OwnedProblem problem, MakeProblemWithoutWeights(layer));
    KERNSMITH_ASSIGN_OR_RETURN(const BatchGeometry geometry, ResolveGeometry(layer, input));
    const size_t rows = SaturatingProduct({input.batch, input.height, input.width});
    return State::Make(layer.kind == ConvolutionKind::kDepthwise
                           ? MakeBareDepthwise(std::move(problem), geometry, choice)
                           : MakeBareProduct(std::move(problem), rows, choice),
                       HashOf(layer), geometry.output, choice);
  });
}

Result<BareKernel> BareKernel::Select(const LowbitFormat& format, size_t rows,
                                      const KernelOptions& options) {
  return GuardCall([&]() -> Result<BareKernel> {
    KERNSMITH_ASSIGN_OR_RETURN(const KernelChoice choice, ResolveBareChoice(options));
    return State::Make(MakeBareLowbit(format, rows, choice),
                       Hash({format.n, format.k, format.block}), {.height = rows}, choice);
  });
}

const char* BareKernel::name() const { return state_->header.kernel; }

size_t BareKernel::packed_bytes() const {
  return sizeof(PackedHeader) + RoundUp(state_->work->traits().packed_bytes, kAlignment);
}

size_t BareKernel::scratch_bytes() const {
  return RoundUp(state_->work->traits().scratch_bytes, kAlignment);
}

ImageSize BareKernel::output_size() const { return state_->output; }

size_t BareKernel::tiles() const {
  return state_->work->traits().bands * state_->work->traits().panels;
}

Status BareKernel::Pack(const Weights& weights, std::span<std::byte> packed) const {
  return GuardCall([&]() -> Status {
    KERNSMITH_RETURN_IF_ERROR(CheckMemory("the packed weights", packed, packed_bytes()));
    if (weights.weights == nullptr) return InvalidArgument("the weights are missing");
    std::memset(packed.data(), 0, packed_bytes());
    KERNSMITH_RETURN_IF_ERROR(state_->work->Pack(weights, packed.data() + sizeof(PackedHeader)));
    std::memcpy(packed.data(), &state_->header, sizeof(PackedHeader));
    return {};
  });
}

Status BareKernel::Check(std::span<const std::byte> packed) const {
  const PackedHeader& ours = state_->header;
  if (packed.size() >= sizeof ours && std::memcmp(packed.data(), &ours, sizeof ours) == 0) {
    return CheckMemory("the packed weights", packed, packed_bytes());
  }
  PackedHeader theirs = {.mark = {}};
  if (packed.size() >= sizeof theirs) std::memcpy(&theirs, packed.data(), sizeof theirs);
  const auto text = [](const auto& field) {
    return std::string_view(field, std::ranges::find(field, 0));
  };
  if (text(theirs.mark) != ours.mark) return InvalidArgument("these are not packed weights");
  if (text(theirs.release) != ours.release || text(theirs.kernel) != ours.kernel) {
    return InvalidArgument("the weights were packed by release ", Quote(text(theirs.release)),
                           " for ", Quote(text(theirs.kernel)), ", not by ", ours.release, " for ",
                           ours.kernel);
  }
  return InvalidArgument("the weights were packed for a layer of other sizes or formats");
}

Status BareKernel::Run(std::span<const std::byte> packed, const void* input, void* output,
                       size_t first, size_t end, std::span<std::byte> scratch) const {
  KERNSMITH_RETURN_IF_ERROR(Check(packed));
  KERNSMITH_RETURN_IF_ERROR(CheckMemory("the scratch", scratch, scratch_bytes()));
  if (first > end || end > tiles()) {
    return InvalidArgument("there are ", tiles(), " tiles, so none from ", first, " to ", end);
  }
  if (first != end && (input == nullptr || output == nullptr)) {
    return InvalidArgument("a tensor is null");
  }
  const DefaultFloatEnvironment environment;
  const BareWork::Buffers buffers = {packed.data() + sizeof(PackedHeader),
                                     static_cast<const std::byte*>(input),
                                     static_cast<std::byte*>(output), scratch.data()};
  const size_t panels = state_->work->traits().panels;
  while (first < end) {
    const size_t panel = first % panels, count = std::min(end - first, panels - panel);
    state_->work->Run(buffers, first / panels, {panel, panel + count});
    first += count;
  }
  return {};
}

}  // namespace kernsmith
