#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace remora {

// The numbers are stored.
enum class RecordKind : uint8_t { kMemory = 0, kEpisode = 1 };

// Names a memory or an episode. Each kind has one id sequence for all agents; ids rise and are never reused.
struct RecordRef {
  RecordKind kind = RecordKind::kMemory;
  int64_t id = 0;

  // "mem:7" or "ep:7".
  std::string ToString() const;
  static std::optional<RecordRef> Parse(std::string_view text);

  friend auto operator<=>(const RecordRef&, const RecordRef&) = default;

  template <typename State>
  friend State AbslHashValue(State state, const RecordRef& ref) {
    return State::combine(std::move(state), ref.kind, ref.id);
  }
};

}  // namespace remora
