#include "src/cli/flags.h"

#include <getopt.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "src/base/errors.h"
#include "src/configs/kernel_choice.h"

namespace kernsmith::cli {

const char kHelp[] = R"(Runs and times TensorFlow Lite models on kernsmith's CPU kernels.

Usage:
  kernsmith info                  The CPU, its usable ISAs, and the kernel that each config chose
  kernsmith kernels               Every variant in this build, and whether it runs here
  kernsmith run MODEL INPUT...    Run once, and describe the outputs
  kernsmith bench MODEL           Time a model on random input
  kernsmith tune MODEL            Find the fastest kernel for each layer

MODEL is a .tflite file, or mobilenet_v1 or mobilenet_v2 (built in, with random weights).
INPUT is a .npy file, or a PNG, JPEG or BMP photo, which is resized to the model's input.

For every command:
  --requant MODE          fp32 (default), rndnu, or tflite to match TensorFlow Lite bit for bit
  --threads N             From 1 (default) to 256
  --max-isa ISA           Use only this ISA and those that it implies (or set KERNSMITH_MAX_ISA)
  --kernel NAME           Use this kernel on every layer that it suits
  --tuning FILE           Use the kernels that `tune` found
  --batch N               Set the size of the inputs' first axis
  -h, --help; --version

For run:
  --labels FILE           Name the top five classes from this file, one label a line
  --output-dir DIR        Write output0.npy, output1.npy, ... there
  --input-range LOW,HIGH  The numbers for a photo's black and white. Default: -1,1 for a float
                          input, and the lowest and highest codes for an 8-bit one
For bench:
  --per-layer             Show each layer's shape, kernel, time and GOPS
  --seconds S             How long to measure (default 1)
  --json                  Print JSON; `kernels` takes this too
For tune:
  --output FILE           Where to write the result (required)
  --experimental          Also try kernels that only this program has, not the library

Exit status: 0 on success, 1 if the work is refused, 2 for a wrong call.
)";

namespace {

struct CommandRow {
  std::string_view name;
  Command command;
  std::string_view operands;
  size_t min_operands, max_operands;
  std::string_view own_flags;  // Their codes in kFlags.
};

constexpr CommandRow kCommands[] = {
    {"info", Command::kInfo, "no operands", 0, 0, ""},
    {"kernels", Command::kKernels, "no operands", 0, 0, "j"},
    {"run", Command::kRun, "MODEL INPUT...", 2, SIZE_MAX, "ldi"},
    {"bench", Command::kBench, "MODEL", 1, 1, "psj"},
    {"tune", Command::kTune, "MODEL", 1, 1, "oe"},
};

constexpr std::string_view kCommonFlags = "rtmkTb";

constexpr option kFlags[] = {
    {"requant", required_argument, nullptr, 'r'},
    {"threads", required_argument, nullptr, 't'},
    {"max-isa", required_argument, nullptr, 'm'},
    {"kernel", required_argument, nullptr, 'k'},
    {"tuning", required_argument, nullptr, 'T'},
    {"batch", required_argument, nullptr, 'b'},
    {"labels", required_argument, nullptr, 'l'},
    {"output-dir", required_argument, nullptr, 'd'},
    {"input-range", required_argument, nullptr, 'i'},
    {"per-layer", no_argument, nullptr, 'p'},
    {"seconds", required_argument, nullptr, 's'},
    {"json", no_argument, nullptr, 'j'},
    {"output", required_argument, nullptr, 'o'},
    {"experimental", no_argument, nullptr, 'e'},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, 'V'},
    {},
};

const char* FlagName(int code) { return std::ranges::find(kFlags, code, &option::val)->name; }

Result<double> ParseNumber(const std::string& text, double min, double max) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || std::isnan(value) || value < min || value > max) {
    return InvalidArgument(Quote(text), " is not a number from ", min, " to ", max);
  }
  return value;
}

Result<size_t> ParseCount(const std::string& text, size_t max) {
  const Result<double> value = ParseNumber(text, 1, static_cast<double>(max));
  if (!value.ok() || *value != std::floor(*value)) {
    return InvalidArgument(Quote(text), " is not a whole number from 1 to ", max);
  }
  return static_cast<size_t>(*value);
}

Result<FloatRange> ParseRange(const std::string& text) {
  const size_t comma = text.find(',');
  if (comma == std::string::npos) return InvalidArgument(Quote(text), " is not LOW,HIGH");
  KERNSMITH_ASSIGN_OR_RETURN(const double low, ParseNumber(text.substr(0, comma), -1e30, 1e30));
  KERNSMITH_ASSIGN_OR_RETURN(const double high, ParseNumber(text.substr(comma + 1), -1e30, 1e30));
  return FloatRange{static_cast<float>(low), static_cast<float>(high)};
}

template <class Target, class Value>
Status Set(Target& target, Result<Value> value) {
  if (value.ok()) target = *value;
  return value.status();
}

Status SetFlag(int code, const std::string& value, Flags& flags) {
  const auto text = value.empty() ? InvalidArgument("its value is empty") : Result(value);
  switch (code) {
    case 'r':
      return Set(flags.options.kernels.requantization, ParseRequantization(value));
    case 't':
      return Set(flags.threads, ParseCount(value, 256));
    case 'm':
      return Set(flags.options.kernels.max_isa, text);
    case 'k':
      return Set(flags.options.kernels.kernel, text);
    case 'T':
      return Set(flags.options.tuning_file, text);
    case 'b':
      return Set(flags.options.batch, ParseCount(value, INT32_MAX));
    case 'l':
      return Set(flags.labels, text);
    case 'd':
      return Set(flags.output_dir, text);
    case 'i':
      return Set(flags.input_range, ParseRange(value));
    case 's':
      return Set(flags.seconds, ParseNumber(value, 0, 3600));
    case 'o':
      return Set(flags.output, text);
    default:
      (code == 'p' ? flags.per_layer : code == 'j' ? flags.json : flags.experimental) = true;
      return {};
  }
}

Status SetCommand(const std::vector<std::string>& words, const std::string& given, Flags& flags) {
  if (words.empty()) return InvalidArgument("no command");
  const CommandRow* row = std::ranges::find(kCommands, words[0], &CommandRow::name);
  if (row == std::end(kCommands)) return InvalidArgument("unknown command ", Quote(words[0]));
  if (words.size() - 1 < row->min_operands || words.size() - 1 > row->max_operands) {
    return InvalidArgument(row->name, " takes ", row->operands);
  }
  for (const char code : given) {
    if (kCommonFlags.find(code) == std::string::npos &&
        row->own_flags.find(code) == std::string::npos) {
      return InvalidArgument(row->name, " does not take --", FlagName(code));
    }
  }
  if (row->command == Command::kTune && flags.output.empty()) {
    return InvalidArgument("tune needs --output FILE");
  }
  flags.command = row->command;
  if (words.size() > 1) {
    flags.model = words[1];
    flags.inputs.assign(words.begin() + 2, words.end());
  }
  return {};
}

}  // namespace

Result<Flags> ParseFlags(int argc, char** argv) {
  Flags flags;
  std::vector<std::string> words;
  std::string given;
  opterr = 0;
  // With "-", operands come back in order as code 1; with ":", a missing value as ':'.
  for (int code = 0; (code = getopt_long(argc, argv, "-:h", kFlags, nullptr)) != -1;) {
    if (code == 'h') return Flags{.command = Command::kHelp};
    if (code == 'V') return Flags{.command = Command::kVersion};
    if (code == ':') return InvalidArgument(Quote(argv[optind - 1]), " needs a value");
    if (code == '?') {
      const std::string_view word = argv[optind - 1];
      const bool is_long = word.starts_with("--");
      return InvalidArgument(
          "unknown flag ",
          Quote(is_long ? std::string(word) : std::string{'-', static_cast<char>(optopt)}));
    }
    if (code == 1) {
      words.emplace_back(optarg);
      continue;
    }
    given += static_cast<char>(code);
    if (const Status status = SetFlag(code, optarg == nullptr ? "" : optarg, flags); !status.ok()) {
      return WithContext(status, "--", FlagName(code));
    }
  }
  words.insert(words.end(), argv + optind, argv + argc);
  KERNSMITH_RETURN_IF_ERROR(SetCommand(words, given, flags));
  return flags;
}

}  // namespace kernsmith::cli
