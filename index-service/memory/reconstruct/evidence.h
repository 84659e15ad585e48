#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "index-service/memory/reconstruct/clusters.h"
#include "index-service/memory/reconstruct/item.h"

namespace remora::reconstruct {

// An item before anything is quoted.
struct Draft {
  Item item;
  std::vector<Row> rows;  // The head, the other candidates by rank, then what the walk found.
};

// Turns clusters into drafts, best first. No record appears in two of them.
class EvidenceGatherer {
 public:
  // Without `max_hops` there is no walk. The walk never adds one of `candidates`.
  EvidenceGatherer(storage::Connection& snapshot, std::string agent, memory::Graph& graph,
                   std::span<const RecordRef> candidates, std::optional<int64_t> max_hops,
                   size_t max_evidence)
      : snapshot_(snapshot),
        agent_(std::move(agent)),
        graph_(graph),
        taken_(candidates.begin(), candidates.end()),
        max_hops_(max_hops),
        max_evidence_(max_evidence) {}

  absl::StatusOr<Draft> Gather(Cluster cluster);

  // Whether one more hop would have reached another entity.
  bool stopped_by_hops() const { return stopped_by_hops_; }

 private:
  absl::Status Walk(Draft& draft);
  absl::StatusOr<std::vector<Role>> RolesOf(const Row& claim, std::span<const Row> rows);

  storage::Connection& snapshot_;
  const std::string agent_;
  memory::Graph& graph_;
  std::set<RecordRef> taken_;
  const std::optional<int64_t> max_hops_;
  const size_t max_evidence_;
  bool stopped_by_hops_ = false;
};

}  // namespace remora::reconstruct
