#include "index-service/search/context.h"

#include <algorithm>
#include <iterator>

#include "index-service/search/signals.h"

namespace remora::search {
namespace {

// Appends the candidates of one conversation, given as its selected rows in order.
void ScoreConversation(std::span<const Row> conversation, const RowTable& rows, std::span<const float> fused,
                       std::span<const uint8_t> admitted, bool with_neighbours,
                       std::vector<Candidate>& candidates) {
  std::vector<Turn> turns;
  turns.reserve(conversation.size());
  for (const Row row : conversation) turns.push_back({.fused = fused[row], .asks = rows[row].cues.asks});
  const float shared = ConversationSignal(std::ranges::max(turns, {}, &Turn::fused).fused);

  for (size_t i = 0; i < turns.size(); ++i) {
    const bool is_neighbour =
        (i > 0 && admitted[conversation[i - 1]]) || (i + 1 < turns.size() && admitted[conversation[i + 1]]);
    if (admitted[conversation[i]] || (with_neighbours && is_neighbour)) {
      candidates.push_back({conversation[i], turns[i].fused + NeighbourSignal(turns, i) + shared});
    }
  }
}

// Adds the signals that look at one row alone.
void AddRowSignals(const Query& query, const RowTable& rows, const WordIndex& words,
                   const Selection& selection, std::span<Candidate> candidates) {
  const std::vector<text::Period> periods = text::NamedPeriods(query.text, query.now);
  const std::vector<float> speaker_signals = SpeakerSignals(query.text, rows, selection);
  const bool asks_when = text::AsksWhen(query.text);
  for (auto& [row, score] : candidates) {
    const RowFacts& facts = rows[row];
    score += speaker_signals[facts.origin] + WhenSignal(asks_when, facts.cues);
    // A note that was stored on its own was meant to be kept, however short.
    if (facts.conversation != kNoConversation) score += LengthSignal(words.Length(row));
    if (!periods.empty()) score += DateSignal(periods, text::DayOf(facts.time()));
    if (facts.captured) score += CapturedSignal(score);
  }
}

}  // namespace

std::vector<Candidate> ScoreInContext(const Query& query, const RowTable& rows, const WordIndex& words,
                                      const Selection& selection, std::span<const float> fused,
                                      std::span<const uint8_t> admitted) {
  std::vector<Candidate> candidates;
  std::vector<uint8_t> has_admitted(rows.conversations());
  for (const Row row : selection.rows) {
    if (!admitted[row]) continue;
    if (const uint32_t conversation = rows[row].conversation; conversation != kNoConversation) {
      has_admitted[conversation] = 1;
    } else {  // It is a conversation of its own.
      candidates.push_back({row, fused[row] + ConversationSignal(fused[row])});
    }
  }

  std::vector<Row> selected;
  for (uint32_t conversation = 0; conversation < has_admitted.size(); ++conversation) {
    if (!has_admitted[conversation]) continue;
    selected.clear();
    std::ranges::copy_if(rows.Turns(conversation), std::back_inserter(selected),
                         [&](Row row) { return selection.Contains(row); });
    ScoreConversation(selected, rows, fused, admitted, query.precision.level < Precision::kStrict.level,
                      candidates);
  }

  if (!candidates.empty()) AddRowSignals(query, rows, words, selection, candidates);
  return candidates;
}

}  // namespace remora::search
