#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "kernsmith/version.h"
#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/cli/commands.h"
#include "src/cli/print.h"

namespace kernsmith::cli {
namespace {

Status Execute(const Flags& flags) {
  if (flags.command == Command::kHelp || flags.command == Command::kVersion) {
    std::fputs(
        flags.command == Command::kHelp ? Help().c_str() : "kernsmith " KERNSMITH_VERSION "\n",
        stdout);
    return {};
  }
  // `bazel run` starts a program in another folder, and says here where the caller is.
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY"); folder && chdir(folder) != 0) {
    return IoError("cannot enter ", Quote(folder));
  }

  KERNSMITH_ASSIGN_OR_RETURN(const auto pool, CreateThreadPool(flags.threads));
  ModelOptions options = flags.options;
  options.executor = pool->concurrency() > 1 ? pool.get() : nullptr;
  std::vector<std::string> warnings;
  KERNSMITH_ASSIGN_OR_RETURN(const CompileOptions resolved,
                             ResolveOptions(options, AllKernels(), warnings));
  Warn(warnings);

  const Invocation call = {flags, resolved, options.executor};
  switch (flags.command) {
    case Command::kInfo:
      return InfoCommand(call);
    case Command::kKernels:
      return KernelsCommand(call);
    case Command::kInspect:
      return InspectCommand(call);
    case Command::kRun:
      return RunCommand(call);
    case Command::kBench:
      return BenchCommand(call);
    default:
      return TuneCommand(call);
  }
}

int Main(int argc, char** argv) {
  const Result<Flags> flags = ParseFlags(argc, argv);
  if (!flags.ok()) {
    std::fprintf(stderr, "kernsmith: %s; see kernsmith --help\n", flags.status().message().c_str());
    return 2;
  }
  Status status = GuardCall([&] { return Execute(*flags); });
  if (status.ok() && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0))
    status = IoError("cannot write to stdout");
  if (status.ok()) return 0;
  PrintFailure(status);
  return 1;
}

}  // namespace
}  // namespace kernsmith::cli

int main(int argc, char** argv) { return kernsmith::cli::Main(argc, argv); }
