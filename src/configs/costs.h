// The fitted numbers that rank the matrix product kernels, beside the timings in specs/costs.
#pragma once

#include "src/configs/cpu.h"

namespace kernsmith {

// Times are in cycles, and factors multiply times. They need only rank kernels that differ by a
// tenth or more.
struct Costs {
  float call;
  // A kernel of a lower ISA must be this much faster to be taken.
  float lower_isa_factor;

  // Reading weights, for each byte: in a tile from L2, and once a run from further away.
  float l2_byte;
  float far_byte;

  // Packing: a call, and then each byte written.
  float pack_call;
  float pack_byte;  // In vectors of more than 128 bits.
  float copy_byte;  // In narrower ones, as the two below.
  float interleave_byte;
  float transpose_byte;

  // Tiles with an epilogue. Instructions beside the multiplies are not free: another thread may
  // share the core.
  struct {
    float load;        // Where loads bound a step.
    float load_issue;  // Where they do not.
    float step;
    float tile;
    float store;
    float edge_row;          // To store one row of a tile that is cut.
    float matrix_unit_call;  // To configure it and release it, in each band.
    // For each vector of sums.
    float join;
    float clamp;
    float requantize;
  } windows;

  // Tiles without one.
  struct {
    float load;         // Or store, of up to 256 bits.
    float hidden_load;  // The part of it that the multiplies do not hide.
    float tile;
    float reduce;       // To sum the lanes of 128 bits or fewer, and store the result.
    float reduce_lane;  // And for each lane of a vector.
  } plain;

  // The form kNarrow.
  struct {
    float product_factor;  // For its shuffles of the right side.
    float reduce;
    float repeat;              // A group of a row, across a vector.
    float repeat_single_pass;  // The same where all the columns fit one tile.
    float gather_row;          // Of a right side with gaps.
  } narrow;

  // Factors on tiles that read the right side where it lies, instead of panels.
  struct {
    float constant;    // Panels would be free.
    float misaligned;  // Vectors straddle two cache lines, beyond L1.
    float strided;     // A tile takes one cache line of each row, beyond L1.
    float beyond_l2;   // Each of the shallow blocks loads and stores the output again.
  } in_place;
};

const Costs& CostsOf(const Cpu& cpu);

}  // namespace kernsmith
