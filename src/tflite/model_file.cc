#include "src/tflite/model_file.h"

#include <algorithm>
#include <cstring>

#include "src/base/errors.h"
#include "src/runtime/graph.h"
#include "src/tflite/container_generated.h"
#include "src/tflite/reader.h"

namespace kernsmith::tflite {
namespace {

constexpr size_t kMaxNameBytes = 512;

// A .litertlm file has its mark, three words of version, the end of its header, and the header.
constexpr std::string_view kContainerMark = "LITERTLM";
constexpr size_t kContainerVersion = 8, kContainerHeader = 32;
constexpr uint8_t kModelSection = 3;
constexpr size_t kMaxModels = 64;

Result<ModelFile> OpenModel(std::span<const std::byte> file) {
  if (file.size() < 8 || !ModelBufferHasIdentifier(file.data())) {
    return InvalidArgument("it is not a .tflite file: the mark TFL3 is missing");
  }
  flatbuffers::Verifier verifier = VerifierOf(file);
  if (!VerifyModelBuffer(verifier)) return InvalidArgument("it is truncated or corrupt");
  const Model* model = GetModel(file.data());
  if (model->version() != 3)
    return Unsupported("its schema version is ", model->version(), ", not 3");
  if (SizeOf(model->subgraphs()) == 0) return InvalidArgument("it holds no graph");
  return ModelFile{file, model};
}

Result<std::vector<ModelFile>> OpenContainer(std::span<const std::byte> file) {
  uint32_t version = 0;
  std::memcpy(&version, &file[kContainerVersion], sizeof version);
  if (version != 1) return Unsupported("it is a .litertlm file of version ", version, ", not 1");
  flatbuffers::Verifier verifier = VerifierOf(file.subspan(kContainerHeader));
  if (!litertlm::VerifyHeaderBuffer(verifier)) return InvalidArgument("its header is corrupt");
  const litertlm::Sections* contents = litertlm::GetHeader(&file[kContainerHeader])->contents();
  std::vector<ModelFile> models;
  for (uint32_t i = 0; contents != nullptr && i < SizeOf(contents->sections()); ++i) {
    const litertlm::Section& section = *contents->sections()->Get(i);
    if (section.type() != kModelSection) continue;
    if (section.begin() > section.end() || section.end() > file.size() ||
        section.begin() % kTfliteAlignment != 0) {
      return InvalidArgument("section ", i, " is misaligned, or lies past the end of the file");
    }
    if (models.size() == kMaxModels)
      return Unsupported("its models are past the limit of ", kMaxModels);
    const Result<ModelFile> model = OpenModel(file.first(static_cast<size_t>(section.end()))
                                                  .subspan(static_cast<size_t>(section.begin())));
    if (!model.ok()) return WithContext(model.status(), "section ", i);
    models.push_back(*model);
  }
  if (models.empty()) return InvalidArgument("it is a .litertlm file that holds no model");
  return models;
}

}  // namespace

std::string_view TextOf(const flatbuffers::String* text) {
  return text == nullptr ? ""
                         : std::string_view(text->c_str(), text->size()).substr(0, kMaxNameBytes);
}

flatbuffers::Verifier VerifierOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()),
          std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1),
          /*_max_depth=*/16, /*_max_tables=*/8 * kMaxTensors};
}

Result<std::span<const std::byte>> ModelFile::BufferAt(uint32_t index) const {
  if (index >= SizeOf(model->buffers())) {
    if (index == 0) return std::span<const std::byte>();
    return InvalidArgument("its buffer index ", index, " is out of range");
  }
  const Buffer& buffer = *model->buffers()->Get(index);
  if (buffer.offset() <= 1) return std::as_bytes(SpanOf(buffer.data()));  // 1 is also "none".
  if (buffer.offset() > bytes.size() || buffer.size() > bytes.size() - buffer.offset() ||
      buffer.offset() % 4 != 0) {
    return InvalidArgument("its buffer is misaligned, or lies past the end of the file");
  }
  return bytes.subspan(static_cast<size_t>(buffer.offset()), static_cast<size_t>(buffer.size()));
}

Result<std::vector<ModelFile>> OpenModels(std::span<const std::byte> file) {
  if (file.size() > kContainerHeader &&
      std::memcmp(file.data(), kContainerMark.data(), kContainerMark.size()) == 0) {
    return OpenContainer(file);
  }
  KERNSMITH_ASSIGN_OR_RETURN(const ModelFile model, OpenModel(file));
  return std::vector{model};
}

}  // namespace kernsmith::tflite
