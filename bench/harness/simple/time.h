// The benchmark of every simple family.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "bench/harness/harness.h"
#include "test/reference/simple/case.h"

namespace kernsmith::bench {

class TimedCase final : public reference::Case {
 public:
  explicit TimedCase(size_t size) : Case(1), size_(size) {}

  size_t Size(const char* /*name*/) override { return size_; }
  void Report(benchmark::State& state) const {
    ReportWork(state, static_cast<double>(most_elements_), static_cast<double>(bytes_));
  }

 private:
  void* Allocate(const ArrayInfo& array) override {
    most_elements_ = std::max(most_elements_, array.count);
    bytes_ += array.count * array.element_bytes;
    return arrays_.emplace_back(array.count * array.element_bytes).data();
  }

  size_t size_;
  size_t most_elements_ = 0;
  size_t bytes_ = 0;
  std::vector<std::vector<std::byte>> arrays_;
};

template <class Reference, class Kernel>
void RegisterSimpleBenchmarks(const Kernel& kernel) {
  for (const size_t size : {100, 1024}) {
    Register(kernel.info, std::to_string(size), [&kernel, size](benchmark::State& state) {
      TimedCase test(size);
      const auto arguments = Reference::Arguments(test);
      for (auto _ : state) std::apply(kernel.run, arguments);
      test.Report(state);
    });
  }
}

}  // namespace kernsmith::bench
