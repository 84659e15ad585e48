// The context signals. Each returns what it adds to a row's fused score, in the same unit: standard
// deviations. Those that help only chat between people are in chat_signals.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "index-service/text/periods.h"

namespace remora::search {

// How many turns away, on either side, a match can add to a turn's score.
inline constexpr size_t kNeighbourReach = 2;

// One row of a conversation.
struct Turn {
  float fused = 0;
  bool asks = false;
};

// A turn gets a share of the scores of the turns around it, the largest from a question just before it: an
// answer seldom repeats the question's words.
float NeighbourSignal(std::span<const Turn> turns, size_t index);

// The row dates from a period that the query names, give or take a day for time zones.
float DateSignal(std::span<const text::Period> named, text::Day day);
// An upper bound on the signal of any day from `first` to `last`.
float DateSignal(std::span<const text::Period> named, text::Day first, text::Day last);

// A turn of a few terms ("Thanks, will do!") is seldom worth recalling. A long turn earns no bonus.
float LengthSignal(uint32_t terms);

// A penalty for a captured turn, large enough that a curated memory that matches as well ranks higher,
// whatever the turn gains from its neighbours. It keeps the order of the turns among themselves.
float CapturedSignal(float score);

}  // namespace remora::search
