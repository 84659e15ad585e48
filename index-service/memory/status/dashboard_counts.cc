#include "index-service/memory/status/dashboard_counts.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "index-service/storage/tables/record_table.h"

namespace remora::memory {
namespace {

constexpr size_t kMostNames = 500;
constexpr int64_t kRelationsPerEntity = 10;

class NameCounter {
 public:
  void Add(std::string_view name) {
    auto found = counts_.find(name);
    if (found == counts_.end()) found = counts_.emplace(name, 0).first;
    ++found->second;
  }

  void AddLines(std::string_view lines) {
    while (!lines.empty()) {
      const size_t end = std::min(lines.find('\n'), lines.size());
      Add(lines.substr(0, end));
      lines.remove_prefix(std::min(end + 1, lines.size()));
    }
  }

  Counts::Commonest Commonest() const {
    Counts::Commonest ranked(counts_.begin(), counts_.end());
    std::ranges::stable_sort(ranked, std::greater(), &Counts::Commonest::value_type::second);
    ranked.resize(std::min(ranked.size(), kMostNames));
    return ranked;
  }

 private:
  std::map<std::string, int64_t, std::less<>> counts_;
};

int64_t& CountOf(Tally& tally, std::optional<Tier> tier) {
  if (!tier) return tally.episodes;
  if (*tier == Tier::kCurated) return tally.curated;
  return *tier == Tier::kCandidate ? tally.candidates : tally.turns;
}

}  // namespace

absl::StatusOr<Counts> GetCounts(Core& core, std::string_view agent,
                                 const std::optional<std::string>& project, absl::Duration utc_offset) {
  Counts counts;
  NameCounter projects;
  NameCounter kinds;
  NameCounter tags;
  const absl::TimeZone zone = absl::FixedTimeZone(static_cast<int>(absl::ToInt64Seconds(utc_offset)));
  RETURN_IF_ERROR(core.Read([&](storage::Connection& connection) {
    return storage::WalkOutlines(connection, agent, [&](const storage::Outline& record) {
      projects.Add(record.project);
      if (project && !record.project.empty() && record.project != *project) return;
      for (Tally* tally : {&counts.total, &counts.days[absl::ToCivilDay(record.created, zone)]}) {
        ++CountOf(*tally, record.tier);
        if (record.is_digest) ++tally->conversations;
      }
      if (record.tier != Tier::kCurated) return;
      kinds.Add(record.kind.empty() ? "fact" : record.kind);
      tags.AddLines(record.tags);
    });
  }));
  counts.projects = projects.Commonest();
  counts.kinds = kinds.Commonest();
  counts.tags = tags.Commonest();
  return counts;
}

absl::StatusOr<EntityGraph> GetEntityGraph(Core& core, std::string_view agent,
                                           const std::optional<std::string>& project, int64_t limit) {
  return core.Read([&](storage::Connection& connection) -> absl::StatusOr<EntityGraph> {
    storage::GraphTables tables(connection, agent, project);
    EntityGraph graph;
    ASSIGN_OR_RETURN(graph.entities, tables.BestConnected(limit));
    ASSIGN_OR_RETURN(const int64_t all, tables.CountEntities());
    graph.entities_omitted = all - std::ssize(graph.entities);
    absl::flat_hash_set<int64_t> shown;
    for (const storage::GraphEntity& entity : graph.entities) shown.insert(entity.id);
    RETURN_IF_ERROR(tables.WalkRelations([&](storage::GraphRelation relation) {
      if (shown.contains(relation.subject) && shown.contains(relation.object))
        graph.relations.push_back(std::move(relation));
      return std::ssize(graph.relations) < limit * kRelationsPerEntity;
    }));
    return graph;
  });
}

absl::StatusOr<std::vector<storage::Episode>> FindDigests(Core& core, std::string_view agent,
                                                          const std::vector<std::string>& conversations) {
  return core.Read([&](storage::Connection& connection) -> absl::StatusOr<std::vector<storage::Episode>> {
    std::vector<storage::Episode> digests;
    for (const std::string& conversation : conversations) {
      ASSIGN_OR_RETURN(std::optional<storage::Episode> digest,
                       storage::FindDigest(connection, agent, conversation));
      if (digest) digests.push_back(*std::move(digest));
    }
    return digests;
  });
}

}  // namespace remora::memory
