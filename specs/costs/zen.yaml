format: 1
source: No timings. The estimates were fitted on Zen 3 and Zen 4.
cores: [amd]
nearest_for: scalar
factors: zen
kernels: {}
