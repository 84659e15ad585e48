#include "index-service/memory/graph/traverse.h"

#include <algorithm>
#include <set>

#include "index-service/memory/core/input_checks.h"

namespace remora::memory {
namespace {

// Returns how many it dropped.
template <typename T>
size_t KeepFirst(std::vector<T>& items, size_t limit) {
  const size_t before = items.size();
  items.resize(std::min(before, limit));
  return before - items.size();
}

absl::StatusOr<Neighbourhood> Explore(Graph graph, const TraverseQuery& query) {
  ASSIGN_OR_RETURN(const std::vector<storage::Entity> starts, graph.Named(query.entity));
  ASSIGN_OR_RETURN(Graph::Walk walk, graph.WalkFrom(starts, query.max_hops));
  Neighbourhood found{.entities_omitted = KeepFirst(walk.entities, query.limit),
                      .stopped_by_hops = walk.stopped_by_hops};
  std::set<storage::Node> shown;
  for (const Graph::Reached& reached : walk.entities) shown.insert({.id = reached.entity.id});

  for (Graph::Reached& reached : walk.entities) {
    const storage::Node node{.id = reached.entity.id};
    Neighbourhood::Entity entity{std::move(reached)};
    ASSIGN_OR_RETURN(entity.mentions, graph.Mentioning(node.id));
    entity.mentions_omitted = KeepFirst(entity.mentions, query.limit);
    found.entities.push_back(std::move(entity));
    ASSIGN_OR_RETURN(const std::vector<storage::Relation> relations, graph.RelationsAt(node));
    std::ranges::copy_if(relations, std::back_inserter(found.relations),
                         [&](const storage::Relation& relation) {
                           return relation.subject == node && shown.contains(relation.object);
                         });
  }
  std::ranges::sort(found.relations, std::greater(), &storage::Relation::id);
  return found;
}

}  // namespace

absl::StatusOr<Neighbourhood> Traverse(Core& core, const TraverseQuery& query) {
  RETURN_IF_ERROR(CheckProject(query.scope.project.value_or("")));
  return core.Read([&](storage::Connection& snapshot) {
    return Explore(Graph(snapshot, query.agent, query.scope, core.now()), query);
  });
}

}  // namespace remora::memory
