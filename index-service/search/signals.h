// The context signals. Each returns what it adds to a row's fused score, in the same unit: standard
// deviations.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "index-service/search/row.h"
#include "index-service/search/row_table.h"
#include "index-service/text/cues.h"
#include "index-service/text/periods.h"

namespace remora::search {

// One row of a conversation.
struct Turn {
  float fused = 0;
  bool asks = false;
};

// A turn shares in the matches around it, most of all in that of a question just before it: an answer
// seldom repeats the question's words.
float NeighbourSignal(std::span<const Turn> turns, size_t index);

// A conversation that matched once is likely to be the one about the subject.
float ConversationSignal(float best_fused_in_conversation);

// The row dates from a period that the query names, give or take a day for time zones.
float DateSignal(std::span<const text::Period> named, text::Day day);

// By origin: its speaker is the only one in the selection whom the query names.
std::vector<float> SpeakerSignals(std::string_view query, const RowTable& rows, const Selection& selection);

// The query asks when, and the row tells a time.
float WhenSignal(bool query_asks_when, text::Cues cues);

// A turn of a few terms ("Thanks, will do!") is seldom worth recalling. Never positive: beyond a sentence,
// length is no merit.
float LengthSignal(uint32_t terms);

// What was stored on purpose outranks a captured turn that matches equally, whatever that turn gains from
// its neighbours. Always negative, and it keeps the order of the turns.
float CapturedSignal(float score);

}  // namespace remora::search
