format: 1
source: None yet.
cores: [arm-41-d40, arm-41-d44, arm-41-d4f]
nearest_for: neoni8mm
factors: zen
kernels: {}
