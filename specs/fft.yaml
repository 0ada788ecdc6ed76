format: 1
family: fft
doc: Fourier transforms whose length is a power of two, of as many signals as a vector has lanes.

methods:
  radix4: {doc: Decimation in time with one signal in each lane.}

variants:
  - {isa: [scalar, sse, avx, avx512skx, neon, wasmsimd], method: radix4, ship: true}
