#include "index-service/search/updates.h"

#include <algorithm>

namespace remora::search {
namespace {

// The cosine between two rows from which the newer one updates the older: if it tells of a change, and if
// it merely says nearly the same.
constexpr float kSameSubject = 0.45F;
constexpr float kSameStatement = 0.9F;

// The share of the older row's BM25 that the newer one needs, where there is no cosine to go by.
constexpr float kSameWords = 0.6F;

constexpr float kLift = 0.01F;

bool Updates(Row newer, Row older, const RowTable& rows, const VectorIndex& vectors,
             const Evidence& evidence) {
  const RowFacts& facts = rows[newer];
  if (facts.micros <= rows[older].micros) return false;
  // Whoever asks for one thing by name wants that, and not its like.
  if (evidence.exact[newer] < evidence.exact[older]) return false;
  if (const std::optional<float> cosine = vectors.Cosine(newer, older)) {
    return *cosine >= (facts.cues.tells_change ? kSameSubject : kSameStatement);
  }
  const float older_words = evidence.words.bm25[older];
  return facts.cues.tells_change && older_words > 0 && evidence.words.bm25[newer] >= kSameWords * older_words;
}

}  // namespace

void LiftUpdates(std::span<Candidate> leaders, const RowTable& rows, const VectorIndex& vectors,
                 const Evidence& evidence) {
  // Oldest first, so that in a chain of updates each is lifted above one that has been lifted already.
  std::ranges::sort(leaders,
                    [&](const Candidate& a, const Candidate& b) { return rows.IsNewer(b.row, a.row); });
  for (size_t i = 1; i < leaders.size(); ++i) {
    Candidate& newer = leaders[i];
    for (const Candidate& older : leaders.first(i)) {
      if (older.score >= newer.score && Updates(newer.row, older.row, rows, vectors, evidence)) {
        newer.score = older.score + kLift;
      }
    }
  }
}

}  // namespace remora::search
