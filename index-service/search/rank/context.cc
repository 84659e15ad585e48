#include "index-service/search/rank/context.h"

#include <algorithm>

#include "index-service/search/rank/signals.h"

namespace remora::search {
namespace {

// A contender, and its place in its conversation.
struct PlacedContender {
  uint32_t conversation = 0;
  uint32_t place = 0;
  const Contender* contender = nullptr;
};

// The contenders of one conversation, in order. A selected turn between them that is not a contender becomes
// a null, with at most kNeighbourReach nulls in a run.
std::vector<const Contender*> WithGaps(std::span<const PlacedContender> placed, const RowTable& rows,
                                       const Selection& selection) {
  const std::span<const Row> turns = rows.Turns(placed.front().conversation);
  std::vector<const Contender*> sequence;
  for (size_t place = placed.front().place; const PlacedContender& entry : placed) {
    for (size_t gap = 0; place < entry.place && gap < kNeighbourReach; ++place) {
      if (!selection.Contains(turns[place])) continue;
      sequence.push_back(nullptr);
      ++gap;
    }
    sequence.push_back(entry.contender);
    place = entry.place + 1;
  }
  return sequence;
}

void ScoreConversation(std::span<const Contender* const> sequence, const RowTable& rows, bool with_neighbours,
                       std::vector<Candidate>& candidates) {
  std::vector<Turn> turns(sequence.size());
  float best = sequence.front()->votes.Sum();
  for (size_t i = 0; i < sequence.size(); ++i) {
    if (sequence[i] == nullptr) continue;
    turns[i] = {.fused = sequence[i]->votes.Sum(), .asks = rows[sequence[i]->row].cues.asks};
    best = std::max(best, turns[i].fused);
  }
  const auto is_admitted = [&](size_t i) {
    return i < sequence.size() && sequence[i] != nullptr && sequence[i]->admitted;
  };
  for (size_t i = 0; i < sequence.size(); ++i) {
    const bool is_neighbour = sequence[i] != nullptr && ((i > 0 && is_admitted(i - 1)) || is_admitted(i + 1));
    if (is_admitted(i) || (with_neighbours && is_neighbour))
      candidates.push_back(
          {sequence[i]->row, turns[i].fused + NeighbourSignal(turns, i) + ConversationSignal(best)});
  }
}

}  // namespace

RowSignals::RowSignals(const Query& query, const RowTable& rows, const Selection& selection)
    : rows_(rows),
      periods_(text::NamedPeriods(query.text, query.now)),
      speakers_(SpeakerSignals(query.text, rows, selection)),
      asks_when_(text::AsksWhen(query.text)),
      most_undated_(std::ranges::max(speakers_.by_origin) + WhenSignal(asks_when_, {.tells_time = true})) {}

float RowSignals::AddTo(float score, Row row) const {
  const RowFacts& facts = rows_[row];
  score += speakers_.by_origin[facts.origin] + WhenSignal(asks_when_, facts.cues);
  // Only turns are penalised for being short: a short note was stored on purpose.
  if (facts.conversation != kNoConversation)
    score += speakers_.any_named ? StorySignal(facts.terms, facts.cues) : LengthSignal(facts.terms);
  if (!periods_.empty()) score += DateSignal(periods_, text::DayOf(facts.time()));
  return facts.captured ? score + CapturedSignal(score) : score;
}

float RowSignals::UpperBound(const RowTable::Bounds& block) const {
  if (periods_.empty()) return most_undated_;
  return most_undated_ + DateSignal(periods_, text::DayOf(absl::FromUnixMicros(block.oldest_micros)),
                                    text::DayOf(absl::FromUnixMicros(block.newest_micros)));
}

std::vector<Candidate> ScoreInContext(const Query& query, const RowTable& rows, const Selection& selection,
                                      const RowSignals& signals, std::span<const Contender> contenders) {
  std::vector<Candidate> candidates;
  std::vector<PlacedContender> placed;
  for (const Contender& contender : contenders) {
    const Row row = contender.row;
    if (rows[row].conversation != kNoConversation) {
      placed.push_back({rows[row].conversation, static_cast<uint32_t>(rows.PlaceOf(row)), &contender});
    } else if (contender.admitted) {
      candidates.push_back({row, StandaloneScore(contender.votes.Sum())});
    }
  }
  std::ranges::sort(placed, {},
                    [](const PlacedContender& entry) { return std::pair(entry.conversation, entry.place); });
  for (auto first = placed.begin(); first != placed.end();) {
    const auto last = std::ranges::upper_bound(first, placed.end(), first->conversation, {},
                                               &PlacedContender::conversation);
    ScoreConversation(WithGaps({first, last}, rows, selection), rows,
                      query.precision.level < Precision::kStrict.level, candidates);
    first = last;
  }
  for (auto& [row, score] : candidates) score = signals.AddTo(score, row);
  return candidates;
}

std::vector<Row> TurnsAround(Row turn, size_t reach, const RowTable& rows, const Selection& selection) {
  std::vector<Row> around;
  if (rows[turn].conversation == kNoConversation) return around;
  const std::span<const Row> turns = rows.Turns(rows[turn].conversation);
  const size_t place = rows.PlaceOf(turn);
  for (size_t i = place; i > 0 && around.size() < reach; --i) {
    if (selection.Contains(turns[i - 1])) around.push_back(turns[i - 1]);
  }
  const size_t most = around.size() + 1 + reach;
  for (size_t i = place; i < turns.size() && around.size() < most; ++i) {
    if (selection.Contains(turns[i])) around.push_back(turns[i]);
  }
  return around;
}

}  // namespace remora::search
