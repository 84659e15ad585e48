#pragma once

#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/tables/vector_table.h"

namespace remora::health {

// The cosine above which two texts are near duplicates, for a model that calls them related from `related`.
double NearDuplicateCosine(double related);

struct NearDuplicates {
  struct Pair {
    double cosine = 0;
    int64_t older = 0;
    int64_t newer = 0;
  };

  int64_t pairs = 0;
  std::vector<Pair> closest;
  int64_t rows = 0;      // The memories that have a vector.
  int64_t compared = 0;  // The newest this many were compared with every other.
};

// Finds `agent`'s live memories that differ in text and have a cosine over `bar`. The answer is exact, for as
// many of the newest memories as a fixed number of comparisons allows: all, up to about 45,000.
absl::StatusOr<NearDuplicates> FindNearDuplicates(const memory::Core& core, const std::string& agent,
                                                  storage::ModelId model, double bar);

}  // namespace remora::health
