// Trained models against the outputs of TensorFlow Lite's reference kernels.
//
// Each folder under models/ holds model.tflite and cases. A case holds input0.npy, output0.npy and
// so on, and for integer models layers.tsv, whose last column is the CRC-32 of an operator's
// output.

#include <dirent.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "src/api/load.h"
#include "src/base/file.h"
#include "src/base/text.h"
#include "src/cli/npy.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/models/harness.h"

namespace kernsmith::testing {
namespace {

using Path = std::string;  // WebAssembly has no <filesystem>.

constexpr char kMobileNetV2[] = "mobilenet_v2_1.0_224_int8";

// Under an emulator or a sanitizer the large models would take too long on every ISA.
const bool kFullSpeed = std::getenv("KERNSMITH_TEST_BRIEFLY") == nullptr;
constexpr double kMaxSlowOperations = 3e7;

bool Exists(const Path& path) { return access(path.c_str(), F_OK) == 0; }

// The folders in `parent` that hold a file of this name.
std::vector<Path> FoldersWith(const char* file, const Path& parent) {
  std::vector<Path> folders;
  DIR* listing = opendir(parent.c_str());
  if (listing == nullptr) return folders;
  while (const dirent* entry = readdir(listing)) {
    const Path folder = parent + "/" + entry->d_name;
    if (entry->d_name[0] != '.' && Exists(folder + "/" + file)) folders.push_back(folder);
  }
  closedir(listing);
  std::ranges::sort(folders);
  return folders;
}

std::vector<Path> Cases(const Path& model) {
  const std::vector<Path> cases = FoldersWith("input0.npy", model);
  EXPECT_FALSE(cases.empty()) << model;
  return cases;
}

Result<GraphHandle> LoadGraph(const Path& path) {
  KERNSMITH_ASSIGN_OR_RETURN(const LoadedNetwork loaded, LoadNetwork(path));
  return loaded.network.main;
}

Bytes Contents(const Path& path) {
  const Result<Buffer> file = ReadFile(path, SIZE_MAX);
  EXPECT_TRUE(IsOk(file));
  return file.ok() ? Bytes(file->data<char>(), file->size()) : "";
}

std::vector<Bytes> Arrays(const Path& folder, const char* stem) {
  std::vector<Bytes> arrays;
  for (Path path; Exists(path = Concat(folder, "/", stem, arrays.size(), ".npy"));) {
    const Bytes file = Contents(path);
    const Result<cli::NpyArray> array = cli::ParseNpy(file);
    EXPECT_TRUE(IsOk(array));
    arrays.emplace_back(array.ok() ? array->data : "");
  }
  return arrays;
}

void ExpectLayers(const GraphHandle& graph, const KernelChoice& choice, const Path& folder) {
  const auto checksums = LayerChecksums(graph, choice, Arrays(folder, "input"));
  std::istringstream table(Contents(folder + "/layers.tsv"));
  size_t matched = 0;
  std::string header, name, tensor, shape;
  std::getline(table, header);
  size_t index = 0;
  for (uint32_t crc = 0;
       table >> std::dec >> index >> name >> tensor >> shape >> std::hex >> crc;) {
    if (!checksums.contains(index)) continue;  // Shapes are computed at load.
    ASSERT_EQ(checksums.at(index), crc) << "first at operator " << index << ", " << name;
    ++matched;
  }
  EXPECT_EQ(matched, checksums.size());
  EXPECT_GT(matched, 0u);
}

void ExpectClose(const Bytes& actual, const Bytes& expected, float tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t at = 0; at < actual.size(); at += sizeof(float)) {
    float x = 0, y = 0;
    std::memcpy(&x, &actual[at], sizeof x);
    std::memcpy(&y, &expected[at], sizeof y);
    ASSERT_LE(std::fabs(x - y) / std::max({std::fabs(x), std::fabs(y), 1.0f}), tolerance)
        << "element " << at / sizeof(float) << " is " << x << ", not " << y;
  }
}

bool IsHybrid(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return node.op->traits.product &&
           graph.tensors[node.inputs[0]].format.type == DataType::kFloat32 &&
           graph.tensors[node.inputs[1]].format.type == DataType::kInt8;
  });
}

void ExpectCase(const GraphHandle& graph, Isa isa, const Path& folder) {
  SCOPED_TRACE(Concat(folder, " on ", Describe(isa).name));
  const KernelChoice choice = {TestCpu().CappedAt(isa), Requantization::kTflite};
  const std::vector<Bytes> expected = Arrays(folder, "output");
  const std::vector<Bytes> actual = RunGraph(graph, {.choice = choice}, Arrays(folder, "input"));
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    if (Exists(folder + "/layers.tsv")) {
      EXPECT_TRUE(SameElements(actual[i], expected[i]));
    } else {
      ExpectClose(actual[i], expected[i], IsHybrid(*graph) ? 2e-3f : 2e-4f);
    }
  }
}

double Operations(const GraphHandle& graph) {
  const auto instance = MakeInstance(graph, {.choice = {TestCpu()}});
  EXPECT_TRUE(IsOk(instance));
  double total = 0;
  if (!instance.ok()) return total;
  for (const PlannedNode& node : (*instance)->PlannedNodes(0)) total += node.operations;
  return total;
}

// All of them at full speed; otherwise the first after scalar, and the best.
std::vector<Isa> IsasForLargeModel() {
  std::vector<Isa> isas = TestIsas();
  if (kFullSpeed || isas.size() <= 2) return isas;
  return {isas[1], isas.back()};
}

TEST(Models, EveryCaseMatchesTheReference) {
  const std::string models = TestDataPath("models");
  if (models.empty()) return;
  size_t cases = 0;
  for (const Path& model : FoldersWith("model.tflite", models)) {
    const Result<GraphHandle> graph = LoadGraph(model + "/model.tflite");
    ASSERT_TRUE(IsOk(graph));
    if (Operations(*graph) > kMaxSlowOperations && !kFullSpeed) continue;
    for (const Path& folder : Cases(model)) {
      for (const Isa isa : TestIsas()) ExpectCase(*graph, isa, folder);
      if (Exists(folder + "/layers.tsv")) {
        ExpectLayers(*graph, {TestCpu(), Requantization::kTflite}, folder);
      }
      ++cases;
    }
  }
  EXPECT_GT(cases, 0u);
}

TEST(Models, MobileNetV2MatchesInEveryLayer) {
  const Path model = TestDataPath(Concat("models/", kMobileNetV2));
  if (model.empty()) return;
  const Result<GraphHandle> graph = LoadGraph(model + "/model.tflite");
  ASSERT_TRUE(IsOk(graph));
  for (const Isa isa : IsasForLargeModel()) {
    for (const Path& folder : Cases(model)) {
      SCOPED_TRACE(Concat(folder, " on ", Describe(isa).name));
      ExpectLayers(*graph, {TestCpu().CappedAt(isa), Requantization::kTflite}, folder);
    }
  }
}

// scripts/test --all checks that every target prints the same digests.
TEST(Models, MobileNetV2GivesTheSameBytesOnEveryIsa) {
  const Path model = TestDataPath(Concat("models/", kMobileNetV2));
  if (model.empty()) return;
  const Result<GraphHandle> graph = LoadGraph(model + "/model.tflite");
  ASSERT_TRUE(IsOk(graph));
  const std::vector<Bytes> inputs = Arrays(Cases(model).back(), "input");
  for (const Requantization mode : {Requantization::kFp32, Requantization::kRndnu}) {
    std::map<size_t, uint32_t> first;
    for (const Isa isa : IsasForLargeModel()) {
      const auto checksums = LayerChecksums(*graph, {TestCpu().CappedAt(isa), mode}, inputs);
      if (first.empty()) first = checksums;
      EXPECT_EQ(checksums, first) << RequantizationName(mode) << " on " << Describe(isa).name;
    }
    std::string all;
    for (const auto& [index, crc] : first) all += Concat(crc, " ");
    std::puts(
        Concat("digest ", kMobileNetV2, "/", RequantizationName(mode), " ", Crc32(all)).c_str());
  }
}

TEST(Models, MobileNetV2FitsASmallArena) {
  const std::string path = TestDataPath(Concat("models/", kMobileNetV2, "/model.tflite"));
  if (path.empty()) return;
  const Result<GraphHandle> graph = LoadGraph(path);
  ASSERT_TRUE(IsOk(graph));
  const auto instance = MakeInstance(graph, {.choice = {TestCpu()}});
  ASSERT_TRUE(IsOk(instance));
  EXPECT_LE((*instance)->machine().arena_bytes(), 2'000'000u);
}

}  // namespace
}  // namespace kernsmith::testing
