// Times MatMul in turns with oneDNN, OpenBLAS and the instruction peak, and prints a line of JSON
// for each piece of work whose name holds the argument. Every side gets the same row-major
// matrices and packs them in every call.

#include <cblas.h>
#include <dnnl.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "bench/harness/matmul/workload.h"
#include "bench/peak/instruction_peak.h"
#include "bench/turns/turns.h"
#include "kernsmith/matmul.h"
#include "src/base/errors.h"
#include "src/kernels/matmul/params.h"

namespace kernsmith::bench {
namespace {

void Check(dnnl_status_t status) {
  if (status != dnnl_success)
    ExitOnFailure(Unsupported("oneDNN failed: ", static_cast<int>(status)));
}

// oneDNN's matmul primitive, made beforehand as MatMul is, with a scratchpad of our own so that it
// allocates nothing either.
class OneDnnPrimitive {
 public:
  OneDnnPrimitive(bool floats, const MatMulShape& shape, Matrices& matrices) {
    Check(dnnl_engine_create(&engine_, dnnl_cpu, 0));
    Check(dnnl_stream_create(&stream_, engine_, dnnl_stream_default_flags));
    const dnnl_data_type_t operand = floats ? dnnl_f32 : dnnl_s8;
    const auto* a = Bind(DNNL_ARG_SRC, shape.m, shape.k, operand, matrices.a.data());
    const auto* b = Bind(DNNL_ARG_WEIGHTS, shape.k, shape.n, operand, matrices.b.data());
    const auto* c =
        Bind(DNNL_ARG_DST, shape.m, shape.n, floats ? dnnl_f32 : dnnl_s32, matrices.c.data());
    dnnl_primitive_attr_t attributes = nullptr;
    Check(dnnl_primitive_attr_create(&attributes));
    Check(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user));
    dnnl_primitive_desc_t description = nullptr;
    Check(dnnl_matmul_primitive_desc_create(&description, engine_, a, b, nullptr, c, attributes));
    Bind(DNNL_ARG_SCRATCHPAD,
         dnnl_primitive_desc_query_md(description, dnnl_query_scratchpad_md, 0),
         DNNL_MEMORY_ALLOCATE);
    Check(dnnl_primitive_create(&primitive_, description));
    dnnl_primitive_desc_destroy(description);
    dnnl_primitive_attr_destroy(attributes);
  }
  OneDnnPrimitive(const OneDnnPrimitive&) = delete;
  OneDnnPrimitive& operator=(const OneDnnPrimitive&) = delete;

  ~OneDnnPrimitive() {
    dnnl_primitive_destroy(primitive_);
    for (const dnnl_exec_arg_t& argument : arguments_) dnnl_memory_destroy(argument.memory);
    dnnl_stream_destroy(stream_);
    dnnl_engine_destroy(engine_);
  }

  void Run() const {
    Check(dnnl_primitive_execute(primitive_, stream_, static_cast<int>(arguments_.size()),
                                 arguments_.data()));
  }

 private:
  const dnnl_memory_desc* Bind(int role, const_dnnl_memory_desc_t description, void* data) {
    dnnl_memory_t memory = nullptr;
    Check(dnnl_memory_create(&memory, description, engine_, data));
    arguments_.push_back({role, memory});
    Check(dnnl_memory_get_memory_desc(memory, &description));
    return description;
  }

  const dnnl_memory_desc* Bind(int role, size_t rows, size_t columns, dnnl_data_type_t type,
                               void* data) {
    const dnnl_dims_t sizes = {static_cast<dnnl_dim_t>(rows), static_cast<dnnl_dim_t>(columns)};
    dnnl_memory_desc_t description = nullptr;
    Check(dnnl_memory_desc_create_with_tag(&description, 2, sizes, type, dnnl_ab));
    const dnnl_memory_desc* const kept = Bind(role, description, data);
    dnnl_memory_desc_destroy(description);
    return kept;
  }

  dnnl_engine_t engine_ = nullptr;
  dnnl_stream_t stream_ = nullptr;
  dnnl_primitive_t primitive_ = nullptr;
  std::vector<dnnl_exec_arg_t> arguments_;
};

struct Sides {
  std::vector<const char*> names;
  std::vector<std::function<void()>> calls;

  void Add(const char* name, std::function<void()> call) {
    names.push_back(name);
    calls.push_back(std::move(call));
  }

  void Add(const char* name, MatMul& matmul, Matrices& on) {
    Add(name, [&] { ExitOnFailure(matmul.Run(on.a.data(), on.b.data(), on.c.data())); });
  }

  // Prints the samples of each side, after `fields`.
  void Measure(const std::string& fields, Turns turns) const {
    const auto samples = TimeInTurns(calls, turns);
    std::printf("{%s, \"seconds\": {", fields.c_str());
    for (size_t side = 0; side < samples.size(); ++side) {
      std::printf("%s\"%s\": ", side == 0 ? "" : "], ", names[side]);
      const char* separator = "[";
      for (const double seconds : samples[side]) {
        std::printf("%s%.5g", separator, seconds);
        separator = ",";
      }
    }
    std::printf("]}}\n");
  }
};

void AddBlasCalls(bool floats, const MatMulShape& shape, Matrices& on, Sides& sides) {
  const auto m = static_cast<int>(shape.m);
  const auto n = static_cast<int>(shape.n);
  const auto k = static_cast<int>(shape.k);
  if (!floats) {
    return sides.Add("oneDNN gemm", [=, &on] {
      const int32_t no_offset = 0;
      Check(dnnl_gemm_s8s8s32('N', 'N', 'F', m, n, k, 1, on.a.data<int8_t>(), k, 0,
                              on.b.data<int8_t>(), n, 0, 0, on.c.data<int32_t>(), n, &no_offset));
    });
  }
  sides.Add("oneDNN gemm", [=, &on] {
    Check(dnnl_sgemm('N', 'N', m, n, k, 1, on.a.data<float>(), k, on.b.data<float>(), n, 0,
                     on.c.data<float>(), n));
  });
  sides.Add("OpenBLAS", [=, &on] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, on.a.data<float>(), k,
                on.b.data<float>(), n, 0, on.c.data<float>(), n);
  });
}

// Whether our C is the product, by plain sums in double. No peer can judge that: without VNNI,
// oneDNN's int8 sums may saturate. Of a large product, it checks one element in 61.
bool IsRight(bool floats, const MatMulShape& shape, const Sides& sides, Matrices& on) {
  std::memset(on.c.data(), 0x7F, on.c.size());
  sides.calls[0]();
  const auto at = [&](const Buffer& matrix, size_t i) -> double {
    return floats ? matrix.data<float>()[i] : static_cast<float>(matrix.data<int8_t>()[i]);
  };
  for (size_t i = 0; i < shape.m * shape.n; i += shape.Operations() > 1e8 ? 61 : 1) {
    double sum = 0;
    for (size_t k = 0; k < shape.k; ++k) {
      sum += at(on.a, i / shape.n * shape.k + k) * at(on.b, k * shape.n + i % shape.n);
    }
    const double got = floats ? at(on.c, i) : on.c.data<int32_t>()[i];
    if (!(std::abs(got - sum) <= (floats ? 1e-5 * static_cast<double>(shape.k) : 0))) return false;
  }
  return true;
}

class Comparison {
 public:
  explicit Comparison(std::string_view only) : only_(only) {}

  void BesidePeers(const char* group, MatMulType type, const MatMulShape& shape,
                   Turns turns) const {
    const std::string work = Concat(group, " ", MatMulTypeName(type), " ", shape.Name());
    if (work.find(only_) == std::string::npos) return;
    const bool floats = type == MatMulType::kF32;
    Matrices matrices(type, shape);
    MatMul matmul = ValueOrExit(MatMul::Create(shape.Params(type)));
    const OneDnnPrimitive primitive(floats, shape, matrices);
    Sides sides;
    sides.Add("kernsmith", matmul, matrices);
    sides.Add("oneDNN matmul", [&] { primitive.Run(); });
    AddBlasCalls(floats, shape, matrices, sides);
    const bool is_right = IsRight(floats, shape, sides, matrices);

    // A turn of the peak loop is as long as one of ours, so both see the same clock rate.
    const PeakLoop peak = floats ? Float32Peak(HostCpu()) : Int8Peak(HostCpu());
    double peak_operations = 0;
    if (std::string_view(group) == "cube" && peak.run != nullptr) {
      const auto loops = static_cast<size_t>(std::ceil(shape.Operations() / peak.operations));
      peak_operations = static_cast<double>(loops) * peak.operations;
      sides.Add("peak", [&peak, loops] {
        for (size_t i = 0; i < loops; ++i) peak.run();
      });
    }
    sides.Measure(Concat("\"work\": \"", work, "\", \"kernel\": \"", matmul.kernel_name(),
                         "\", \"right\": ", is_right ? "true" : "false",
                         ", \"peak_scale\": ", peak_operations / shape.Operations()),
                  turns);
  }

  // One of our own types or layouts beside another, at 256 cubed.
  void BesideOwn(MatMulType type, MatMulLayout layout, MatMulType baseline_type) const {
    constexpr MatMulShape kShape{256, 256, 256};
    const std::string work = Concat("own ", MatMulTypeName(type), " ", MatMulLayoutName(layout));
    if (work.find(only_) == std::string::npos) return;
    Matrices matrices(type, kShape);
    Matrices baseline_matrices(baseline_type, kShape);
    MatMul matmul = ValueOrExit(MatMul::Create(kShape.Params(type, layout)));
    MatMul baseline = ValueOrExit(MatMul::Create(kShape.Params(baseline_type)));
    Sides sides;
    sides.Add("kernsmith", matmul, matrices);
    sides.Add(MatMulTypeName(baseline_type), baseline, baseline_matrices);
    sides.Measure(Concat("\"work\": \"", work, "\", \"kernel\": \"", matmul.kernel_name(), "\""),
                  {.rounds = 301});
  }

 private:
  std::string_view only_;
};

// New in each run, so that nothing can be tuned on them. Each size is log-uniform in 64 to 1,024.
std::vector<MatMulShape> RandomShapes() {
  std::random_device source;
  std::uniform_real_distribution<double> octaves(6, 10);
  const auto size = [&] { return static_cast<size_t>(std::exp2(octaves(source))); };
  std::vector<MatMulShape> shapes(40);
  for (MatMulShape& shape : shapes) shape = {size(), size(), size()};
  return shapes;
}

void CompareAll(const Comparison& compare) {
  using enum MatMulType;
  using enum MatMulLayout;
  const dnnl_version_t& version = *dnnl_version();
  std::printf("{\"oneDNN\": \"%d.%d.%d\", \"OpenBLAS\": \"%s\"}\n", version.major, version.minor,
              version.patch, openblas_get_config());
  for (const MatMulType type : {kF32, kS8S32}) {
    for (const MatMulShape& shape : GridShapes())
      compare.BesidePeers("grid", type, shape, {.rounds = 41, .sample_seconds = 40e-6});
    compare.BesidePeers("cube", type, {256, 256, 256}, {.rounds = 301});
    compare.BesidePeers("cube", type, {1024, 1024, 1024}, {.rounds = 15});
  }
  for (const MatMulShape& shape : RandomShapes())
    compare.BesidePeers("random", kF32, shape, {.rounds = 31});
  compare.BesidePeers("cube", kF32, {2048, 2048, 2048}, {.rounds = 5});
  compare.BesideOwn(kS16S32, kRowMajor, kF32);
  compare.BesideOwn(kF16, kRowMajor, kF32);
  compare.BesideOwn(kF32, kMk4, kF32);
  compare.BesideOwn(kF16, kMk8, kF16);
  compare.BesideOwn(kS8S32, kMk4, kS8S32);
  compare.BesideOwn(kS16S32, kMk8, kS16S32);
}

}  // namespace
}  // namespace kernsmith::bench

int main(int argc, char** argv) {
  kernsmith::bench::CompareAll(kernsmith::bench::Comparison(argc > 1 ? argv[1] : ""));
}
