#include "index-service/search/rank/signals.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "index-service/search/rank/chat_signals.h"

namespace remora::search {
namespace {

constexpr float kFromQuestion = 0.6F;
constexpr float kFromPrevious = 0.2F;
constexpr float kFromSecondPrevious = 0.2F;
constexpr float kFromNext = 0.2F;
constexpr float kFromSecondNext = 0.1F;
constexpr float kDateBonus = 4.0F;
constexpr float kLengthWeight = 0.8F;
constexpr float kFullLength = 16.0F;

// The largest share of a turn's score that can come from neighbours that match as well as it does.
constexpr float kFromNeighbours = kFromQuestion + kFromSecondPrevious + kFromNext + kFromSecondNext;
constexpr float kCapturedShare = kFromNeighbours / (StandaloneScore(1) + kFromNeighbours);
constexpr float kCapturedMargin = 0.1F;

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

float CapturedSignal(float score) { return -kCapturedShare * std::max(score, 0.0F) - kCapturedMargin; }

float LengthSignal(uint32_t terms) {
  const auto length = static_cast<float>(terms);
  return length >= kFullLength ? 0 : kLengthWeight * std::log((1 + length) / (1 + kFullLength));
}

}  // namespace remora::search
