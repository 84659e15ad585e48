// CPersona's ways to order a recall, each behind its setting: other fusions, confidence, the age prior, the
// episode penalty and autocut. Rows are a search's matches, best first.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/settings/settings.h"
#include "index-service/memory/recall/recall.h"
#include "index-service/storage/tables/record_filter.h"

namespace remora::memory {

search::Fusion FusionOf(const Settings& settings);

// How many rows to ask the search for: more than `limit` if Reorder can change their order.
size_t SearchDepth(const Settings& settings, size_t limit);

// Computes the confidence and the prior of one scope's rows, at one moment.
class Ageing {
 public:
  // Whether these settings make any use of `span`, which costs a pass over the scope.
  static bool NeedsSpan(const Settings& settings);

  // `span` holds the times of the rows in `scope`.
  static absl::StatusOr<Ageing> Load(const Settings& settings, storage::Connection& snapshot,
                                     storage::RecordFilter scope, absl::Time now, search::Interval span);

  // With `deep`, age and completion do not lower the confidence.
  template <typename Record>
  Scoring Score(const Record& record, const search::Hit& hit, bool deep) const {
    Scoring scoring{.prior = PriorOf(hit)};
    if (settings_.confidence_enabled) scoring.confidence = ConfidenceOf(record, hit, deep);
    return scoring;
  }

 private:
  Ageing(const Settings& settings, absl::Time now, search::Interval span,
         std::optional<absl::Time> latest_episode)
      : settings_(settings), now_(now), span_(span), latest_episode_(latest_episode) {}

  Confidence ConfidenceOf(const storage::Memory& memory, const search::Hit& hit, bool deep) const;
  Confidence ConfidenceOf(const storage::Episode& episode, const search::Hit& hit, bool deep) const;

  // The age prior times the episode penalty: from 0 to 1, and 1 while both are off.
  double PriorOf(const search::Hit& hit) const;

  Confidence Weigh(const search::Hit& hit, double boost, double completion, bool deep) const;

  const Settings& settings_;
  const absl::Time now_;
  const search::Interval span_;
  const std::optional<absl::Time> latest_episode_;  // When the scope's newest episode was archived.
};

// Gives each row its signal and score, and sorts them by confidence and prior as far as those count. A
// literal match that was within `limit` stays within it.
void Reorder(const Settings& settings, size_t limit, std::vector<Recalled>& rows);

// Drops the rows below the widest gap in relevance among the first `limit`, if it is wide enough. It ignores
// what merely demotes, and spares literal matches and cued rows. Fused scores have no meaningful gaps.
void Autocut(const Settings& settings, size_t limit, std::vector<Recalled>& rows);

// Records that these rows were returned, which slows the decay of their confidence. Does nothing while
// confidence is off or writes are paused, nor for a deep or blank query. A failure is only logged.
void CountRecalls(Core& core, const Call& call, const RecallQuery& query, std::span<const Recalled> rows);

}  // namespace remora::memory
