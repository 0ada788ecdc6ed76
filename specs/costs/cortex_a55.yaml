format: 1
source: None yet.
cores: [arm-41-d03, arm-41-d05, arm-41-d46, arm-41-d80, arm-51-803, arm-51-805]
factors: zen
kernels: {}
