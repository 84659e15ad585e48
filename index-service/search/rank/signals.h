// The context signals. Each returns what it adds to a row's fused score, in the same unit: standard
// deviations.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "index-service/search/index/row.h"
#include "index-service/search/index/row_table.h"
#include "index-service/text/cues.h"
#include "index-service/text/periods.h"

namespace remora::search {

// How many turns away, on either side, a match can add to a turn's score.
inline constexpr size_t kNeighbourReach = 2;

// One row of a conversation.
struct Turn {
  float fused = 0;
  bool asks = false;
};

// A turn shares in the matches around it, most of all in that of a question just before it: an answer
// seldom repeats the question's words.
float NeighbourSignal(std::span<const Turn> turns, size_t index);

// A conversation that matched once is likely to be the one about the subject.
constexpr float ConversationSignal(float best_fused_in_conversation) {
  return 0.4F * best_fused_in_conversation;
}

// The score of a row that is in no conversation, and so is its own.
constexpr float OnItsOwn(float fused) { return fused + ConversationSignal(fused); }

// The row dates from a period that the query names, give or take a day for time zones.
float DateSignal(std::span<const text::Period> named, text::Day day);
// No less than that of any day from `first` to `last`.
float DateSignal(std::span<const text::Period> named, text::Day first, text::Day last);

struct Speakers {
  std::vector<float> by_origin;  // Its speaker is the only one in the selection whom the query names.
  bool any_named = false;
};
Speakers SpeakerSignals(std::string_view query, const RowTable& rows, const Selection& selection);

// The query asks when, and the row tells a time.
float WhenSignal(bool query_asks_when, text::Cues cues);

// A turn of a few terms ("Thanks, will do!") is seldom worth recalling. Never positive: beyond a sentence,
// length is no merit.
float LengthSignal(uint32_t terms);

// For a query about one of the speakers. What people have done, they tell at some length and with a word on
// when; the rest is mostly their reacting to each other. Never positive.
float StorySignal(uint32_t terms, text::Cues cues);

// What was stored on purpose outranks a captured turn that matches equally, whatever that turn gains from
// its neighbours. Always negative, and it keeps the order of the turns.
float CapturedSignal(float score);

}  // namespace remora::search
