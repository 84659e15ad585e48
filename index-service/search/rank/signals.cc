#include "index-service/search/rank/signals.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "index-service/text/literals.h"
#include "index-service/text/stop_words.h"
#include "index-service/text/unicode.h"

namespace remora::search {
namespace {

constexpr float kFromQuestion = 0.6F;
constexpr float kFromPrevious = 0.2F;
constexpr float kFromSecondPrevious = 0.2F;
constexpr float kFromNext = 0.2F;
constexpr float kFromSecondNext = 0.1F;
constexpr float kDateBonus = 4.0F;
constexpr float kSpeakerBonus = 3.0F;
constexpr float kWhenBonus = 1.5F;

constexpr float kTimelessCost = 0.8F;
constexpr float kStoryLength = 32.0F;
constexpr float kLengthWeight = 0.8F;
constexpr float kFullLength = 16.0F;
// The share of a turn's score that it can owe to neighbours that match as well as it does.
constexpr float kFromNeighbours = kFromQuestion + kFromSecondPrevious + kFromNext + kFromSecondNext;
constexpr float kCapturedShare = kFromNeighbours / (OnItsOwn(1) + kFromNeighbours);
constexpr float kCapturedMargin = 0.1F;

float Shortfall(uint32_t terms, float full_length) {
  const auto length = static_cast<float>(terms);
  return length >= full_length ? 0 : kLengthWeight * std::log((1 + length) / (1 + full_length));
}

// How a query would name `speaker`: by the first word. Empty for a role, since a query about "the user
// table" is not about what the user said.
std::string CallingName(std::string_view speaker) {
  static constexpr std::array<std::string_view, 10> kRoles = {"user", "agent", "assistant", "system", "human",
                                                              "ai",   "bot",   "tool",      "model",  "self"};
  std::string name = text::Fold(speaker.substr(0, speaker.find(' ')));
  if (std::ranges::find(kRoles, name) != kRoles.end() || text::IsStopWord(name)) name.clear();
  return name;
}

}  // namespace

float NeighbourSignal(std::span<const Turn> turns, size_t index) {
  const auto match = [&](size_t i) { return std::max(turns[i].fused, 0.0F); };
  float signal = 0;
  if (index >= 1) signal += (turns[index - 1].asks ? kFromQuestion : kFromPrevious) * match(index - 1);
  if (index >= 2) signal += kFromSecondPrevious * match(index - 2);
  if (index + 1 < turns.size()) signal += kFromNext * match(index + 1);
  if (index + 2 < turns.size()) signal += kFromSecondNext * match(index + 2);
  return signal;
}

float DateSignal(std::span<const text::Period> named, text::Day day) {
  constexpr std::chrono::days kSlack(1);
  const auto is_near = [&](const text::Period& period) {
    return period.Contains(day) || period.Contains(day - kSlack) || period.Contains(day + kSlack);
  };
  return std::ranges::any_of(named, is_near) ? kDateBonus : 0;
}

float DateSignal(std::span<const text::Period> named, text::Day first, text::Day last) {
  constexpr std::chrono::days kLongestWalk(40);
  if (last - first > kLongestWalk) return kDateBonus;
  float most = 0;
  for (text::Day day = first; day <= last; ++day) most = std::max(most, DateSignal(named, day));
  return most;
}

Speakers SpeakerSignals(std::string_view query, const RowTable& rows, const Selection& selection) {
  const std::string folded = text::Fold(query);
  std::vector<float> signals(rows.origins().size());
  absl::flat_hash_set<std::string> named;
  for (size_t origin = 0; origin < signals.size(); ++origin) {
    if (selection.by_origin[origin].rows == 0 || rows.origins()[origin].speaker.empty()) continue;
    std::string name = CallingName(rows.origins()[origin].speaker);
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
  return Shortfall(terms, kStoryLength) - (cues.tells_time ? 0 : kTimelessCost);
}

float CapturedSignal(float score) { return -kCapturedShare * std::max(score, 0.0F) - kCapturedMargin; }

float LengthSignal(uint32_t terms) { return Shortfall(terms, kFullLength); }

}  // namespace remora::search
