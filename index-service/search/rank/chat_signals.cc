#include "index-service/search/rank/chat_signals.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "index-service/text/literals.h"
#include "index-service/text/stop_words.h"
#include "index-service/text/unicode.h"

namespace remora::search {
namespace {

constexpr float kSpeakerBonus = 3.0F;
constexpr float kWhenBonus = 1.5F;
constexpr float kStoryLength = 32.0F;  // In terms. Shorter turns are penalised.
constexpr float kStoryLengthWeight = 0.8F;
constexpr float kNoTimePenalty = 0.8F;

// The first word of `speaker`, folded, as a query has it. Empty for a role, since a query about "the user
// table" is not about what the user said.
std::string FirstNameOf(std::string_view speaker) {
  static constexpr std::array<std::string_view, 10> kRoles = {"user", "agent", "assistant", "system", "human",
                                                              "ai",   "bot",   "tool",      "model",  "self"};
  std::string name = text::Fold(speaker.substr(0, speaker.find(' ')));
  if (std::ranges::find(kRoles, name) != kRoles.end() || text::IsStopWord(name)) name.clear();
  return name;
}

}  // namespace

Speakers SpeakerSignals(std::string_view query, const RowTable& rows, const Selection& selection) {
  const std::string folded = text::Fold(query);
  std::vector<float> signals(rows.origins().size());
  absl::flat_hash_set<std::string> named;
  for (size_t origin = 0; origin < signals.size(); ++origin) {
    if (selection.by_origin[origin].rows == 0 || rows.origins()[origin].speaker.empty()) continue;
    std::string name = FirstNameOf(rows.origins()[origin].speaker);
    if (!text::Contains(folded, name, text::Anchor::kWholeWord)) continue;
    named.insert(std::move(name));
    signals[origin] = kSpeakerBonus;
  }
  if (named.size() > 1) std::ranges::fill(signals, 0.0F);
  return {.by_origin = std::move(signals), .any_named = !named.empty()};
}

float WhenSignal(bool query_asks_when, text::Cues cues) {
  return query_asks_when && cues.tells_time ? kWhenBonus : 0;
}

float StorySignal(uint32_t terms, text::Cues cues) {
  const auto length = static_cast<float>(terms);
  const float for_length =
      length >= kStoryLength ? 0 : kStoryLengthWeight * std::log((1 + length) / (1 + kStoryLength));
  return for_length - (cues.tells_time ? 0 : kNoTimePenalty);
}

}  // namespace remora::search
