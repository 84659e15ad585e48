#pragma once

#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/memory/graph/graph.h"

namespace remora::memory {

struct TraverseQuery {
  std::string agent;
  std::string entity;  // A name or an alias.
  search::Scope scope;
  int64_t max_hops = 1;
  size_t limit = 20;  // Of entities, and of each one's mentions.
};

struct Neighbourhood {
  struct Entity : Graph::Reached {
    std::vector<RecordRef> mentions;
    size_t mentions_omitted = 0;
  };

  std::vector<Entity> entities;
  std::vector<storage::Relation> relations;  // Between those entities, newest first.
  size_t entities_omitted = 0;
  bool stopped_by_hops = false;
};

absl::StatusOr<Neighbourhood> Traverse(Core& core, const TraverseQuery& query);

}  // namespace remora::memory
