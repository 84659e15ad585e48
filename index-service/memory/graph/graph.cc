#include "index-service/memory/graph/graph.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/utf8.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/text/unicode.h"

namespace remora::memory {
namespace {

using storage::Entity;
using storage::Node;
using storage::Relation;

constexpr size_t kMostNamesMatched = 64;
constexpr size_t kMostAliasTerms = 32;

bool Passes(const search::Scope& scope, const storage::Memory& memory, absl::Time now) {
  return (scope.source.empty() || search::SourceMatches(scope.source, memory.source_id)) &&
         scope.Holds(memory.traits.validity, memory.time(), now);
}

bool Passes(const search::Scope& scope, const storage::Episode& episode, absl::Time now) {
  return (scope.source.empty() || !scope.channel.empty()) && scope.Holds({}, episode.time(), now);
}

bool IsWordByte(std::string_view text, size_t at) {
  return at < text.size() && absl::ascii_isalnum(static_cast<unsigned char>(text[at]));
}

// Blanks out the first place where `name` stands, unless that is inside a Latin word, as "pg" is in
// "upgrade".
bool Consume(std::string& text, const std::string& name) {
  for (size_t at = 0; (at = text.find(name, at)) != std::string::npos; ++at) {
    const size_t end = at + name.size();
    if ((IsWordByte(text, at - 1) && IsWordByte(text, at)) ||
        (IsWordByte(text, end - 1) && IsWordByte(text, end)))
      continue;
    text.erase(at + 1, name.size() - 1)[at] = '\n';
    return true;
  }
  return false;
}

}  // namespace

std::string NormalizeName(std::string_view text) {
  const std::string folded = text::Fold(text);
  std::string normalized;
  for (std::string_view rest = utf8::Trim(folded); !rest.empty();) {
    if (const std::string_view after = utf8::TrimStart(rest); after.size() < rest.size()) {
      normalized += ' ';
      rest = after;
    }
    const std::string_view character = utf8::Prefix(rest, 1);
    normalized += character;
    rest.remove_prefix(character.size());
  }
  return normalized;
}

bool Graph::Sees(std::string_view project, std::string_view channel) const {
  return (!scope_.project || project.empty() || project == *scope_.project) &&
         (scope_.channel.empty() || channel.empty() || channel == scope_.channel);
}

absl::StatusOr<bool> Graph::Sees(RecordRef record) {
  ASSIGN_OR_RETURN(const std::optional<bool> seen,
                   WithRecord(snapshot_, agent_, record, [&](const auto& row) {
                     return Sees(row.project, row.channel) && Passes(scope_, row, now_);
                   }));
  return seen.value_or(false);
}

absl::StatusOr<std::optional<Entity>> Graph::Find(int64_t entity) {
  ASSIGN_OR_RETURN(std::optional<Entity> found, table_.FindEntity(agent_, entity));
  if (found && !Sees(found->project, found->channel)) found.reset();
  return found;
}

absl::StatusOr<std::vector<Entity>> Graph::Named(std::string_view name) {
  ASSIGN_OR_RETURN(std::vector<Entity> entities, table_.Named(agent_, NormalizeName(name)));
  std::erase_if(entities, [&](const Entity& entity) { return !Sees(entity.project, entity.channel); });
  return entities;
}

absl::StatusOr<std::vector<Entity>> Graph::MentionedBy(RecordRef record) {
  ASSIGN_OR_RETURN(const std::vector<storage::Mention> mentions, table_.MentionsBy(agent_, record));
  std::vector<Entity> entities;
  for (const storage::Mention& mention : mentions) {
    ASSIGN_OR_RETURN(std::optional<Entity> entity, Find(mention.entity));
    if (entity) entities.push_back(*std::move(entity));
  }
  return entities;
}

absl::StatusOr<std::vector<RecordRef>> Graph::Mentioning(int64_t entity) {
  ASSIGN_OR_RETURN(const std::vector<storage::Mention> mentions, table_.MentionsOf(agent_, entity));
  std::vector<RecordRef> records;
  for (const storage::Mention& mention : mentions) {
    ASSIGN_OR_RETURN(const bool seen, Sees(mention.record));
    if (seen) records.push_back(mention.record);
  }
  return records;
}

absl::StatusOr<std::vector<Relation>> Graph::RelationsAt(Node node) {
  ASSIGN_OR_RETURN(std::vector<Relation> relations, table_.RelationsAt(agent_, node));
  std::erase_if(relations,
                [&](const Relation& relation) { return !Sees(relation.project, relation.channel); });
  return relations;
}

absl::StatusOr<std::vector<Graph::Reached>> Graph::Beyond(std::span<const Reached> frontier,
                                                          const Walk& walk) {
  std::map<int64_t, Relation> newest;  // By the entity that it leads to.
  for (const Reached& from : frontier) {
    const Node here{.id = from.entity.id};
    ASSIGN_OR_RETURN(const std::vector<Relation> relations, RelationsAt(here));
    for (const Relation& relation : relations) {
      const Node there = relation.subject == here ? relation.object : relation.subject;
      if (!there.record() && relation.id > newest[there.id].id) newest[there.id] = relation;
    }
  }
  for (const Reached& known : walk.entities) newest.erase(known.entity.id);
  std::vector<Reached> reached;
  for (const auto& [id, relation] : newest) {
    ASSIGN_OR_RETURN(std::optional<Entity> entity, Find(id));
    if (entity)
      reached.push_back({*std::move(entity), frontier.front().hops + 1, relation.id, relation.predicate});
  }
  std::ranges::stable_sort(reached, std::greater(), &Reached::by_relation);
  return reached;
}

absl::StatusOr<Graph::Walk> Graph::WalkFrom(std::span<const Entity> starts, int64_t max_hops) {
  std::map<int64_t, const Entity*> distinct;
  for (const Entity& entity : starts) distinct.emplace(entity.id, &entity);
  std::vector<Reached> frontier;
  frontier.reserve(distinct.size());
  for (const auto& [id, entity] : distinct) frontier.push_back({.entity = *entity});
  Walk walk;
  for (int64_t hops = 0; hops <= max_hops && !frontier.empty(); ++hops) {
    walk.entities.insert(walk.entities.end(), frontier.begin(), frontier.end());
    ASSIGN_OR_RETURN(frontier, Beyond(frontier, walk));
  }
  walk.stopped_by_hops = !frontier.empty();
  return walk;
}

absl::StatusOr<std::vector<std::string>> Graph::AliasesIn(std::string_view query) {
  std::string text = NormalizeName(query);
  ASSIGN_OR_RETURN(std::vector<std::string> names, table_.NamesWithin(agent_, text));
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair(-std::ssize(name), std::string_view(name));
  });
  names.resize(std::min(names.size(), kMostNamesMatched));
  std::set<std::string> known;
  std::vector<std::string> aliases;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(const std::vector<Entity> entities, Named(name));
    if (entities.empty() || !Consume(text, name)) continue;
    known.insert(name);
    for (const Entity& entity : entities) {
      for (const storage::EntityName& other : entity.names) {
        if (aliases.size() < kMostAliasTerms && known.insert(other.normalized).second)
          aliases.push_back(other.spelling);
      }
    }
  }
  return aliases;
}

}  // namespace remora::memory
