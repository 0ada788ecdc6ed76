// An operator's options, as attributes.
#pragma once

#include <cstddef>
#include <functional>

#include "kernsmith/graph.h"
#include "src/tflite/operator_codes.h"

namespace kernsmith::tflite {

using ReadSubgraph = std::function<Result<GraphHandle>(int64_t index)>;

// A field that the schema does not have is refused.
Result<Attributes> ReadOptions(const ModelFile& file, const Operator& source,
                               const KnownOperator& op, const ReadSubgraph& read_subgraph);

// Refuses a verified table that has more fields than the schema's table of this name.
Status CheckKnownFields(const void* table, const char* name);

}  // namespace kernsmith::tflite
