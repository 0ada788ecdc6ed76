format: 1
family: recurrent_cell
doc: One time step of an LSTM or a plain recurrent layer, from the sums of its gates.

methods:
  lanes: {doc: One cell in each lane.}

variants:
  - {op: [f32_rnn, f32_lstm, quantized_lstm], isa: [scalar, sse2, avx2, avx512skx, neon, wasmsimd], method: lanes, ship: true}
