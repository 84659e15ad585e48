// Why a search answered as it did. Refs and numbers only, never text.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "common/store/record_ref.h"

namespace remora::search {

// The gate's decision on one row.
struct Verdict {
  bool passed = false;
  std::string_view signal;  // What decided: "literal", "coverage", "support" or "neighbour".
  float score = 0;
  std::optional<float> threshold;
  std::string_view reason;  // For a row that did not pass.
};

struct Explanation {
  using Numbers = std::map<std::string_view, float>;

  struct Scored {
    RecordRef ref;
    float score = 0;
    Numbers votes;  // For a fused score: its parts.
  };
  struct Decision {
    RecordRef ref;
    Verdict verdict;
  };

  std::map<std::string_view, std::vector<Scored>> arms;  // Each channel's best rows, before the gate.
  std::vector<Decision> decisions;                       // On the rows of the arms, and on the hits.
  Numbers thresholds;
  std::vector<Scored> fusion;  // The hits.
};

}  // namespace remora::search
