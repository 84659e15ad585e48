// How much a reconstruction may return, and where each limit came from.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/settings/settings.h"

namespace remora::reconstruct {

// A mode bounds the whole reply in tokens, and spends them on as much of each head as it can.
enum class Mode : uint8_t { kNone, kLite, kPro };

// What the caller asked for.
struct Asked {
  Mode mode = Mode::kNone;
  std::optional<int64_t> count;
  std::optional<int64_t> budget;
  std::optional<int64_t> top_k;
  std::optional<int64_t> max_hops;
  std::optional<int64_t> max_evidence;
};

struct Limit {
  int64_t value = 0;
  std::string_view source;
  std::string_view reason;
  bool clamped = false;
  bool forced = false;
};

struct Limits {
  Mode mode = Mode::kNone;
  Limit count;
  Limit budget;     // Characters of quoted text.
  int64_t cap = 0;  // Tokens of the whole reply, in a mode.
  int64_t top_k = 0;
  int64_t max_hops = 0;
  int64_t max_evidence = 0;

  // How much of a head is quoted.
  size_t leading_items = 0;
  size_t leading_chars = 0;
  size_t later_chars = 0;
  size_t HeadChars(size_t item) const { return item < leading_items ? leading_chars : later_chars; }
};

Limits LimitsFor(const Asked& asked, const Settings& settings);

}  // namespace remora::reconstruct
