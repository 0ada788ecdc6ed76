// Times two algorithms or types of matrix multiplication side by side, shape by shape.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "bench/harness/matmul/workload.h"
#include "bench/turns/turns.h"
#include "kernsmith/matmul.h"
#include "src/base/errors.h"
#include "src/configs/kernel_choice.h"
#include "src/generated/matmul.h"
#include "src/kernels/matmul/params.h"

namespace kernsmith::bench {
namespace {

constexpr char kUsage[] =
    "usage: contrast BASELINE OTHER [MxNxK...]\n"
    "Each is a kernel's name, or TYPE[_LAYOUT][@ISA] for the operator's own choice:\n"
    "  contrast f32 s8s32\n"
    "  contrast s8s32@neon s8s32@neondot\n"
    "  contrast f32 f32_mk4 256x256x256\n";

struct Contender {
  MatMulType type;
  MatMulLayout layout;
  KernelOptions options;
};

Result<Contender> ParseContender(std::string_view text) {
  const KernelList families[] = {Shipped<MatmulKernel>()};
  if (const auto* kernel = KernelCast<MatmulKernel>(FindKernel(text, families))) {
    return Contender{TypeOf(*kernel), LayoutOf(*kernel), {.kernel = std::string(text)}};
  }
  const size_t at = std::min(text.find('@'), text.size());
  for (const KernelInfo* info : families[0]) {
    const MatmulKernel& kernel = *KernelCast<MatmulKernel>(info);
    std::string name = MatMulTypeName(TypeOf(kernel));
    if (kernel.tile.block > 1) name += Concat("_", MatMulLayoutName(LayoutOf(kernel)));
    if (name == text.substr(0, at)) {
      const std::string isa(text.substr(std::min(at + 1, text.size())));
      return Contender{TypeOf(kernel), LayoutOf(kernel), {.max_isa = isa}};
    }
  }
  return InvalidArgument(Quote(text), " is neither a kernel nor a type such as s8s32 or f32_mk4");
}

Result<MatMulShape> ParseShape(const char* text) {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
  char rest = 0;
  // NOLINTNEXTLINE(*-err34-c,*-unchecked-string-to-number-conversion): five digits cannot overflow.
  if (std::sscanf(text, "%5ux%5ux%5u%c", &m, &n, &k, &rest) != 3 || std::min({m, n, k}) == 0 ||
      std::max({m, n, k}) > 16384) {
    return InvalidArgument(Quote(text), " is not a shape MxNxK with sizes from 1 to 16384");
  }
  return MatMulShape{m, n, k};
}

// One contender, ready to run on one shape.
struct Entry {
  Entry(const Contender& contender, const MatMulShape& shape)
      : matmul(ValueOrExit(
            MatMul::Create(shape.Params(contender.type, contender.layout), contender.options))),
        matrices(contender.type, shape) {}

  void Run() { ExitOnFailure(matmul.Run(matrices.a.data(), matrices.b.data(), matrices.c.data())); }

  MatMul matmul;
  Matrices matrices;
};

void Report(const Contender& baseline, const Contender& other,
            const std::vector<MatMulShape>& shapes) {
  std::printf("%-16s %12s %7s %12s %7s %9s  kernels\n", "MxNxK", "baseline us", "GOPS", "other us",
              "GOPS", "speed-up");
  double log_sum = 0;
  for (const MatMulShape& shape : shapes) {
    Entry first(baseline, shape);
    Entry second(other, shape);
    const auto samples = TimeInTurns({[&] { first.Run(); }, [&] { second.Run(); }});
    const double before = Median(samples[0]);
    const double after = Median(samples[1]);
    const double billions = shape.Operations() * 1e-9;
    std::printf("%-16s %12.3f %7.1f %12.3f %7.1f %9.2f  %s %s\n", shape.Name().c_str(),
                before * 1e6, billions / before, after * 1e6, billions / after, before / after,
                first.matmul.kernel_name(), second.matmul.kernel_name());
    log_sum += std::log(before / after);
  }
  std::printf("geometric mean speed-up: %.2f\n",
              std::exp(log_sum / static_cast<double>(shapes.size())));
}

int Main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  const Contender baseline = ValueOrExit(ParseContender(argv[1]));
  const Contender other = ValueOrExit(ParseContender(argv[2]));
  std::vector<MatMulShape> shapes;
  for (int i = 3; i < argc; ++i) shapes.push_back(ValueOrExit(ParseShape(argv[i])));
  const size_t block = std::max(BlockSize(baseline.layout), BlockSize(other.layout));
  if (shapes.empty()) shapes = block == 1 ? GridShapes() : BlockedShapes(block);
  Report(baseline, other, shapes);
  return 0;
}

}  // namespace
}  // namespace kernsmith::bench

int main(int argc, char** argv) { return kernsmith::bench::Main(argc, argv); }
