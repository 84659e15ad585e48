#pragma once

#include "index-service/search/channels/evidence.h"
#include "index-service/search/channels/explanation.h"
#include "index-service/search/channels/query.h"
#include "index-service/search/index/row.h"

namespace remora::search {

// Says which rows have evidence enough to be returned. It reads absolute evidence and no standardised score,
// since even among unrelated rows one stands out. A literal match always passes.
class Gate {
 public:
  Gate(const Evidence& evidence, Precision precision, float min_similarity);

  Verdict Judge(const Contender& row) const;

  // The bars, for an explanation.
  Explanation::Numbers Thresholds() const;

 private:
  float Support(const Contender& row) const;
  const float min_similarity_;
  const float scale_;
  float least_best_support_ = 0;
  float least_support_ = 0;
  float least_coverage_ = 0;
  bool answerable_ = false;
};

// Marks the contenders that pass the gate.
void Admit(Evidence& evidence, Precision precision, float min_similarity);

}  // namespace remora::search
