// Declaring entities and relations. A bad item is dropped, with its reason, and the rest goes on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/storage/tables/change_log.h"

namespace remora::memory {

class Core;

struct Declarations {
  struct Entity {
    std::string name;
    std::vector<std::string> aliases;
  };
  struct Relation {
    std::string subject;  // A ref, or an entity's name.
    std::string predicate;
    std::string object;
  };

  std::vector<Entity> entities;
  std::vector<Relation> relations;
};

struct DeclareInput {
  std::string agent;
  std::string project;
  std::string channel;
  std::string anchor;  // The ref of the record that supports them, or empty.
  Declarations declarations;
  std::vector<int64_t> retracted_relations;
  std::vector<std::pair<int64_t, std::string>> retracted_mentions;  // Entity ids and refs.
};

struct Declared {
  struct Entity {
    int64_t id = 0;
    std::string name;
    bool created = false;
  };
  struct Dropped {
    std::string item;  // Its path in the request.
    std::string reason;
  };

  std::vector<Entity> entities;
  int64_t mentions = 0;
  std::vector<int64_t> relations;
  std::vector<Dropped> dropped;
  int64_t retracted_relations = 0;
  int64_t retracted_mentions = 0;
};

// Declaring something again changes nothing, so this needs no receipt.
absl::StatusOr<Declared> Declare(Core& core, const DeclareInput& input);

// As part of another write.
absl::StatusOr<Declared> DeclareIn(storage::Connection& connection, const storage::LockedAgent& agent,
                                   const DeclareInput& input, absl::Time now);

}  // namespace remora::memory
