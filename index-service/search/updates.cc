#include "index-service/search/updates.h"

#include <algorithm>

namespace remora::search {
namespace {

// The cosine between two rows from which the newer one updates the older: if it tells of a change, and if
// it merely says nearly the same.
constexpr float kSameSubject = 0.5F;
constexpr float kSameStatement = 0.9F;

// A change is told in other words than the old fact, so it need only cover the query this well by comparison.
// Without a cosine the words are all there is to go by, and it must do better.
constexpr float kCoverageWithCosine = 0.5F;
constexpr float kCoverageAlone = 0.75F;

constexpr float kLift = 0.01F;

bool Updates(Row newer, Row older, const RowTable& rows, const VectorIndex& vectors,
             const Evidence& evidence) {
  // Turns that share a timestamp are one exchange, not a fact and its revision.
  const bool same_exchange = rows[newer].micros == rows[older].micros &&
                             rows[newer].conversation != kNoConversation &&
                             rows[newer].conversation == rows[older].conversation;
  if (same_exchange) return false;
  if (rows[newer].captured && !rows[older].captured) return false;
  // Whoever asks for one thing by name wants that, and not its like.
  if (evidence.exact[newer] < evidence.exact[older]) return false;

  const bool tells_change = rows[newer].cues.tells_change;
  const float coverage = evidence.words.coverage[newer];
  const float older_coverage = evidence.words.coverage[older];
  const std::optional<float> cosine = vectors.Cosine(newer, older);
  if (!cosine) return tells_change && older_coverage > 0 && coverage >= kCoverageAlone * older_coverage;
  if (!tells_change) return *cosine >= kSameStatement && coverage >= older_coverage;
  return *cosine >= kSameSubject && coverage >= kCoverageWithCosine * older_coverage;
}

}  // namespace

void LiftUpdates(std::span<Candidate> leaders, const RowTable& rows, const VectorIndex& vectors,
                 const Evidence& evidence) {
  // Oldest first, so that in a chain of updates each is lifted above one that has been lifted already.
  std::ranges::sort(leaders, [&](const Candidate& a, const Candidate& b) {
    const int64_t first = rows[a.row].stated_micros;
    const int64_t second = rows[b.row].stated_micros;
    return first != second ? first < second : rows.IsNewer(b.row, a.row);
  });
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
