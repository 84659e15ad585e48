// Reading the declared associations, within a scope.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "index-service/search/channels/query.h"
#include "index-service/storage/tables/association_table.h"

namespace remora::memory {

// The form in which names and predicates are compared: folded, with single spaces, and trimmed.
std::string NormalizeName(std::string_view text);

// One agent's graph, as a reader with `scope` sees it.
class Graph {
 public:
  struct Reached {
    storage::Entity entity;
    int64_t hops = 0;
    int64_t by_relation = 0;  // The newest that reaches it from one hop nearer; 0 for a start.
    std::string predicate;    // That relation's.
  };
  struct Walk {
    std::vector<Reached> entities;  // By hops, then newest relation, then id.
    bool stopped_by_hops = false;   // One more hop would have reached more.
  };

  Graph(storage::Connection& snapshot, std::string agent, search::Scope scope, absl::Time now)
      : snapshot_(snapshot),
        table_(snapshot),
        agent_(std::move(agent)),
        scope_(std::move(scope)),
        now_(now) {}

  const search::Scope& scope() const { return scope_; }

  // The entities that have `name` as a name or an alias.
  absl::StatusOr<std::vector<storage::Entity>> Named(std::string_view name);

  absl::StatusOr<std::vector<storage::Entity>> MentionedBy(RecordRef record);
  // Memories, then episodes, by id.
  absl::StatusOr<std::vector<RecordRef>> Mentioning(int64_t entity);

  absl::StatusOr<std::vector<storage::Relation>> RelationsAt(storage::Node node);

  // Follows relations between entities, both ways.
  absl::StatusOr<Walk> WalkFrom(std::span<const storage::Entity> starts, int64_t max_hops);

  // The other spellings of the entities that `query` names.
  absl::StatusOr<std::vector<std::string>> AliasesIn(std::string_view query);

  // Whether `record` exists and is in scope.
  absl::StatusOr<bool> Sees(RecordRef record);

 private:
  bool Sees(std::string_view project, std::string_view channel) const;
  absl::StatusOr<std::optional<storage::Entity>> Find(int64_t entity);
  // The entities one hop beyond `frontier` that `walk` does not hold yet, in order.
  absl::StatusOr<std::vector<Reached>> Beyond(std::span<const Reached> frontier, const Walk& walk);

  storage::Connection& snapshot_;
  storage::AssociationTable table_;
  const std::string agent_;
  const search::Scope scope_;
  const absl::Time now_;
};

}  // namespace remora::memory
