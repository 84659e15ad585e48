// Multi-head self-attention within one sequence. Its matrices are so small that calling a library for each
// head would cost more than the arithmetic.
#pragma once

#include <cstddef>

namespace remora::embed {

struct AttentionShape {
  size_t tokens = 0;
  size_t attending = 0;  // How many of the tokens, from the first on, need an output.
  size_t heads = 0;
  size_t width = 0;  // Of all heads together.
};

// `projections` has a row for each token: its query, key and value, each `width` wide. `output` gets a row of
// `width` for each attending token. Runs on the calling thread.
void Attend(const AttentionShape& shape, const float* projections, float* output);

}  // namespace remora::embed
