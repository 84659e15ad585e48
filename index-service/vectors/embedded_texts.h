// Which texts of a record get a vector.
#pragma once

#include <string>
#include <vector>

#include "index-service/storage/records.h"

namespace remora::memory {

// Of what was stored on purpose: the text, its passages if it is long, and the phrases of its `when`. Of what
// was captured, which is far more and far less often wanted: its opening alone, or nothing if it is
// narration.
std::vector<std::string> TextsToEmbed(const storage::Memory& memory);
std::vector<std::string> TextsToEmbed(const storage::Episode& episode);

// Whether the two get the same vectors.
template <typename Kind>
bool EmbedAlike(const Kind& a, const Kind& b) {
  return TextsToEmbed(a) == TextsToEmbed(b);
}

}  // namespace remora::memory
