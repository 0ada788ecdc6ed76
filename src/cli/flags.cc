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
  kernsmith info                  The CPU, its usable ISAs, and each family's best kernels
  kernsmith kernels               Every variant in this build, and whether it runs here
  kernsmith inspect MODEL         What a model holds, and all that keeps it from running
  kernsmith run MODEL INPUT...    Run a model, and describe the outputs
  kernsmith bench MODEL           Time a model on random input
  kernsmith tune MODEL            Find the fastest kernel for each layer

MODEL is a .tflite or .litertlm file, or mobilenet_v1 or mobilenet_v2 (built in, with random
weights). INPUT is a .npy file, or a PNG, JPEG or BMP photo, which is turned upright and resized to
the model's input. Give one for each input. A model with one input takes many, or a folder of them.

For every command:
  --requant MODE          fp32 (default), rndnu, or tflite, which gives 8-bit operators the bytes
                          of LiteRT's reference kernels (not those of its default delegate)
  --threads N             From 1 (default) to 256
  --max-isa ISA           Use only this ISA and those that it implies (or set KERNSMITH_MAX_ISA)
  --kernel NAME           Use this kernel on every layer that it suits
  --tuning FILE           Use the kernels that `tune` found
  --batch N               Take N independent items in each run
  --signature NAME        Use this signature instead of the main graph
  --shape [INPUT=]SIZES   Resize an input, given by name or number: --shape image=1,240,320,3
  -h, --help; --version

For run:
  --labels FILE           The classes' names, one a line. Default: those packed in the model
  --top N                 How many classes to show (default 5)
  --output-dir DIR        Write output0.npy, output1.npy, ... there; for many inputs, into a
                          folder named after each
  --input-range LOW,HIGH  The numbers for a photo's black and white, such as 0,1 or -1,1 or 0,255.
                          Default: what the model's metadata says; or else, for an 8-bit input,
                          its lowest and highest codes
  --input-mean R,G,B      Then subtract this, and divide by that. Without --input-range, they
  --input-std R,G,B       apply to pixels of 0 to 255. One number serves every channel
  --json                  Print JSON; `inspect`, `bench` and `kernels` take this too
For bench:
  --per-layer             Show each layer's shape, kernel, time and GOPS
  --seconds S             How long to measure (default 1)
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
    {"inspect", Command::kInspect, "MODEL", 1, 1, "j"},
    {"run", Command::kRun, "MODEL INPUT...", 2, SIZE_MAX, "lndiMDj"},
    {"bench", Command::kBench, "MODEL", 1, 1, "psj"},
    {"tune", Command::kTune, "MODEL", 1, 1, "oe"},
};

constexpr std::string_view kCommonFlags = "rtmkTbSz";

constexpr option kFlags[] = {
    {"requant", required_argument, nullptr, 'r'},
    {"threads", required_argument, nullptr, 't'},
    {"max-isa", required_argument, nullptr, 'm'},
    {"kernel", required_argument, nullptr, 'k'},
    {"tuning", required_argument, nullptr, 'T'},
    {"batch", required_argument, nullptr, 'b'},
    {"signature", required_argument, nullptr, 'S'},
    {"shape", required_argument, nullptr, 'z'},
    {"labels", required_argument, nullptr, 'l'},
    {"top", required_argument, nullptr, 'n'},
    {"output-dir", required_argument, nullptr, 'd'},
    {"input-range", required_argument, nullptr, 'i'},
    {"input-mean", required_argument, nullptr, 'M'},
    {"input-std", required_argument, nullptr, 'D'},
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

Result<size_t> ParseCount(const std::string& text, size_t max, size_t min = 1) {
  const Result<double> value =
      ParseNumber(text, static_cast<double>(min), static_cast<double>(max));
  if (!value.ok() || *value != std::floor(*value)) {
    return InvalidArgument(Quote(text), " is not a whole number from ", min, " to ", max);
  }
  return static_cast<size_t>(*value);
}

std::vector<std::string> SplitAtCommas(const std::string& text) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == ',') parts.emplace_back();
    if (c != ',') parts.back() += c;
  }
  return parts;
}

Result<std::vector<float>> ParseNumbers(const std::string& text, double min) {
  std::vector<float> numbers;
  for (const std::string& part : SplitAtCommas(text)) {
    KERNSMITH_ASSIGN_OR_RETURN(const double number, ParseNumber(part, min, 1e30));
    numbers.push_back(static_cast<float>(number));
  }
  return numbers;
}

Result<FloatRange> ParseRange(const std::string& text) {
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<float> ends, ParseNumbers(text, -1e30));
  if (ends.size() != 2) return InvalidArgument(Quote(text), " is not LOW,HIGH");
  return FloatRange{ends[0], ends[1]};
}

Result<InputShape> ParseInputShape(const std::string& text) {
  const size_t equals = text.rfind('=');
  InputShape result = {equals == std::string::npos ? "" : text.substr(0, equals)};
  for (const std::string& part : SplitAtCommas(text.substr(equals + 1))) {
    KERNSMITH_ASSIGN_OR_RETURN(result.shape.emplace_back(), ParseCount(part, INT32_MAX, 0));
  }
  return result;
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
    case 'S':
      return Set(flags.signature, text);
    case 'l':
      return Set(flags.labels, text);
    case 'z':
      return Set(flags.shapes.emplace_back(), ParseInputShape(value));
    case 'n':
      return Set(flags.top, ParseCount(value, INT32_MAX));
    case 'M':
      return Set(flags.input_mean, ParseNumbers(value, -1e30));
    case 'D':
      return Set(flags.input_deviation, ParseNumbers(value, 1e-30));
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
