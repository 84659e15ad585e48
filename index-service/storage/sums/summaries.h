// Reads that sum up one agent's records for the dashboard, without their text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/store/traits.h"
#include "index-service/storage/connection.h"

namespace remora::storage {

// A record without its text. The views last until the visitor returns.
struct Outline {
  std::optional<Tier> tier;  // Unset for an episode.
  absl::Time created;
  std::string_view project;
  std::string_view kind;
  std::string_view tags;  // One to a line.
  bool is_digest = false;
};

// Every episode, and every memory that is not retired.
absl::Status WalkOutlines(Connection& connection, std::string_view agent,
                          absl::FunctionRef<void(const Outline&)> visit);

struct GraphEntity {
  int64_t id = 0;
  std::string name;
  int64_t mentions = 0;
};

struct GraphRelation {
  int64_t subject = 0;
  std::string predicate;
  int64_t object = 0;
};

// Of `project` and the global pool, or of every project.
class GraphTables {
 public:
  GraphTables(Connection& connection, std::string_view agent, std::optional<std::string_view> project)
      : connection_(connection), agent_(agent), project_(project) {}

  absl::StatusOr<int64_t> CountEntities();
  // Those with the most mentions and relations first.
  absl::StatusOr<std::vector<GraphEntity>> BestConnected(int64_t limit);
  // The distinct relations between two entities.
  absl::Status WalkRelations(Visitor<GraphRelation> visit);

 private:
  Connection& connection_;
  std::string_view agent_;
  std::optional<std::string_view> project_;
};

}  // namespace remora::storage
