format: 1
source: None yet.
cores: [arm-41-d0b, arm-41-d0c, arm-41-d0d, arm-41-d41, arm-41-d49]
nearest_for: neon
factors: zen
kernels: {}
