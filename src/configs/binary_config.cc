#include "src/configs/binary_config.h"

#include <array>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/generated/binary.h"
#include "src/kernels/elementwise/binary_params.h"

namespace kernsmith {
namespace {

static_assert(sizeof(BinaryKernelParams) <= sizeof(BinaryConstants) &&
              std::is_trivially_copyable_v<BinaryKernelParams>);

struct Key {
  BinaryOp op;
  DataType type;
  Requantization mode = Requantization::kFp32;

  bool operator==(const Key&) const = default;
};

// Requests that differ only in a mode which changes nothing share a config.
constexpr Key Canonical(Key key) {
  const bool mode_matters = key.op == BinaryOp::kMultiply ||
                            (key.op != BinaryOp::kDivide && key.mode == Requantization::kTflite);
  return IsQuantized(key.type) && mode_matters ? key : Key{key.op, key.type};
}

// Calls visit(key) for every config.
template <class Visit>
constexpr void ForEachKey(Visit visit) {
  using enum BinaryOp;
  using enum DataType;
  for (const BinaryOp op :
       {kAdd, kSubtract, kMultiply, kDivide, kMinimum, kMaximum, kSquaredDifference}) {
    for (const DataType type : {kFloat32, kFloat16, kInt8, kUint8}) visit(Key{op, type});
  }
  for (const DataType type : {kInt8, kUint8}) {
    for (const BinaryOp op :
         {kAdd, kSubtract, kMultiply, kMinimum, kMaximum, kSquaredDifference, kPrelu}) {
      visit(Key{op, type, Requantization::kTflite});
    }
    visit(Key{kMultiply, type, Requantization::kRndnu});
  }
  for (const DataType type : {kFloat32, kInt8, kUint8}) visit(Key{kPrelu, type});
  visit(Key{kCopySign, kFloat32});
  visit(Key{kMultiply, kInt32});
}

constexpr size_t kConfigCount = [] {
  size_t count = 0;
  ForEachKey([&](Key) { ++count; });
  return count;
}();

constexpr std::array<Key, kConfigCount> kKeys = [] {
  std::array<Key, kConfigCount> keys{};
  size_t count = 0;
  ForEachKey([&](Key key) { keys[count++] = key; });
  return keys;
}();

// Each is written once, before its config is handed out.
BinaryKernel::Function* host_kernels[kConfigCount];

Status NoSuchOperation(BinaryOp op, DataType type) {
  return Unsupported("there is no ", BinaryOpName(op), " for ", type);
}

// `form` is the config's index and the kernel's flags, which then take one register between them.
[[gnu::noinline]] void Call(size_t count, const void* a, const void* b, void* output,
                            const BinaryConstants& constants, std::pair<unsigned, unsigned> form) {
  const DefaultFloatEnvironment environment;
  host_kernels[form.first](
      count, a, b, output,
      *std::launder(reinterpret_cast<const BinaryKernelParams*>(constants.opaque)), form.second);
}

// A kernel takes its form as flags, so each public function only calls it.
template <unsigned kIndex, unsigned kFlags>
void Enter(size_t count, const void* a, const void* b, void* output,
           const BinaryConstants& constants) {
  Call(count, a, b, output, constants, {kIndex, kFlags});
}

template <size_t kIndex, unsigned kFlags>
constexpr BinaryFunctions kFunctions = {Enter<kIndex, kFlags>, Enter<kIndex, kFlags | kScalarB>,
                                        Enter<kIndex, kFlags | kScalarA>};

[[gnu::noinline]] Result<BinaryConstants> MakeConstants(const Key& key,
                                                        const BinaryParams& params) {
  const DefaultFloatEnvironment environment;
  if (params.output.type != key.type) {
    return InvalidArgument("the config is for ", key.type, ", not ", params.output.type);
  }
  KERNSMITH_ASSIGN_OR_RETURN(const BinaryKernelParams kernel_params,
                             MakeBinaryKernelParams(key.op, params, key.mode));
  BinaryConstants constants{};
  new (constants.opaque) BinaryKernelParams(kernel_params);
  return constants;
}

template <size_t kIndex>
Result<BinaryConstants> Initialize(const BinaryParams& params) {
  return MakeConstants(kKeys[kIndex], params);
}

[[gnu::noinline]] const BinaryKernel& ChooseHostKernel(size_t index) {
  const Key& key = kKeys[index];
  const BinaryKernel& kernel =
      **SelectBinaryKernel(key.op, key.type, {.cpu = HostCpu(), .requantization = key.mode});
  host_kernels[index] = kernel.run;
  return kernel;
}

template <size_t kIndex>
const BinaryConfig* HostConfig() {
  static const BinaryConfig config = [] {
    const BinaryKernel& kernel = ChooseHostKernel(kIndex);
    return BinaryConfig{kernel.info.name, kernel.tile, Initialize<kIndex>,
                        kFunctions<kIndex, kClamped>, kFunctions<kIndex, kVectorVector>};
  }();
  return &config;
}

template <size_t... kIndices>
constexpr auto Getters(std::index_sequence<kIndices...>) {
  return std::array{HostConfig<kIndices>...};
}

}  // namespace

Result<const BinaryKernel*> SelectBinaryKernel(BinaryOp op, DataType type,
                                               const KernelChoice& choice) {
  const bool exact = choice.requantization == Requantization::kTflite;
  const auto* kernel = SelectKernel<BinaryKernel>(choice, [&](const BinaryKernel& k) {
    return k.type == type && k.op == KernelOp(op, type) && !(exact && k.is_linear_sum);
  });
  if (kernel == nullptr) return NoSuchOperation(op, type);
  return kernel;
}

Result<const BinaryConfig*> GetBinaryConfig(BinaryOp op, DataType type,
                                            Requantization requantization) {
  static constexpr auto kGetters = Getters(std::make_index_sequence<kConfigCount>());
  const Key key = Canonical({op, type, requantization});
  for (size_t i = 0; i < kConfigCount; ++i) {
    if (kKeys[i] == key) return kGetters[i]();
  }
  return NoSuchOperation(op, type);
}

}  // namespace kernsmith
