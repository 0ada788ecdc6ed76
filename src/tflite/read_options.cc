// Operator options. Each row of operators.inc lists its table's fields in order, so the schema
// needs no table for them, and they are verified here as they are read.

#include <initializer_list>
#include <type_traits>
#include <variant>

#include "src/base/errors.h"
#include "src/tflite/parts.h"

namespace kernsmith {
namespace {

using Field = std::variant<std::monostate, bool*, int32_t*, float*, Padding*, Activation*,
                           std::span<const int32_t>*>;

class FieldReader {
 public:
  FieldReader(const flatbuffers::Table& table, std::span<const std::byte> file)
      : table_(table), verifier_(reinterpret_cast<const uint8_t*>(file.data()), file.size()) {}

  Status ReadNext(const Field& field) {
    const Status status = std::visit([&](auto target) { return Read(target); }, field);
    slot_ += sizeof(flatbuffers::voffset_t);
    return status;
  }

 private:
  static Status Corrupt() { return InvalidArgument("its options are corrupt"); }

  static Status Read(std::monostate) { return {}; }

  // An absent field leaves the value as it is.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Status Read(Number* value) {
    using Stored = std::conditional_t<std::is_same_v<Number, bool>, uint8_t, Number>;
    if (!table_.VerifyField<Stored>(verifier_, slot_, sizeof(Stored))) return Corrupt();
    *value = table_.GetField<Stored>(slot_, *value);
    return {};
  }

  Status Read(Padding* padding) {
    uint8_t code = 0;
    KERNSMITH_RETURN_IF_ERROR(Read(&code));
    if (code > 1) return InvalidArgument("its padding is of unknown kind ", code);
    *padding = code == 0 ? Padding::kSame : Padding::kValid;
    return {};
  }

  Status Read(Activation* activation) {
    constexpr Activation kByCode[] = {Activation::kNone, Activation::kRelu, Activation::kReluN1To1,
                                      Activation::kRelu6};
    uint8_t code = 0;
    KERNSMITH_RETURN_IF_ERROR(Read(&code));
    if (code >= std::size(kByCode)) {
      return Unsupported("its fused activation ", code, " is not RELU, RELU6 or RELU_N1_TO_1");
    }
    *activation = kByCode[code];
    return {};
  }

  Status Read(std::span<const int32_t>* values) {
    if (!table_.VerifyOffset(verifier_, slot_)) return Corrupt();
    const auto* vector = table_.GetPointer<const flatbuffers::Vector<int32_t>*>(slot_);
    if (!verifier_.VerifyVector(vector)) return Corrupt();
    *values = SpanOf(vector);
    return {};
  }

  const flatbuffers::Table& table_;
  flatbuffers::Verifier verifier_;
  flatbuffers::voffset_t slot_ = 4;  // A vtable starts with two sizes.
};

Status ReadFields(const tflite::Operator& source, std::span<const std::byte> file, uint8_t tag,
                  std::initializer_list<Field> fields) {
  if (fields.size() == 0 || source.builtin_options() == nullptr) return {};
  if (source.builtin_options_type() != tag) {
    return InvalidArgument("its options are those of another operator");
  }
  FieldReader reader(*reinterpret_cast<const flatbuffers::Table*>(source.builtin_options()), file);
  for (const Field& field : fields) KERNSMITH_RETURN_IF_ERROR(reader.ReadNext(field));
  return {};
}

Status ReadInto(const tflite::Operator& source, Op op, std::span<const std::byte> file,
                NodeOptions& options) {
  switch (op) {
#define OPTION(member) Field(&options.member)
#define UNUSED_OPTION Field()
#define OPERATOR(name, text, tag, ...) \
  case Op::k##name:                    \
    return ReadFields(source, file, tag, {__VA_ARGS__});
#include "src/runtime/ops/operators.inc"  // NOLINT(bugprone-branch-clone)
#undef OPERATOR
#undef UNUSED_OPTION
#undef OPTION
  }
  return {};
}

}  // namespace

Result<NodeOptions> ReadOptions(const tflite::Operator& source, Op op,
                                std::span<const std::byte> file) {
  NodeOptions options;
  KERNSMITH_RETURN_IF_ERROR(ReadInto(source, op, file, options));
  return options;
}

}  // namespace kernsmith
