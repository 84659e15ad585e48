#include "index-service/memory/graph/declare.h"

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/core/core.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/graph/graph.h"
#include "index-service/storage/tables/record_text.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Entity;
using storage::EntityName;
using storage::Node;

constexpr size_t kMostItems = 64;
constexpr size_t kMostAliases = 32;
constexpr size_t kLongestName = 256;

class Declarer {
 public:
  Declarer(Connection& connection, const storage::LockedAgent& agent, const DeclareInput& input,
           absl::Time now)
      : connection_(connection),
        table_(connection),
        agent_(agent),
        input_(input),
        declared_{.at = FormatTimestamp(now)} {}

  absl::StatusOr<Declared> Run() && {
    RETURN_IF_ERROR(Retract());
    if (!input_.anchor.empty()) {
      ASSIGN_OR_RETURN(anchor_, OwnRecord(input_.anchor, "anchor_ref"));
    }
    const auto& [entities, relations] = input_.declarations;
    for (size_t i = 0; i < entities.size(); ++i) {
      const std::string item = fmt::format("entities[{}]", i);
      if (IsWithin(i, kMostItems, item)) RETURN_IF_ERROR(AddEntity(entities[i], item));
    }
    for (size_t i = 0; i < relations.size(); ++i) {
      const std::string item = fmt::format("relations[{}]", i);
      if (IsWithin(i, kMostItems, item)) RETURN_IF_ERROR(AddRelation(relations[i], item));
    }
    return std::move(result_);
  }

 private:
  // An end of a relation that has been checked, but whose entity has not been created yet.
  using End = std::variant<RecordRef, EntityName>;

  void Drop(const std::string& item, std::string reason) {
    result_.dropped.push_back({item, std::move(reason)});
  }

  bool IsWithin(size_t index, size_t limit, const std::string& item) {
    if (index >= limit) Drop(item, fmt::format("only {} are taken at a time", limit));
    return index < limit;
  }

  std::optional<EntityName> Name(std::string_view text, const std::string& item) {
    EntityName name{std::string(utf8::Trim(text)), NormalizeName(text)};
    if (!name.normalized.empty() && utf8::Length(name.spelling) <= kLongestName) return name;
    Drop(item, fmt::format("must have 1 to {} characters", kLongestName));
    return std::nullopt;
  }

  absl::StatusOr<std::optional<RecordRef>> OwnRecord(std::string_view text, const std::string& item) {
    const RecordRef ref = RecordRef::Parse(utf8::Trim(text)).value_or(RecordRef());
    ASSIGN_OR_RETURN(const auto found,
                     WithRecord(connection_, agent_.id, ref, [](const auto& row) { return row.ref(); }));
    if (!found) Drop(item, "is not a record of this agent");
    return found;
  }

  // The entities with this name that the write's scope sees: its own first, the global ones last.
  absl::StatusOr<std::vector<Entity>> Visible(const EntityName& name) {
    ASSIGN_OR_RETURN(std::vector<Entity> entities, table_.Named(agent_.id, name.normalized));
    std::erase_if(entities, [&](const Entity& entity) {
      return (!entity.project.empty() && entity.project != input_.project) ||
             (!entity.channel.empty() && entity.channel != input_.channel);
    });
    std::ranges::stable_sort(entities, {},
                             [](const Entity& e) { return std::pair(e.project.empty(), e.channel.empty()); });
    return entities;
  }

  // `own_scope_only` keeps a project's aliases from being added to an entity that every project sees.
  absl::StatusOr<Declared::Entity> FindOrCreate(const EntityName& name, bool own_scope_only) {
    ASSIGN_OR_RETURN(const std::vector<Entity> known, Visible(name));
    if (!known.empty() && (!own_scope_only || (known.front().project == input_.project &&
                                               known.front().channel == input_.channel))) {
      return Declared::Entity{known.front().id, name.spelling, false};
    }
    Entity entity{
        .project = input_.project, .channel = input_.channel, .names = {name}, .declared = declared_};
    RETURN_IF_ERROR(table_.AddEntity(agent_, entity));
    return Declared::Entity{entity.id, name.spelling, true};
  }

  absl::Status AddAlias(int64_t entity, const std::string& text, const std::string& item) {
    const std::optional<EntityName> alias = Name(text, item);
    if (!alias) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<Entity> holders, Visible(*alias));
    if (holders.empty()) return table_.AddName(agent_, entity, *alias);
    if (holders.front().id != entity) Drop(item, "already names another entity");
    return absl::OkStatus();
  }

  absl::Status AddEntity(const Declarations::Entity& given, const std::string& item) {
    const std::optional<EntityName> name = Name(given.name, item);
    if (!name) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Declared::Entity entity, FindOrCreate(*name, !given.aliases.empty()));
    result_.entities.push_back(entity);
    for (size_t i = 0; i < given.aliases.size(); ++i) {
      const std::string alias = fmt::format("{}.aliases[{}]", item, i);
      if (IsWithin(i, kMostAliases, alias)) RETURN_IF_ERROR(AddAlias(entity.id, given.aliases[i], alias));
    }
    if (!anchor_) return absl::OkStatus();
    ++result_.mentions;
    return table_.AddMention(agent_, {entity.id, *anchor_, declared_});
  }

  absl::StatusOr<std::optional<End>> CheckEnd(const std::string& text, const std::string& item) {
    if (!RecordRef::Parse(utf8::Trim(text))) return std::optional<End>(Name(text, item));
    ASSIGN_OR_RETURN(const std::optional<RecordRef> record, OwnRecord(text, item));
    return std::optional<End>(record);
  }

  absl::StatusOr<Node> NodeAt(const End& end) {
    if (const auto* record = std::get_if<RecordRef>(&end)) return Node::Of(*record);
    ASSIGN_OR_RETURN(const Declared::Entity entity, FindOrCreate(std::get<EntityName>(end), false));
    return Node{.id = entity.id};
  }

  absl::Status AddRelation(const Declarations::Relation& given, const std::string& item) {
    const std::optional<EntityName> predicate = Name(given.predicate, item + ".predicate");
    ASSIGN_OR_RETURN(const std::optional<End> subject, CheckEnd(given.subject, item + ".subject"));
    ASSIGN_OR_RETURN(const std::optional<End> object, CheckEnd(given.object, item + ".object"));
    if (!predicate || !subject || !object) return absl::OkStatus();
    storage::Relation relation{.project = input_.project,
                               .channel = input_.channel,
                               .predicate = predicate->normalized,
                               .anchor = anchor_,
                               .declared = declared_};
    ASSIGN_OR_RETURN(relation.subject, NodeAt(*subject));
    ASSIGN_OR_RETURN(relation.object, NodeAt(*object));
    ASSIGN_OR_RETURN(result_.relations.emplace_back(), table_.AddRelation(agent_, relation));
    return absl::OkStatus();
  }

  absl::Status Retract() {
    for (const int64_t id : input_.retracted_relations) {
      ASSIGN_OR_RETURN(const int64_t count, table_.DeleteRelation(agent_, id));
      result_.retracted_relations += count;
    }
    for (const auto& [entity, ref] : input_.retracted_mentions) {
      ASSIGN_OR_RETURN(const int64_t count,
                       table_.DeleteMention(agent_, entity, RecordRef::Parse(ref).value_or(RecordRef())));
      result_.retracted_mentions += count;
    }
    return absl::OkStatus();
  }

  Connection& connection_;
  storage::AssociationTable table_;
  const storage::LockedAgent& agent_;
  const DeclareInput& input_;
  const storage::Declaration declared_;
  std::optional<RecordRef> anchor_;
  Declared result_;
};

}  // namespace

absl::StatusOr<Declared> DeclareIn(Connection& connection, const storage::LockedAgent& agent,
                                   const DeclareInput& input, absl::Time now) {
  return Declarer(connection, agent, input, now).Run();
}

absl::StatusOr<Declared> Declare(Core& core, const DeclareInput& input) {
  RETURN_IF_ERROR(RequireAgent(input.agent));
  RETURN_IF_ERROR(CheckProject(input.project));
  return core.Write([&](Connection& connection) -> absl::StatusOr<Declared> {
    ASSIGN_OR_RETURN(const storage::LockedAgent agent, storage::ChangeLog(connection).Lock(input.agent));
    return DeclareIn(connection, agent, input, core.now());
  });
}

}  // namespace remora::memory
