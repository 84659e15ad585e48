// Standardised score fusion: the channels' scores become one, in standard deviations from the scope's mean.
#pragma once

#include <optional>
#include <span>

#include "index-service/search/channels/evidence.h"
#include "index-service/search/channels/standardizer.h"

namespace remora::search {

// The meaning channel's share of the fused score. Words deserve more trust the more of the query one row
// holds, and the model deserves less the less fluent it is in the query's script.
float MeaningWeight(float best_coverage, float fluency);

// For one query.
class Fuser {
 public:
  Fuser(const WordScores& words, const MeaningChannel& meaning, float fluency);

  Votes Cast(const Contender& contender) const {
    return Cast(contender.bm25,
                contender.meaning ? std::optional(meaning_(contender.meaning->centred)) : std::nullopt,
                contender.exact);
  }

  // `by_meaning` is standardised already.
  Votes Cast(float bm25, std::optional<float> by_meaning, Exactness exact) const {
    const float by_words = words_(bm25);
    return {.words = (1 - weight_) * by_words,
            .meaning = weight_ * by_meaning.value_or(std::min(by_words, kMostPresumedMeaning)),
            .exact = exact == Exactness::kDistinctive ? kLiteralBonus : 0};
  }

 private:
  // What a good match scores on meaning. A row that awaits its vector is credited with its words, up to this.
  static constexpr float kMostPresumedMeaning = 3.0F;
  static constexpr float kLiteralBonus = 3.0F;

  Standardizer words_;
  Standardizer meaning_;
  float weight_ = 0;
};

// Gives the contenders that a reranker has read its vote. The votes add up to nothing, so the others keep
// their standing beside them.
void AddRerankerVotes(const Query& query, const RowTable& rows, Evidence& evidence);

}  // namespace remora::search
