#pragma once

#include <string_view>
#include <vector>

#include "index-service/memory/graph/graph.h"
#include "index-service/memory/reconstruct/row.h"

namespace remora::reconstruct {

// Candidates that are not independent evidence.
struct Cluster {
  std::vector<Row> rows;  // Best first.
  std::string_view tie;   // The strongest among them; empty for one alone.
};

// Ties `candidates`, which are best first, by message id, episode, adjacency and declared relations, in that
// order of strength. A row's `why` is its strongest tie. Clusters come in the order of their best rows.
absl::StatusOr<std::vector<Cluster>> FormClusters(std::vector<Row> candidates, memory::Graph& graph,
                                                  absl::Duration adjacency);

}  // namespace remora::reconstruct
