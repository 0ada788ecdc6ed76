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
#include "src/cli/output_files.h"
#include "src/cli/runner.h"
#include "src/runtime/tuning.h"

namespace kernsmith::cli {
namespace {

// Smaller gains than these are as likely to be noise.
constexpr double kLayerGain = 1.03, kNetworkGain = 1.005;
constexpr double kTurnSeconds = 0.01;
constexpr size_t kLayerTurns = 3, kNetworkTurns = 21;

// The seconds of all the layers of each signature that ran on `kernel`, or on any if it is null.
using LayerTimes = std::map<std::string, double>;

LayerTimes TimeSignatures(Runner& runner, const KernelInfo* kernel) {
  const std::vector<LayerInfo>& layers = runner.program().schedule.layers;
  const std::vector<double> seconds = runner.TimeLayers(kTurnSeconds);
  LayerTimes times;
  for (size_t i = 0; i < layers.size(); ++i) {
    if (kernel == nullptr || layers[i].kernel == kernel) times[layers[i].signature] += seconds[i];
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
  Tuner(const Invocation& call, const Graph& graph, Runner& defaults)
      : call_(call), graph_(graph), defaults_(defaults) {}

  LayerKernels FindLayerKernels() {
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
           std::ranges::any_of(defaults_.program().schedule.layers, [&](const LayerInfo& layer) {
             return layer.kernel != nullptr && stem(layer.kernel->family) == stem(kernel.family);
           });
  }

  void Try(const KernelInfo& kernel) {
    CompileOptions options = call_.options;
    options.choice.forced = &kernel;
    Result<Runner> runner = Runner::Create(graph_, options, call_.executor);
    if (!runner.ok()) return;  // It suits no layer, or not their weights.
    runner->RandomizeInputs();

    // A layer's gain is the smallest of several turns. Most candidates have none after the first.
    std::map<std::string, double> gains;
    for (size_t turn = 0; turn < kLayerTurns; ++turn) {
      const LayerTimes ours = TimeSignatures(*runner, &kernel);
      LayerTimes theirs = TimeSignatures(defaults_, nullptr);
      bool promising = false;
      for (const auto& [signature, seconds] : ours) {
        const double gain = theirs[signature] / seconds;
        double& least = gains.try_emplace(signature, gain).first->second;
        least = std::min(least, gain);
        promising = promising || least > BestGain(signature);
      }
      if (!promising) return;
    }
    for (const auto& [signature, gain] : gains) {
      if (gain <= BestGain(signature)) continue;
      best_[signature] = &kernel;
      best_gains_[signature] = gain;
    }
  }

  double BestGain(const std::string& signature) {
    return best_gains_.try_emplace(signature, kLayerGain).first->second;
  }

  const Invocation& call_;
  const Graph& graph_;
  Runner& defaults_;
  LayerKernels best_;
  std::map<std::string, double> best_gains_;
};

// The median over turns in which the two alternate.
double NetworkGain(Runner& before, Runner& after) {
  const auto median = [](const std::vector<double>& sorted) { return sorted[sorted.size() / 2]; };
  std::vector<double> gains(kNetworkTurns);
  for (double& gain : gains) {
    gain = median(before.TimeRuns(kTurnSeconds)) / median(after.TimeRuns(kTurnSeconds));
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
  KERNSMITH_ASSIGN_OR_RETURN(const Graph graph, LoadGraph(call.flags.model));
  KERNSMITH_RETURN_IF_ERROR(CheckOutput(call.flags.output));
  KERNSMITH_ASSIGN_OR_RETURN(Runner defaults, Runner::Create(graph, call.options, call.executor));
  defaults.RandomizeInputs();

  // What --tuning gave is the starting point.
  CompileOptions options = call.options;
  const LayerKernels found = Tuner(call, graph, defaults).FindLayerKernels();
  for (const auto& [signature, kernel] : found) options.tuned[signature] = kernel;
  KERNSMITH_ASSIGN_OR_RETURN(Runner tuned, Runner::Create(graph, options, call.executor));
  tuned.RandomizeInputs();
  const double gain = NetworkGain(defaults, tuned);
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
