#include "src/runtime/tuning.h"

#include <nlohmann/json.hpp>
#include <set>

#include "src/base/errors.h"

namespace kernsmith {
namespace {

using Json = nlohmann::json;

constexpr int kVersion = 1;
constexpr char kVersionKey[] = "kernsmith_tuning";

// Virtual machines give several generations one name, so the ISAs are part of the identity.
std::string CpuIdentity() {
  std::string identity = DetectedCpuName() + ":";
  for (const IsaInfo& info : kIsas) {
    if (DetectedCpu().Has(info.isa)) identity += Concat(" ", info.name);
  }
  return identity;
}

}  // namespace

std::string FormatTuning(const TunedKernels& kernels) {
  Json file = {{kVersionKey, kVersion}, {"cpu", CpuIdentity()}, {"layers", Json::object()}};
  for (const auto& [signature, kernel] : kernels) file["layers"][signature] = kernel->name;
  return file.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

bool LooksLikeTuning(std::string_view text) {
  Json file = Json::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  return file.is_object() && file.size() <= 3 && file[kVersionKey].is_number_integer() &&
         file["layers"].is_object();
}

Result<TunedKernels> ParseTuning(std::string_view text, const KernelChoice& choice,
                                 std::span<const KernelList> families,
                                 std::vector<std::string>& warnings) {
  Json file = Json::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  if (file.is_discarded()) return InvalidArgument("it is not valid JSON");
  if (!file.is_object() || !file[kVersionKey].is_number_integer()) {
    return InvalidArgument("it has no version number under \"", kVersionKey, "\"");
  }
  if (const auto version = file[kVersionKey].get<int64_t>(); version != kVersion) {
    return Unsupported("it is of version ", version, ", and this release reads ", kVersion);
  }
  if (!file["cpu"].is_string() || !file["layers"].is_object()) {
    return InvalidArgument(R"(it needs a string "cpu" and an object "layers")");
  }

  TunedKernels kernels;
  if (const auto& cpu = file["cpu"].get_ref<const std::string&>(); cpu != CpuIdentity()) {
    warnings.push_back(
        Concat("the tuning is for another CPU, ", Quote(cpu), "; using the default kernels"));
    return kernels;
  }
  std::set<std::string> unusable;
  for (const auto& [signature, name] : file["layers"].get_ref<const Json::object_t&>()) {
    if (!name.is_string()) return InvalidArgument("layer ", Quote(signature), " names no kernel");
    const auto& kernel_name = name.get_ref<const std::string&>();
    const KernelInfo* kernel = FindKernel(kernel_name, families);
    if (kernel != nullptr && choice.Allows(*kernel)) {
      kernels[signature] = kernel;
    } else if (unusable.insert(kernel_name).second) {
      warnings.push_back(Concat("the tuning names kernel ", Quote(kernel_name), ", which is ",
                                kernel == nullptr ? "unknown" : "for another mode or ISA",
                                "; using the default for its layers"));
    }
  }
  return kernels;
}

}  // namespace kernsmith
