#include "index-service/memory/graph/carry_declarations.h"

#include <algorithm>

namespace remora::memory {
namespace {

using storage::AssociationTable;
using storage::Entity;
using storage::LockedAgent;
using storage::Mention;
using storage::Node;
using storage::Relation;

// The entity that stands for `id` in the channel `to`: itself, unless it is confined to `from`.
absl::StatusOr<int64_t> EntityInChannel(AssociationTable& table, const LockedAgent& agent, int64_t id,
                                        const std::string& from, const std::string& to) {
  ASSIGN_OR_RETURN(std::optional<Entity> entity, table.FindEntity(agent.id, id));
  if (!entity || entity->channel != from || entity->names.empty()) return id;
  ASSIGN_OR_RETURN(const std::vector<Entity> named, table.Named(agent.id, entity->names.front().normalized));
  for (const Entity& other : named) {
    if (other.project != entity->project || other.channel != to) continue;
    for (const storage::EntityName& name : entity->names)
      RETURN_IF_ERROR(table.AddName(agent, other.id, name));
    return other.id;
  }
  entity->channel = to;
  RETURN_IF_ERROR(table.AddEntity(agent, *entity));
  return entity->id;
}

}  // namespace

absl::StatusOr<RecordDeclarations> DeclarationsOf(storage::Connection& connection, std::string_view agent,
                                                  RecordRef record) {
  AssociationTable table(connection);
  RecordDeclarations declared;
  ASSIGN_OR_RETURN(declared.mentions, table.MentionsBy(agent, record));
  ASSIGN_OR_RETURN(declared.relations, table.RelationsAnchoredAt(agent, record));
  ASSIGN_OR_RETURN(const std::vector<Relation> ended, table.RelationsAt(agent, Node::Of(record)));
  std::ranges::copy_if(ended, std::back_inserter(declared.relations),
                       [&](const Relation& relation) { return relation.anchor != record; });
  return declared;
}

absl::Status CopyToRecord(storage::Connection& connection, const LockedAgent& agent,
                          const RecordDeclarations& declared, RecordRef from, RecordRef to) {
  AssociationTable table(connection);
  for (Mention mention : declared.mentions) {
    mention.record = to;
    RETURN_IF_ERROR(table.AddMention(agent, mention));
  }
  for (Relation relation : declared.relations) {
    if (relation.anchor == from) relation.anchor = to;
    for (Node* end : {&relation.subject, &relation.object}) {
      if (*end == Node::Of(from)) *end = Node::Of(to);
    }
    if (relation.subject != relation.object) RETURN_IF_ERROR(table.AddRelation(agent, relation).status());
  }
  return absl::OkStatus();
}

absl::Status CarryToChannel(storage::Connection& connection, const LockedAgent& agent, RecordRef record,
                            const std::string& from, const std::string& to) {
  if (from.empty()) return absl::OkStatus();  // What is global is seen from the new channel too.
  AssociationTable table(connection);
  ASSIGN_OR_RETURN(RecordDeclarations declared, DeclarationsOf(connection, agent.id, record));
  for (Mention& mention : declared.mentions) {
    RETURN_IF_ERROR(table.DeleteMention(agent, mention.entity, record).status());
    ASSIGN_OR_RETURN(mention.entity, EntityInChannel(table, agent, mention.entity, from, to));
    RETURN_IF_ERROR(table.AddMention(agent, mention));
  }
  for (Relation& relation : declared.relations) {
    if (relation.channel != from || relation.anchor.value_or(record) != record) continue;
    RETURN_IF_ERROR(table.DeleteRelation(agent, relation.id).status());
    relation.channel = to;
    for (Node* end : {&relation.subject, &relation.object}) {
      if (end->record()) continue;
      ASSIGN_OR_RETURN(end->id, EntityInChannel(table, agent, end->id, from, to));
    }
    RETURN_IF_ERROR(table.AddRelation(agent, relation).status());
  }
  return absl::OkStatus();
}

}  // namespace remora::memory
