// Adds the context signals to fused scores.
#pragma once

#include <span>
#include <vector>

#include "index-service/search/channels/candidate.h"
#include "index-service/search/channels/evidence.h"
#include "index-service/search/channels/query.h"
#include "index-service/search/index/row_table.h"
#include "index-service/search/rank/chat_signals.h"
#include "index-service/text/periods.h"

namespace remora::search {

// The signals that look at one row alone, for one query. `rows` must outlive it.
class RowSignals {
 public:
  RowSignals(const Query& query, const RowTable& rows, const Selection& selection);

  float AddTo(float score, Row row) const;

  // An upper bound on what AddTo adds to any row of `block`.
  float UpperBound(const RowTable::Bounds& block) const;

  bool names_a_period() const { return !periods_.empty(); }

 private:
  const RowTable& rows_;
  const std::vector<text::Period> periods_;
  const Speakers speakers_;
  const bool asks_when_;
  float most_undated_ = 0;
};

// The admitted contenders and, unless the query is strict, their neighbours in a conversation, each scored as
// its votes plus the context signals. In no particular order.
std::vector<Candidate> ScoreInContext(const Query& query, const RowTable& rows, const Selection& selection,
                                      const RowSignals& signals, std::span<const Contender> contenders);

// The selected turns within `reach` of `turn` in its conversation, itself included. None if it is in none.
std::vector<Row> TurnsAround(Row turn, size_t reach, const RowTable& rows, const Selection& selection);

}  // namespace remora::search
