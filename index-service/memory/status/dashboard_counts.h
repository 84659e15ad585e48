// What the dashboard reads about one agent: record counts, the entity graph and conversations' digests.
#pragma once

#include <absl/time/civil_time.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"
#include "index-service/storage/sums/summaries.h"

namespace remora::memory {

struct Tally {
  int64_t curated = 0;
  int64_t candidates = 0;
  int64_t turns = 0;
  int64_t episodes = 0;
  int64_t conversations = 0;  // Those episodes that are digests.
};

// Retired memories are left out.
struct Counts {
  using Commonest = std::vector<std::pair<std::string, int64_t>>;

  Tally total;
  std::map<absl::CivilDay, Tally> days;
  Commonest projects;  // Not filtered by `project`.
  Commonest kinds;     // Of curated memories, as are the tags.
  Commonest tags;
};

// Of `project` and the global pool, or of every project. Days are those of the zone at `utc_offset`.
absl::StatusOr<Counts> GetCounts(Core& core, std::string_view agent,
                                 const std::optional<std::string>& project, absl::Duration utc_offset);

struct EntityGraph {
  std::vector<storage::GraphEntity> entities;
  std::vector<storage::GraphRelation> relations;
  int64_t entities_omitted = 0;
};

// The `limit` best connected entities, and the relations among them.
absl::StatusOr<EntityGraph> GetEntityGraph(Core& core, std::string_view agent,
                                           const std::optional<std::string>& project, int64_t limit);

// The digests of those of `conversations` that have one.
absl::StatusOr<std::vector<storage::Episode>> FindDigests(Core& core, std::string_view agent,
                                                          const std::vector<std::string>& conversations);

}  // namespace remora::memory
