// The commands. Each prints its result to stdout.
#pragma once

#include "kernsmith/status.h"
#include "src/cli/flags.h"
#include "src/runtime/program.h"

namespace kernsmith::cli {

// The flags, and what they resolve to on this machine.
struct Invocation {
  const Flags& flags;
  const CompileOptions& options;
  Executor* executor;
};

Status InfoCommand(const Invocation& call);
Status KernelsCommand(const Invocation& call);
Status InspectCommand(const Invocation& call);
Status RunCommand(const Invocation& call);
Status BenchCommand(const Invocation& call);
Status TuneCommand(const Invocation& call);

}  // namespace kernsmith::cli
