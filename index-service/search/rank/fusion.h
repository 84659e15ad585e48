// Standardised score fusion: the channels' scores become one, in standard deviations from the scope's mean.
#pragma once

#include <optional>
#include <span>

#include "index-service/search/channels/evidence.h"
#include "index-service/search/channels/standardizer.h"

namespace remora::search {

// The meaning channel's share of the fused score. It falls as the best row's coverage of the query rises, and
// when the model reads the query's script poorly.
float MeaningWeight(float best_coverage, float fluency);

// For one query.
class Fuser {
 public:
  Fuser(const WordScores& words, const MeaningChannel& meaning, float fluency);

  Votes Fuse(const Contender& contender) const {
    return Fuse(contender.bm25,
                contender.meaning ? std::optional(meaning_(contender.meaning->centred)) : std::nullopt,
                contender.exact);
  }

  // `by_meaning` is standardised already.
  Votes Fuse(float bm25, std::optional<float> by_meaning, Exactness exact) const {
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

// Sets the reranker's vote of each contender that it scored. These votes sum to zero, so on average those
// rows neither gain nor lose against the rest.
void AddRerankerVotes(const Query& query, const RowTable& rows, Evidence& evidence);

}  // namespace remora::search
