#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/store/sourced.h"
#include "index-service/memory/changes/supersede.h"
#include "index-service/memory/consolidation/stages.h"
#include "index-service/text/claims/claim.h"

namespace remora::consolidation {
namespace {

using claims::Claim;
using claims::Comparison;
using storage::Memory;

// This many of the newest memories are looked up among all the others.
constexpr size_t kMostReviewed = 1000;
// A longer text makes many claims, not one.
constexpr size_t kLongestCompared = 2000;

struct ScoredPair {
  Pair pair;
  float likelihood = 0;
};

class Reviewer {
 public:
  explicit Reviewer(Draft& draft) : draft_(draft) {}

  absl::Status LookUp(int64_t id) {
    ASSIGN_OR_RETURN(const Memory memory, draft_.Load(id));
    if (!memory.traits.live() || !IsComparable(memory)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<Draft::Neighbour> neighbours, draft_.Neighbours(memory));
    for (const auto& [other, cosine] : neighbours) {
      if (!IsComparable(other) || !seen_.insert(std::minmax(id, other.id)).second) continue;
      const bool is_newer = std::pair(StatedAt(memory), id) > std::pair(StatedAt(other), other.id);
      RETURN_IF_ERROR(Judge(is_newer ? other : memory, is_newer ? memory : other, cosine));
    }
    return absl::OkStatus();
  }

  // A memory that is at odds with many is likelier one of a series, such as a note for each ticket, than a
  // mistake. So it counts for less, and is listed as the older of only one pair.
  std::vector<Pair> TakePairs() {
    absl::flat_hash_map<int64_t, float> partners;
    for (const ScoredPair& scored : scored_pairs_) {
      ++partners[scored.pair.older.id];
      ++partners[scored.pair.newer.id];
    }
    for (auto& [pair, likelihood] : scored_pairs_)
      likelihood /= std::sqrt(std::min(partners[pair.older.id], partners[pair.newer.id]));
    std::ranges::sort(scored_pairs_, std::greater(), [](const ScoredPair& s) {
      return std::tuple(s.likelihood, s.pair.newer.id, s.pair.older.id);
    });
    std::vector<Pair> pairs;
    absl::flat_hash_set<int64_t> listed;
    for (ScoredPair& scored : scored_pairs_) {
      if (listed.insert(scored.pair.older.id).second) pairs.push_back(std::move(scored.pair));
    }
    return pairs;
  }

 private:
  static bool IsComparable(const Memory& memory) {
    return memory.content.size() <= kLongestCompared && !memory.traits.resolved;
  }

  const Claim& ClaimOf(const Memory& memory) {
    return claims_.try_emplace(memory.id, memory.content).first->second;
  }

  absl::Status Judge(const Memory& older, const Memory& newer, std::optional<float> cosine) {
    // What holds in fewer places is an exception to the other, and cannot supersede it.
    if (!memory::Covers(newer, older) || (older.locked && newer.locked)) return absl::OkStatus();
    // Two sections are settled in their files.
    if (IsSection(older.msg_id) && IsSection(newer.msg_id)) return absl::OkStatus();
    const Comparison comparison = Compare(ClaimOf(older), ClaimOf(newer), cosine);
    if (comparison.kind == Comparison::Kind::kNone) return absl::OkStatus();
    ASSIGN_OR_RETURN(const bool settled, draft_.KeepsBoth(older.id, newer.id));
    if (settled) return absl::OkStatus();
    scored_pairs_.push_back(
        {{comparison.disagrees() ? "contradiction" : "near_duplicate", ItemOf(older), ItemOf(newer)},
         comparison.likelihood});
    return absl::OkStatus();
  }

  Draft& draft_;
  absl::node_hash_map<int64_t, Claim> claims_;
  absl::flat_hash_set<std::pair<int64_t, int64_t>> seen_;
  std::vector<ScoredPair> scored_pairs_;
};

}  // namespace

absl::StatusOr<std::vector<Pair>> FindPairs(Draft& draft, const Survey& survey) {
  Reviewer reviewer(draft);
  for (const Step& step : draft.steps()) {
    if (step.promoted) RETURN_IF_ERROR(reviewer.LookUp(step.promoted->item.id));
  }
  for (const int64_t id : std::span(survey.current).last(std::min(survey.current.size(), kMostReviewed)))
    RETURN_IF_ERROR(reviewer.LookUp(id));
  return reviewer.TakePairs();
}

absl::StatusOr<std::vector<Doubt>> FindDoubts(Draft& draft, const Survey& survey) {
  std::vector<Doubt> doubts;
  for (const int64_t id : survey.doubtful) {
    ASSIGN_OR_RETURN(const Memory memory, draft.Load(id));
    const Traits& traits = memory.traits;
    if (!traits.live()) continue;
    doubts.push_back(
        {ItemOf(memory),
         traits.drift == Drift::kNone ? "old_thread" : kDriftNames.at(static_cast<size_t>(traits.drift)),
         traits.files});
  }
  std::ranges::reverse(doubts);
  return doubts;
}

}  // namespace remora::consolidation
