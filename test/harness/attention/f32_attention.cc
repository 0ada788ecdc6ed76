#include "src/kernels/attention/f32_attention.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "src/base/random.h"
#include "test/harness/guarded_buffer.h"
#include "test/harness/reduce/floats.h"
#include "test/reference/reduce/reduce.h"

namespace kernsmith::testing {
namespace {

// A window of kept keys for each query, which moves along as in a causal mask. Some are empty.
std::vector<float> DrawMasks(Random& random, size_t queries, size_t keys) {
  const float removed = random.Pick({-INFINITY, -0.7f * FLT_MAX});
  const bool biased = random.Int(0, 3) == 0;
  const size_t start = random.Int<size_t>(0, keys - 1) * random.Int<size_t>(0, 1);
  const size_t length = random.Int<size_t>(0, keys);
  const size_t hole = random.Int<size_t>(0, 3 * keys);
  std::vector<float> masks(queries * keys, removed);
  for (size_t query = 0; query < queries; ++query) {
    if (random.Int(0, 99) == 0) continue;
    for (size_t key = start; key < std::min(keys, start + length + query); ++key) {
      if (key < hole || key > hole + 140)
        masks[query * keys + key] = biased ? random.Float(-3, 3) : 0;
    }
  }
  return masks;
}

// As the contract defines it, with 0xFF for "says nothing".
std::vector<uint8_t> Summarize(const float* mask, size_t keys) {
  const auto removes = [](float x) { return x <= kRemovingMask; };
  std::vector<uint8_t> summary(MaskSummaryBytes(keys), kSpanRemoved);
  for (size_t first = 0; first < keys; first += kKeysPerSpan) {
    const float* end = mask + std::min(keys, first + kKeysPerSpan);
    uint8_t& span = summary[first / kKeysPerSpan];
    if (std::count(mask + first, end, 0.0f) == kKeysPerSpan) {
      span = kSpanAllZero;
    } else if (!std::all_of(mask + first, end, removes) ||
               std::all_of(mask, mask + keys, removes)) {
      span = 0xFF;
    }
  }
  return summary;
}

void CheckSummaries(const F32AttentionKernel& kernel) {
  Random random;
  for (size_t keys = 1; keys < 600; keys += 1 + keys / 16) {
    for (const Guard guard : kBothGuards) {
      const GuardedBuffer<float> mask(DrawMasks(random, 1, keys), guard);
      if (random.Int(0, 3) == 0) mask[random.Int<size_t>(0, keys - 1)] = NAN;
      const GuardedBuffer<uint8_t> summary(MaskSummaryBytes(keys), guard);
      const AttentionQuery query{.mask = mask.data(), .summary = summary.data()};
      kernel.run({.queries = &query, .query_count = 1, .key_count = keys});
      for (uint8_t& span : summary) {
        if (span != kSpanRemoved && span != kSpanAllZero) span = 0xFF;
      }
      ASSERT_EQ(summary.ToVector(), Summarize(mask.data(), keys)) << keys << " keys";
    }
  }
}

struct Operand {
  Operand(Random& random, size_t keys, size_t depth, Guard guard)
      : transposed(random.Pick({true, false})),
        stride((transposed ? keys : depth) + random.Pick<size_t>({0, 5})),
        layout{nullptr, depth, transposed ? 1 : stride, transposed ? stride : 1},
        elements(random.Floats(Place(keys - 1, depth - 1) + 1, -1, 1), guard) {
    layout.data = elements.data();
  }
  size_t Place(size_t key, size_t d) const {
    return key * layout.key_stride + d * layout.depth_stride;
  }
  float operator()(size_t key, size_t d) const { return elements[Place(key, d)]; }

  bool transposed;
  size_t stride;
  AttentionOperand layout;
  GuardedBuffer<float> elements;
};

void CheckOneProblem(const F32AttentionKernel& kernel, Random& random, Guard guard,
                     Fingerprint& fingerprint) {
  const bool many = kernel.pass == AttentionPass::kManyQueries;
  const size_t query_count = random.Int<size_t>(1, many ? 75 : 3);
  const size_t key_count = random.Int<size_t>(1, random.Pick<size_t>({20, many ? 200u : 600u}));
  const size_t key_depth = random.Int<size_t>(1, many ? 20 : 70);
  const size_t value_depth = random.Int<size_t>(1, many ? 20 : 140);
  SCOPED_TRACE(::testing::Message() << query_count << " queries, " << key_count << " keys, depths "
                                    << key_depth << " and " << value_depth);
  const Operand keys(random, key_count, key_depth, guard);
  const Operand values(random, key_count, value_depth, guard);
  const GuardedBuffer<float> inputs(random.Floats(query_count * key_depth, -2, 2), guard);
  const GuardedBuffer<float> outputs(query_count * value_depth, guard);
  const GuardedBuffer<float> masks(DrawMasks(random, query_count, key_count), guard);
  const GuardedBuffer<float> scratch(
      std::vector(AttentionScratchFloats(kernel, query_count, key_depth, value_depth), NAN), guard);
  const bool masked = random.Int(0, 3) != 0;
  const float scale = random.Float(0.1f, 1.5f);

  std::vector<std::vector<uint8_t>> summaries(query_count);
  std::vector<AttentionQuery> queries(query_count);
  for (size_t i = 0; i < query_count; ++i) {
    summaries[i] = Summarize(&masks[i * key_count], key_count);
    queries[i] = {&inputs[i * key_depth], &outputs[i * value_depth],
                  masked ? &masks[i * key_count] : nullptr, summaries[i].data()};
  }
  F32AttentionArgs args{queries.data(), query_count, key_count,     keys.layout,
                        values.layout,  scale,       scratch.data()};
  kernel.run(args);
  for (const AttentionQuery& query : queries) {
    const auto expected = reference::Attend(query.query, key_count, key_depth, std::cref(keys),
                                            value_depth, std::cref(values), scale, query.mask);
    for (size_t d = 0; d < value_depth; ++d) {
      ASSERT_TRUE(IsNear(query.output[d], expected[d], 1e-5))
          << "element " << d << " of query " << &query - queries.data();
      fingerprint.Take(query.output[d]);
    }
  }

  // Alone, a query skips other keys than its tile did, and must give the same bytes.
  Fingerprint together, alone;
  args.queries += random.Int<size_t>(0, query_count - 1);
  args.query_count = 1;
  for (size_t d = 0; d < value_depth; ++d) together.Take(args.queries->output[d]);
  kernel.run(args);
  for (size_t d = 0; d < value_depth; ++d) alone.Take(args.queries->output[d]);
  ASSERT_EQ(alone.value(), together.value());
}

// The keys and values that a mask removes are NaN, which would spread if they were read.
void CheckSkipping(const F32AttentionKernel& kernel) {
  constexpr size_t kKeys = 1000, kFirstKept = 304, kKept = 48;
  std::vector<float> mask(kKeys, -FLT_MAX), cache(kKeys, NAN);
  std::fill_n(&mask[kFirstKept], kKept, 0.0f);
  std::fill_n(&cache[kFirstKept], kKept, 2.0f);
  std::vector<uint8_t> summary = Summarize(mask.data(), kKeys);
  std::vector<float> scratch(AttentionScratchFloats(kernel, 1, 1, 1));
  const float input = 1;
  float output = 0;
  const AttentionQuery query{&input, &output, mask.data(), summary.data()};
  const AttentionOperand operand{cache.data(), 1, 1, 1};
  kernel.run({&query, 1, kKeys, operand, operand, 1, scratch.data()});
  EXPECT_FLOAT_EQ(output, 2);
}

}  // namespace

void CheckKernel(const F32AttentionKernel& kernel) {
  if (kernel.pass == AttentionPass::kSummarizeMask) return CheckSummaries(kernel);
  CheckSkipping(kernel);
  Random random;
  Fingerprint fingerprint;
  for (int trial = 0; trial < 30; ++trial) {
    for (const Guard guard : kBothGuards) {
      ASSERT_NO_FATAL_FAILURE(CheckOneProblem(kernel, random, guard, fingerprint));
    }
  }
  if (HasFma(kernel.info)) {
    EXPECT_EQ(fingerprint.value(), kernel.pass == AttentionPass::kManyQueries
                                       ? 0xB4E7EF7932AE84EBu
                                       : 0x442C44EE38716125u);
  }
}

}  // namespace kernsmith::testing
