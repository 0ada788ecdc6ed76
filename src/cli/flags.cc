#include "src/cli/flags.h"

#define ARGS_NOEXCEPT  // WebAssembly has no exceptions.
#include <algorithm>
#include <args.hxx>
#include <cmath>
#include <cstdlib>
#include <list>
#include <string_view>

#include "src/base/errors.h"
#include "src/configs/kernel_choice.h"

namespace kernsmith::cli {
namespace {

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

using Text = const std::string&;

Status SetText(std::string& target, Text value) {
  if (value.empty()) return InvalidArgument("its value is empty");
  target = value;
  return {};
}

struct CommandRow {
  const char* name;
  Command command;
  const char* operands;
  size_t min_operands, max_operands;
  const char* help;
};

constexpr CommandRow kCommands[] = {
    {"info", Command::kInfo, "", 0, 0, "The CPU, its usable ISAs, and each family's best kernels"},
    {"kernels", Command::kKernels, "", 0, 0,
     "Every variant in this build, and whether it runs here"},
    {"inspect", Command::kInspect, "MODEL", 1, 1,
     "What a model holds, and all that keeps it from running"},
    {"run", Command::kRun, "MODEL INPUT...", 2, SIZE_MAX, "Run a model, and describe the outputs"},
    {"bench", Command::kBench, "MODEL", 1, 1, "Time a model on random input"},
    {"tune", Command::kTune, "MODEL", 1, 1, "Find the fastest kernel for each layer"},
};

constexpr char kEpilogue[] =
    "MODEL is a .tflite or .litertlm file, or mobilenet_v1 or mobilenet_v2 (built in, with random "
    "weights). INPUT is a .npy file, or a PNG, JPEG or BMP photo, which is turned upright and "
    "resized to the model's input. Give one for each input. A model with one input takes many, or "
    "a folder of them.\n\n"
    "Exit status: 0 on success, 1 if the work is refused, 2 for a wrong call.";

struct FlagRow {
  std::string_view commands;  // Those that take it.
  const char* name;
  const char* value;  // What the help calls it. A switch has none.
  const char* help;
  Status (*set)(Flags& flags, Text value);
};

constexpr std::string_view kEvery = "every command";

// Rows for the same commands are adjacent.
constexpr FlagRow kFlags[] = {
    {kEvery, "requant", "MODE",
     "fp32 (default), rndnu, or tflite, which gives 8-bit operators the bytes of LiteRT's "
     "reference kernels (not those of its default delegate)",
     [](Flags& f, Text v) {
       return Set(f.options.kernels.requantization, ParseRequantization(v));
     }},
    {kEvery, "threads", "N", "From 1 (default) to 256",
     [](Flags& f, Text v) { return Set(f.threads, ParseCount(v, 256)); }},
    {kEvery, "max-isa", "ISA",
     "Use only this ISA and those that it implies (or set KERNSMITH_MAX_ISA)",
     [](Flags& f, Text v) { return SetText(f.options.kernels.max_isa, v); }},
    {kEvery, "kernel", "NAME", "Use this kernel on every layer that it suits",
     [](Flags& f, Text v) { return SetText(f.options.kernels.kernel, v); }},
    {kEvery, "tuning", "FILE", "Use the kernels that `tune` found",
     [](Flags& f, Text v) { return SetText(f.options.tuning_file, v); }},
    {kEvery, "batch", "N", "Take N independent items in each run",
     [](Flags& f, Text v) { return Set(f.options.batch, ParseCount(v, INT32_MAX)); }},
    {kEvery, "signature", "NAME", "Use this signature instead of the main graph",
     [](Flags& f, Text v) { return SetText(f.signature, v); }},
    {kEvery, "shape", "[INPUT=]SIZES",
     "Resize an input, given by name or number: --shape image=1,240,320,3",
     [](Flags& f, Text v) { return Set(f.shapes.emplace_back(), ParseInputShape(v)); }},
    {"kernels, inspect, run and bench", "json", nullptr, "Print JSON",
     [](Flags& f, Text) { return Set(f.json, Result(true)); }},
    {"run", "labels", "FILE", "The classes' names, one a line. Default: those packed in the model",
     [](Flags& f, Text v) { return SetText(f.labels, v); }},
    {"run", "top", "N", "How many classes to show (default 5)",
     [](Flags& f, Text v) { return Set(f.top, ParseCount(v, INT32_MAX)); }},
    {"run", "output-dir", "DIR",
     "Write output0.npy, output1.npy, ... there; for many inputs, into a folder named after each",
     [](Flags& f, Text v) { return SetText(f.output_dir, v); }},
    {"run", "input-range", "LOW,HIGH",
     "The numbers for a photo's black and white, such as 0,1 or -1,1 or 0,255. Default: what the "
     "model's metadata says; or else, for an 8-bit input, its lowest and highest codes",
     [](Flags& f, Text v) { return Set(f.input_range, ParseRange(v)); }},
    {"run", "input-mean", "R,G,B",
     "Then subtract this; without --input-range, from pixels of 0 to 255. One number serves every "
     "channel",
     [](Flags& f, Text v) { return Set(f.input_mean, ParseNumbers(v, -1e30)); }},
    {"run", "input-std", "R,G,B", "Then divide by this",
     [](Flags& f, Text v) { return Set(f.input_deviation, ParseNumbers(v, 1e-30)); }},
    {"bench", "per-layer", nullptr, "Show each layer's shape, kernel, time and GOPS",
     [](Flags& f, Text) { return Set(f.per_layer, Result(true)); }},
    {"bench", "seconds", "S", "How long to measure (default 1)",
     [](Flags& f, Text v) { return Set(f.seconds, ParseNumber(v, 0, 3600)); }},
    {"tune", "output", "FILE", "Where to write the result (required)",
     [](Flags& f, Text v) { return SetText(f.output, v); }},
    {"tune", "experimental", nullptr,
     "Also try kernels that only this program has, not the library",
     [](Flags& f, Text) { return Set(f.experimental, Result(true)); }},
};

// The tables above, declared to the library that parses and prints the help.
struct Grammar {
  Grammar() {
    parser.Prog("kernsmith");
    args::HelpParams& layout = parser.helpParams;
    layout.width = 100;
    layout.descriptionindent = 0;
    layout.flagindent = 2;
    layout.helpindent = 30;
    layout.showTerminator = false;
    layout.longSeparator = " ";
    layout.valueOpen = layout.valueClose = "";
    for (const FlagRow& row : kFlags) {
      if (&row == kFlags || row.commands != (&row - 1)->commands) {
        groups.emplace_back(parser, Concat("For ", row.commands, ":"));
      }
      const auto note = [this, &row](Text value) { given.emplace_back(&row, value); };
      if (row.value == nullptr) {
        flags.emplace_back(groups.back(), row.name, row.help, args::Matcher{row.name},
                           [note] { note(""); });
      } else {
        flags.emplace_back(groups.back(), row.value, row.help, args::Matcher{row.name}, note);
      }
    }
  }

  static std::string Description() {
    std::string text = "Runs and times TensorFlow Lite models on kernsmith's CPU kernels.\n";
    for (const CommandRow& row : kCommands) {
      text += Concat("\n", row.name, *row.operands != 0 ? " " : "", row.operands, ": ", row.help);
    }
    return text;
  }

  args::ArgumentParser parser{Description(), kEpilogue};
  args::Flag help{parser, "help", "Print this", {'h', "help"}, args::Options::KickOut};
  args::Flag version{parser, "version", "Print the version", {"version"}, args::Options::KickOut};
  args::PositionalList<std::string> words{
      parser, "COMMAND", "", {}, args::Options::HiddenFromDescription};
  std::list<args::Group> groups;
  std::list<args::ActionFlag> flags;
  std::vector<std::pair<const FlagRow*, std::string>> given;
};

}  // namespace

std::string Help() { return Grammar().parser.Help(); }

Result<Flags> ParseFlags(int argc, char** argv) {
  Grammar grammar;
  grammar.parser.ParseCLI(argc, argv);
  if (grammar.help) return Flags{.command = Command::kHelp};
  if (grammar.version) return Flags{.command = Command::kVersion};
  if (grammar.parser.GetError() != args::Error::None) {
    return InvalidArgument(Escape(grammar.parser.GetErrorMsg()));
  }

  const std::vector<std::string>& words = *grammar.words;
  if (words.empty()) return InvalidArgument("no command");
  const CommandRow* command = std::ranges::find(kCommands, words[0], &CommandRow::name);
  if (command == std::end(kCommands)) return InvalidArgument("unknown command ", Quote(words[0]));
  if (words.size() - 1 < command->min_operands || words.size() - 1 > command->max_operands) {
    return InvalidArgument(command->name, " takes ",
                           command->max_operands == 0 ? "no operands" : command->operands);
  }
  Flags flags = {.command = command->command};
  if (words.size() > 1) {
    flags.model = words[1];
    flags.inputs.assign(words.begin() + 2, words.end());
  }
  for (const auto& [row, value] : grammar.given) {
    if (row->commands != kEvery && row->commands.find(command->name) == std::string_view::npos) {
      return InvalidArgument(command->name, " does not take --", row->name);
    }
    if (const Status status = row->set(flags, value); !status.ok()) {
      return WithContext(status, "--", row->name);
    }
  }
  if (flags.command == Command::kTune && flags.output.empty()) {
    return InvalidArgument("tune needs --output FILE");
  }
  return flags;
}

}  // namespace kernsmith::cli
