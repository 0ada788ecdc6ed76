// Options are read by reflection on the compiled schema, whose field names are the attributes'.

#include "src/tflite/read_options.h"

#include <flatbuffers/reflection.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "src/base/errors.h"
#include "src/tflite/custom_operators.h"
#include "src/tflite/schema_bfbs_generated.h"

namespace kernsmith::tflite {
namespace {

using flatbuffers::Table;

constexpr size_t kMaxListLength = 64;

const reflection::Schema& CompiledSchema() {
  // The generated array has no alignment.
  static const auto& words = *[] {
    auto* copy = new std::vector<uint64_t>(ModelBinarySchema::size() / sizeof(uint64_t) + 1);
    std::memcpy(copy->data(), ModelBinarySchema::data(), ModelBinarySchema::size());
    return copy;
  }();
  return *reflection::GetSchema(words.data());
}

std::string Qualified(const char* name) { return std::string("kernsmith.tflite.") + name; }

// The table of options that this tag of a union stands for, or null.
const reflection::Object* TableOfTag(const char* union_name, uint8_t tag) {
  const auto* member = CompiledSchema()
                           .enums()
                           ->LookupByKey(Qualified(union_name).c_str())
                           ->values()
                           ->LookupByKey(tag);
  if (member == nullptr || tag == 0) return nullptr;
  return CompiledSchema().objects()->Get(member->union_type()->index());
}

bool Serves(const reflection::Object& table, std::string_view op) {
  const auto* of = table.attributes() == nullptr ? nullptr : table.attributes()->LookupByKey("of");
  return of != nullptr &&
         Concat(" ", of->value()->c_str(), " ").find(Concat(" ", op, " ")) != std::string::npos;
}

const reflection::Object* TableOfOperator(BuiltinOperator code) {
  static const auto kTables = [] {
    std::array<const reflection::Object*, BuiltinOperator_MAX + 1> tables = {};
    for (const reflection::Object* table : *CompiledSchema().objects()) {
      if (table->attributes() == nullptr) continue;
      for (const BuiltinOperator op : EnumValuesBuiltinOperator()) {
        const char* name = EnumNameBuiltinOperator(op);
        if (std::strstr(table->attributes()->Get(0)->value()->c_str(), name) &&
            Serves(*table, name))
          tables[op] = table;
      }
    }
    return tables;
  }();
  return kTables[code];
}

// The first field from `known` on that the table sets, or -1.
int FirstFieldFrom(const Table& table, size_t known) {
  const size_t slots = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table.GetVTable()) / 2;
  for (size_t field = known; field + 2 < slots; ++field) {
    if (table.CheckField(flatbuffers::FieldIndexToOffset(field))) return static_cast<int>(field);
  }
  return -1;
}

class FieldReader {
 public:
  // `table` is null if the file leaves every option at its default.
  FieldReader(const Table* table, const ReadSubgraph& read_subgraph)
      : table_(table), read_subgraph_(read_subgraph) {}

  Status Read(const reflection::Field& field, Attributes& attributes) const {
    const std::string name = field.name()->str();
    switch (field.type()->base_type()) {
      case reflection::Float:
        attributes.push_back(
            {name, double{Scalar(field, static_cast<float>(field.default_real()))}});
        return {};
      case reflection::Int:
        return ReadInteger(name, Scalar(field, static_cast<int32_t>(field.default_integer())),
                           attributes);
      case reflection::Bool:
      case reflection::Byte:
        return ReadChoice(name, Scalar(field, static_cast<uint8_t>(field.default_integer())),
                          attributes);
      default:
        if (table_ == nullptr || !table_->CheckField(field.offset())) return {};
        if (field.type()->element() != reflection::Int)
          return Unsupported("its option ", name, " is not supported");
        const auto list =
            SpanOf(table_->GetPointer<const flatbuffers::Vector<int32_t>*>(field.offset()));
        if (list.size() > kMaxListLength)
          return InvalidArgument("its ", name, " lists ", list.size(), " numbers");
        attributes.push_back({name, std::vector<int64_t>(list.begin(), list.end())});
        return {};
    }
  }

 private:
  template <class T>
  T Scalar(const reflection::Field& field, T absent) const {
    return table_ == nullptr ? absent : table_->GetField<T>(field.offset(), absent);
  }

  Status ReadInteger(const std::string& name, int64_t value, Attributes& attributes) const {
    attributes.push_back({name, value});
    if (!name.ends_with("graph")) return {};
    KERNSMITH_ASSIGN_OR_RETURN(attributes.back().value, read_subgraph_(value));
    return {};
  }

  static Status ReadChoice(const std::string& name, uint8_t code, Attributes& attributes) {
    constexpr Activation kClamps[] = {Activation::kNone, Activation::kRelu, Activation::kReluN1To1,
                                      Activation::kRelu6};
    const bool is_activation = name == "activation";
    if (code > (is_activation ? int{ActivationFunction_TANH} : 1)) {
      return Unsupported("its ", name, " is of unknown kind ", code);
    }
    if (name == "padding") {
      attributes.push_back({name, code == PaddingKind_SAME ? Padding::kSame : Padding::kValid});
    } else if (code == ActivationFunction_TANH) {
      attributes.push_back({"tanh_activation", true});
    } else if (code != 0) {
      attributes.push_back(
          {name, is_activation ? Attribute::Value(kClamps[code]) : Attribute::Value(true)});
    }
    return {};
  }

  const Table* table_;
  const ReadSubgraph& read_subgraph_;
};

Result<Attributes> ReadBuiltinOptions(const ModelFile& file, const Operator& source,
                                      BuiltinOperator code, const ReadSubgraph& read_subgraph) {
  const reflection::Object* wanted = TableOfOperator(code);
  const Table* options = nullptr;
  const struct {
    const char* union_name;
    uint8_t tag;
    const void* table;
  } unions[] = {{"Options", source.options_type(), source.options()},
                {"MoreOptions", source.more_options_type(), source.more_options()}};
  for (const auto& [union_name, tag, pointer] : unions) {
    if (pointer == nullptr || tag == 0) continue;
    const auto* table = static_cast<const Table*>(pointer);
    // The verifier has passed over the tables of tags that it does not know.
    flatbuffers::Verifier verifier = VerifierOf(file.bytes);
    if (!table->VerifyTableStart(verifier)) return InvalidArgument("its options are corrupt");
    const reflection::Object* found = TableOfTag(union_name, tag);
    if (found != nullptr && found == wanted) {
      options = table;
    } else if (found != nullptr && FirstFieldFrom(*table, 0) >= 0) {
      return InvalidArgument("its options are those of another operator");
    }
    const int unknown = FirstFieldFrom(*table, found == nullptr ? 0 : found->fields()->size());
    if (unknown >= 0) return Unsupported("its options have an unknown field, number ", unknown);
  }

  Attributes attributes;
  const FieldReader reader(options, read_subgraph);
  for (uint32_t i = 0; wanted != nullptr && i < wanted->fields()->size(); ++i) {
    const reflection::Field& field = *wanted->fields()->Get(i);
    if (!field.deprecated()) KERNSMITH_RETURN_IF_ERROR(reader.Read(field, attributes));
  }
  return attributes;
}

}  // namespace

Result<Attributes> ReadOptions(const ModelFile& file, const Operator& source,
                               const KnownOperator& op, const ReadSubgraph& read_subgraph) {
  if (op.code != BuiltinOperator_CUSTOM)
    return ReadBuiltinOptions(file, source, op.code, read_subgraph);
  std::span<const uint8_t> bytes = SpanOf(source.custom_options());
  // A file of more than 2 GiB keeps them after the flatbuffer.
  if (const uint64_t offset = source.large_custom_options_offset(); offset > 1) {
    if (offset > file.bytes.size() ||
        source.large_custom_options_size() > file.bytes.size() - offset) {
      return InvalidArgument("its options lie past the end of the file");
    }
    bytes = {reinterpret_cast<const uint8_t*>(file.bytes.data() + offset),
             static_cast<size_t>(source.large_custom_options_size())};
  }
  return ReadCustomOptions(op.name, bytes);
}

Status CheckKnownFields(const void* table, const char* name) {
  const reflection::Object* known =
      CompiledSchema().objects()->LookupByKey(Qualified(name).c_str());
  const int unknown = FirstFieldFrom(*static_cast<const Table*>(table), known->fields()->size());
  return unknown < 0 ? Status()
                     : Unsupported("its ", name, " has an unknown field, number ", unknown);
}

}  // namespace kernsmith::tflite
