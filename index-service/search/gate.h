#pragma once

#include <cstdint>
#include <vector>

#include "index-service/search/evidence.h"
#include "index-service/search/explanation.h"
#include "index-service/search/query.h"
#include "index-service/search/row.h"

namespace remora::search {

// Says which rows have evidence enough to be returned. It reads absolute evidence and no standardised score,
// since even among unrelated rows one stands out. A literal match always passes.
class Gate {
 public:
  // `evidence` must outlive the gate.
  Gate(const Evidence& evidence, const Selection& selection, Precision precision, float min_similarity);

  Verdict Judge(Row row) const;

  // The bars, for an explanation.
  Explanation::Numbers Thresholds() const;

 private:
  float Support(Row row) const;

  const Evidence& evidence_;
  const float min_similarity_;
  const float scale_;
  float least_best_support_ = 0;
  float least_support_ = 0;
  float least_coverage_ = 0;
  bool answerable_ = false;
};

// By row: whether it passes the gate.
std::vector<uint8_t> Admit(const Evidence& evidence, const Selection& selection, Precision precision,
                           float min_similarity);

}  // namespace remora::search
