// The message ids of what capture stores. They tie a turn to its place in a transcript, and its pieces and
// candidates to the turn, and survive export and import.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "common/hash.h"

namespace remora::storage {

inline std::string TurnId(std::string_view key) { return fmt::format("turn:{}", HexHash(key)); }

// Pieces and candidates count from 1.
inline std::string PieceId(std::string_view turn, size_t piece) {
  return piece == 1 ? std::string(turn) : fmt::format("{}+{}", turn, piece);
}
inline std::string CandidateId(std::string_view turn, size_t candidate) {
  return fmt::format("{}#{}", turn, candidate);
}

// The id of the turn that the memory with this one came from; empty if it came from none.
inline std::string_view TurnOf(std::string_view msg_id) {
  constexpr size_t kLength = 21;
  return msg_id.starts_with("turn:") && msg_id.size() >= kLength ? msg_id.substr(0, kLength) : "";
}

}  // namespace remora::storage
