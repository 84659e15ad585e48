// The part of an import that points at records: associations, folders and successors.
#include <algorithm>
#include <sstream>

#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/memory/graph/graph.h"
#include "index-service/memory/transfer/importer.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {
namespace {

using storage::AssociationTable;
using storage::LockedAgent;
using storage::Node;

constexpr const char* kFolderKey = "folder_path";
constexpr int kDeepestFolder = 256;  // Ends the walk up a circle of folders.

std::string Key(int64_t section, Node node) {
  return fmt::format("{} {} {:012}", section, static_cast<int>(node.kind), node.id);
}

std::string Key(int64_t section, int64_t folder) { return fmt::format("{} {}", section, folder); }

}  // namespace

absl::Status Importer::Take(storage::Entity& entity) {
  BeginRecord("entity");
  if (!TakeOwner(entity.agent)) return absl::OkStatus();
  for (storage::EntityName& name : entity.names) name.normalized = NormalizeName(name.spelling);
  if (entity.names.empty() || entity.names.front().normalized.empty()) {
    Problem("the entity has no name, and was left out");
    return absl::OkStatus();
  }
  std::erase_if(entity.names, [](const auto& name) { return name.normalized.empty(); });
  ASSIGN_OR_RETURN(const Erasures* const erasures, ErasuresOf(entity.agent));
  const absl::Time declared = ParseTimestamp(entity.declared.at).value_or(absl::InfinitePast());
  if (std::ranges::any_of(entity.names, [&](const storage::EntityName& name) {
        return erasures->known.WhenErased(name.spelling, entity.project, declared).has_value();
      })) {
    return absl::OkStatus();
  }
  ++report_.associations.entities;
  const Node old{Node::Kind::kEntity, entity.id};
  if (options_.dry_run) return SetNewId(old, {.text = entity.agent});

  ASSIGN_OR_RETURN(const LockedAgent* agent, Lock(entity.agent));
  AssociationTable table(connection_);
  const std::string& name = entity.names.front().normalized;
  ASSIGN_OR_RETURN(const std::vector<storage::Entity> same_name, table.Named(entity.agent, name));
  const auto duplicate = std::ranges::find_if(same_name, [&](const storage::Entity& other) {
    return other.project == entity.project && other.channel == entity.channel &&
           other.names.front().normalized == name;
  });
  if (duplicate == same_name.end()) {
    CompleteDeclaration(entity.declared);
    RETURN_IF_ERROR(table.AddEntity(*agent, entity));
  } else {
    entity.id = duplicate->id;
    for (const storage::EntityName& alias : entity.names)
      RETURN_IF_ERROR(table.AddName(*agent, entity.id, alias));
  }
  return SetNewId(old, {entity.id, entity.agent});
}

absl::Status Importer::Take(storage::Mention& mention) {
  BeginRecord("mention");
  ASSIGN_OR_RETURN(const std::optional<NewId> entity, FindNewId({Node::Kind::kEntity, mention.entity}));
  Node record = Node::Of(mention.record);
  ASSIGN_OR_RETURN(const bool arrived, Remap(record, entity ? entity->text : ""));
  if (!entity || !arrived) {
    Problem("the mention was left out, because its entity or its record did not arrive");
    return absl::OkStatus();
  }
  ++report_.associations.mentions;
  if (options_.dry_run) return absl::OkStatus();
  mention.entity = entity->number;
  mention.record.id = record.id;
  CompleteDeclaration(mention.declared);
  ASSIGN_OR_RETURN(const LockedAgent* agent, Lock(entity->text));
  return AssociationTable(connection_).AddMention(*agent, mention);
}

absl::Status Importer::Take(storage::Relation& relation) {
  BeginRecord("relation");
  if (!TakeOwner(relation.agent)) return absl::OkStatus();
  relation.predicate = NormalizeName(relation.predicate);
  if (relation.predicate.empty()) {
    Problem("the relation has no predicate, and was left out");
    return absl::OkStatus();
  }
  Node anchor = Node::Of(relation.anchor.value_or(RecordRef()));
  for (Node* node : {&relation.subject, &relation.object, &anchor}) {
    if (node == &anchor && !relation.anchor) continue;
    ASSIGN_OR_RETURN(const bool arrived, Remap(*node, relation.agent));
    if (arrived) continue;
    Problem("the relation was left out, because one of its ends, or its anchor, did not arrive");
    return absl::OkStatus();
  }
  ++report_.associations.relations;
  if (options_.dry_run) return absl::OkStatus();
  if (relation.anchor) relation.anchor = anchor.record();
  CompleteDeclaration(relation.declared);
  ASSIGN_OR_RETURN(const LockedAgent* agent, Lock(relation.agent));
  return AssociationTable(connection_).AddRelation(*agent, relation).status();
}

absl::Status Importer::Take(const Folder& folder) {
  BeginRecord("folder");
  ++report_.folders;
  return scratch_.Put(kFolders, Key(section_, folder.id), {folder.parent, folder.name});
}

// Members wait until the end: a folder's parent may come later, and filing an episode changes indexed text.
absl::Status Importer::Take(const FolderMember& member) {
  BeginRecord("folder_member");
  return scratch_.Put(kMembers, fmt::format("{:012}", counts_[what_].seen),
                      {member.folder, fmt::format("{} {} {}", section_, place_, member.record.ToString())});
}

absl::Status Importer::FileMembers() {
  what_ = "folder_member";
  return scratch_.ForEach(kMembers, [this](const storage::ScratchMap::Entry& member) -> absl::Status {
    std::string ref;
    std::istringstream(member.text) >> section_ >> place_ >> ref;
    const RecordRef old = ReadRef(ref);
    ASSIGN_OR_RETURN(const std::optional<NewId> new_id, FindNewId(Node::Of(old)));
    ASSIGN_OR_RETURN(const std::optional<std::string> path, FolderPath(member.number));
    if (!new_id || !path) {
      Problem("the record was not filed, because it or its folder did not arrive");
      return absl::OkStatus();
    }
    ++report_.folder_members;
    return options_.dry_run ? absl::OkStatus() : File(*new_id, old.kind, *path);
  });
}

absl::StatusOr<std::optional<std::string>> Importer::FolderPath(int64_t folder) {
  std::string path;
  for (int depth = 0; depth < kDeepestFolder; ++depth) {
    ASSIGN_OR_RETURN(const auto entry, scratch_.Find(kFolders, Key(section_, folder)));
    if (!entry) break;
    path = depth == 0 ? entry->text : fmt::format("{}/{}", entry->text, path);
    folder = entry->number;
    if (folder == 0) return path;
  }
  return std::nullopt;
}

// A record that is filed already stays where it is.
absl::Status Importer::File(const NewId& new_id, RecordKind kind, const std::string& path) {
  ASSIGN_OR_RETURN(const LockedAgent* agent, Lock(new_id.text));
  if (kind == RecordKind::kMemory) {
    storage::MemoryTable memories(connection_);
    ASSIGN_OR_RETURN(std::optional<storage::Memory> memory, memories.Find(new_id.number));
    if (!memory || !AddMember(memory->metadata, kFolderKey, path)) return absl::OkStatus();
    return memories.Overwrite(*agent, *memory);
  }
  // An episode has no metadata.
  storage::EpisodeTable episodes(connection_);
  ASSIGN_OR_RETURN(std::optional<storage::Episode> episode, episodes.Find(new_id.number));
  const std::string label = fmt::format("{}:", kFolderKey);
  if (!episode || episode->keywords.find(label) != std::string::npos) return absl::OkStatus();
  episode->keywords += fmt::format("{}{}{}", episode->keywords.empty() ? "" : " ", label, path);
  return episodes.Replace(*agent, *episode);
}

absl::Status Importer::NoteSuccessor(int64_t memory, int64_t old_successor) {
  return scratch_.Put(kSuccessions, std::to_string(memory),
                      {memory, Key(section_, Node::Of({.id = old_successor}))});
}

// A memory whose successor did not arrive stays superseded, as if that had been erased.
absl::Status Importer::LinkSuccessors() {
  return scratch_.ForEach(kSuccessions, [this](const storage::ScratchMap::Entry& link) -> absl::Status {
    storage::MemoryTable memories(connection_);
    ASSIGN_OR_RETURN(const std::optional<NewId> successor, scratch_.Find(kNewIds, link.text));
    ASSIGN_OR_RETURN(std::optional<storage::Memory> memory, memories.Find(link.number));
    if (!successor || !memory || successor->text != memory->agent || successor->number == memory->id)
      return absl::OkStatus();
    memory->traits.validity.successor = successor->number;
    return memories.Overwrite(agents_[memory->agent], *memory);
  });
}

void Importer::CompleteDeclaration(storage::Declaration& declared) const {
  if (declared.by != "operator") declared.by = "agent";
  if (declared.at.empty()) declared.at = FormatTimestamp(now_);
}

absl::Status Importer::SetNewId(Node old, const NewId& new_id) {
  return old.id == 0 ? absl::OkStatus() : scratch_.Put(kNewIds, Key(section_, old), new_id);
}

absl::StatusOr<std::optional<Importer::NewId>> Importer::FindNewId(Node old) {
  return scratch_.Find(kNewIds, Key(section_, old));
}

absl::StatusOr<bool> Importer::Remap(Node& node, const std::string& agent) {
  ASSIGN_OR_RETURN(const std::optional<NewId> new_id, FindNewId(node));
  if (!new_id || new_id->text != agent) return false;
  node.id = new_id->number;
  return true;
}

}  // namespace remora::memory
