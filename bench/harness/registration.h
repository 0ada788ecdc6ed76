// What a generated benchmark defines.
#pragma once

namespace kernsmith::bench {

void RegisterAllBenchmarks();

}  // namespace kernsmith::bench
