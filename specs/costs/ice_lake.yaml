format: 1
source: No timings. The estimates were fitted on Ice Lake.
cores: [intel-6-106]
nearest_for: scalar
factors: ice_lake
kernels: {}
