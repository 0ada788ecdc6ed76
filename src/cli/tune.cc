// kernsmith tune
//
// Each candidate is forced on the whole model, so that it meets the caches as it would in use. The
// layers that it speeds up take it, and the result must then win on the whole network too.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string_view>

#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/base/file.h"
#include "src/cli/commands.h"
#include "src/cli/open.h"
#include "src/cli/output_files.h"
#include "src/runtime/tuning.h"

namespace kernsmith::cli {
namespace {

// Smaller gains than these are as likely to be noise.
constexpr double kLayerGain = 1.03, kNetworkGain = 1.005;
constexpr double kTurnSeconds = 0.01;
constexpr size_t kLayerTurns = 3, kNetworkTurns = 21;

// The seconds of all the layers of each kind that ran on `kernel`, or on any if it is null.
using LayerTimes = std::map<std::string, double>;

LayerTimes TimeKinds(Runner& runner, const KernelInfo* kernel) {
  const Result<std::vector<NodeProfile>> nodes = runner.TimeNodes(kTurnSeconds);
  LayerTimes times;
  if (!nodes.ok()) return times;  // The defaults have run, so only a forced kernel can be at fault.
  for (const NodeProfile& row : *nodes) {
    if (kernel == nullptr || row.kernel == kernel) times[row.node->tuning_key] += row.seconds;
  }
  return times;
}

void ShowProgress(size_t done, size_t total) {
  constexpr size_t kWidth = 40;
  const size_t filled = kWidth * done / total;
  // A log gets the bar in four steps.
  const bool terminal = isatty(STDERR_FILENO) != 0;
  if (!terminal && 4 * done / total == 4 * (done - 1) / total) return;
  std::fprintf(stderr, "[%-*s] %zu/%zu kernels%c", static_cast<int>(kWidth),
               std::string(filled, '#').c_str(), done, total,
               terminal && done < total ? '\r' : '\n');
}

class Tuner {
 public:
  Tuner(const Invocation& call, const LoadedNetwork& loaded, Runner& defaults,
        std::vector<NodeProfile> nodes)
      : call_(call), loaded_(loaded), defaults_(defaults), nodes_(std::move(nodes)) {}

  TunedKernels FindKernels() {
    std::vector<const KernelInfo*> candidates;
    for (const KernelList family : AllKernels()) {
      std::ranges::copy_if(family, std::back_inserter(candidates),
                           [&](const KernelInfo* kernel) { return IsCandidate(*kernel); });
    }
    for (size_t i = 0; i < candidates.size(); ++i) {
      Try(*candidates[i]);
      ShowProgress(i + 1, candidates.size());
    }
    return best_;
  }

 private:
  // Families with the same first word, such as qs8_dwconv and qs8_dwrows, compete for layers.
  bool IsCandidate(const KernelInfo& kernel) const {
    const auto stem = [](std::string_view family) { return family.substr(0, family.find('_')); };
    return call_.options.choice.Allows(kernel) && (kernel.shipped || call_.flags.experimental) &&
           std::ranges::any_of(nodes_, [&](const NodeProfile& layer) {
             return layer.kernel != nullptr && stem(layer.kernel->family) == stem(kernel.family);
           });
  }

  void Try(const KernelInfo& kernel) {
    CompileOptions options = call_.options;
    options.choice.forced = &kernel;
    Result<Runner> runner = Runner::Create(loaded_, options, call_.executor, call_.flags.signature);
    // It may suit no layer, or not their weights.
    if (!runner.ok() || !PrepareForTiming(call_.flags, *runner).ok()) return;

    // A layer's gain is the smallest of several turns. Most candidates have none after the first.
    std::map<std::string, double> gains;
    for (size_t turn = 0; turn < kLayerTurns; ++turn) {
      const LayerTimes ours = TimeKinds(*runner, &kernel);
      LayerTimes theirs = TimeKinds(defaults_, nullptr);
      bool promising = false;
      for (const auto& [key, seconds] : ours) {
        const double gain = theirs[key] / seconds;
        double& least = gains.try_emplace(key, gain).first->second;
        least = std::min(least, gain);
        promising = promising || least > BestGain(key);
      }
      if (!promising) return;
    }
    for (const auto& [key, gain] : gains) {
      if (gain <= BestGain(key)) continue;
      best_[key] = &kernel;
      best_gains_[key] = gain;
    }
  }

  double BestGain(const std::string& key) {
    return best_gains_.try_emplace(key, kLayerGain).first->second;
  }

  const Invocation& call_;
  const LoadedNetwork& loaded_;
  Runner& defaults_;
  std::vector<NodeProfile> nodes_;
  TunedKernels best_;
  std::map<std::string, double> best_gains_;
};

// The median over turns in which the two alternate.
Result<double> NetworkGain(Runner& before, Runner& after) {
  const auto median = [](const std::vector<double>& sorted) { return sorted[sorted.size() / 2]; };
  std::vector<double> gains(kNetworkTurns);
  for (double& gain : gains) {
    KERNSMITH_ASSIGN_OR_RETURN(const auto old_times, before.TimeRuns(kTurnSeconds));
    KERNSMITH_ASSIGN_OR_RETURN(const auto new_times, after.TimeRuns(kTurnSeconds));
    gain = median(old_times) / median(new_times);
  }
  std::ranges::sort(gains);
  return median(gains);
}

// A slip of the hand must not cost the user a model, nor a wrong path the time of tuning.
Status CheckOutput(const std::string& path) {
  const Result<Buffer> old = ReadFile(path, kMaxTuningBytes);
  const bool is_foreign =
      old.ok() ? old->size() > 0 && !LooksLikeTuning({old->data<char>(), old->size()})
               : old.status().code() != StatusCode::kIoError;
  if (is_foreign) return InvalidArgument(Quote(path), " exists and is not a tuning file");
  return CheckWritable(path);
}

}  // namespace

Status TuneCommand(const Invocation& call) {
  if (call.options.choice.forced != nullptr) {
    return InvalidArgument("--kernel leaves tune nothing to choose");
  }
  KERNSMITH_ASSIGN_OR_RETURN(const LoadedNetwork loaded, LoadNetwork(call.flags.model));
  KERNSMITH_RETURN_IF_ERROR(CheckOutput(call.flags.output));
  KERNSMITH_ASSIGN_OR_RETURN(Runner defaults, OpenRunner(call, loaded));
  KERNSMITH_RETURN_IF_ERROR(PrepareForTiming(call.flags, defaults));
  KERNSMITH_ASSIGN_OR_RETURN(auto nodes, defaults.TimeNodes(0));

  // What --tuning gave is the starting point.
  CompileOptions options = call.options;
  const TunedKernels found = Tuner(call, loaded, defaults, std::move(nodes)).FindKernels();
  for (const auto& [key, kernel] : found) options.tuned[key] = kernel;
  KERNSMITH_ASSIGN_OR_RETURN(Runner tuned,
                             Runner::Create(loaded, options, call.executor, call.flags.signature));
  KERNSMITH_RETURN_IF_ERROR(PrepareForTiming(call.flags, tuned));
  KERNSMITH_ASSIGN_OR_RETURN(const double gain, NetworkGain(defaults, tuned));
  const bool confirmed = !found.empty() && gain >= kNetworkGain;

  const OutputFile file = {call.flags.output,
                           FormatTuning(confirmed ? options.tuned : call.options.tuned)};
  KERNSMITH_RETURN_IF_ERROR(WriteFiles({&file, 1}));
  if (confirmed) {
    std::printf("%zu kinds of layer have a faster kernel: the network runs %.3fx as fast\n",
                found.size(), gain);
  } else {
    std::printf("no other kernels make the network faster, so the file keeps the defaults\n");
  }
  return {};
}

}  // namespace kernsmith::cli
