#include "index-service/memory/reconstruct/evidence.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "common/status.h"

namespace remora::reconstruct {
namespace {

constexpr std::array<std::string_view, 6> kRolePredicates = {
    "supersedes", "supports", "corrects", "qualifies", "contradicts", "temporal_predecessor"};

// The best row leads, unless its message has a newer version.
void MoveHeadToFront(std::vector<Row>& rows) {
  auto head = rows.begin();
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (SameMessage(*row, *head) && TimeOf(*row) > TimeOf(*head)) head = row;
  }
  std::rotate(rows.begin(), head, head + 1);
}

const Row* NextVersion(const Row& of, std::span<const Row> rows) {
  const Row* next = nullptr;
  for (const Row& row : rows) {
    if (SameMessage(row, of) && TimeOf(row) > TimeOf(of) && (next == nullptr || TimeOf(row) < TimeOf(*next)))
      next = &row;
  }
  return next;
}

std::vector<Conflict> ConflictsAmong(std::span<const Row> rows) {
  std::map<std::tuple<std::string, std::string, absl::Time>, std::vector<const Row*>> versions;
  for (const Row& row : rows) {
    if (!row.msg_id.empty()) versions[{row.msg_id, row.project, TimeOf(row)}].push_back(&row);
  }
  std::vector<Conflict> conflicts;
  for (const auto& [key, rivals] : versions) {
    const Row& first = *rivals.front();
    if (std::ranges::all_of(rivals, [&](const Row* row) { return row->body == first.body; })) continue;
    Conflict& conflict = conflicts.emplace_back(Conflict{.msg_id = first.msg_id});
    for (const Row* row : rivals) conflict.refs.push_back(row->ref);
    std::ranges::sort(conflict.refs);
  }
  return conflicts;
}

}  // namespace

absl::StatusOr<Draft> EvidenceGatherer::Gather(Cluster cluster) {
  Draft draft{.item = {.tie = cluster.tie}, .rows = std::move(cluster.rows)};
  MoveHeadToFront(draft.rows);
  draft.item.conflicts = ConflictsAmong(draft.rows);
  if (max_hops_) RETURN_IF_ERROR(Walk(draft));
  if (draft.rows.size() > max_evidence_) {
    draft.item.claims_omitted += draft.rows.size() - max_evidence_;
    draft.rows.resize(max_evidence_);
  }

  std::vector<const Row*> newest_first;
  newest_first.reserve(draft.rows.size());
  for (const Row& row : draft.rows) newest_first.push_back(&row);
  // Then memories before episodes, then in the order of the rows.
  std::ranges::sort(newest_first, [](const Row* a, const Row* b) {
    return std::tuple(TimeOf(*b), a->ref.kind, a) < std::tuple(TimeOf(*a), b->ref.kind, b);
  });
  for (const Row* row : newest_first) {
    ASSIGN_OR_RETURN(std::vector<Role> roles, RolesOf(*row, draft.rows));
    draft.item.claims.push_back({.ref = row->ref,
                                 .as_of = row->as_of,
                                 .why = row->why,
                                 .hops = row->hops,
                                 .roles = std::move(roles)});
  }
  return draft;
}

absl::Status EvidenceGatherer::Walk(Draft& draft) {
  std::vector<storage::Entity> starts;
  for (const Row& row : draft.rows) {
    ASSIGN_OR_RETURN(const std::vector<storage::Entity> entities, graph_.MentionedBy(row.ref));
    starts.insert(starts.end(), entities.begin(), entities.end());
  }
  ASSIGN_OR_RETURN(const memory::Graph::Walk walk, graph_.WalkFrom(starts, *max_hops_));
  stopped_by_hops_ = stopped_by_hops_ || walk.stopped_by_hops;

  std::set<RecordRef> omitted;  // A later item may still have room for these.
  for (const memory::Graph::Reached& reached : walk.entities) {
    if (reached.hops == 0) continue;
    ASSIGN_OR_RETURN(const std::vector<RecordRef> records, graph_.Mentioning(reached.entity.id));
    for (const RecordRef record : records) {
      if (taken_.contains(record)) continue;
      if (draft.rows.size() >= max_evidence_) {
        omitted.insert(record);
        continue;
      }
      ASSIGN_OR_RETURN(std::optional<Row> row, ReadRow(snapshot_, agent_, record, graph_.scope().as_of));
      if (!row) continue;
      row->why = "relation:" + reached.predicate;
      row->hops = reached.hops;
      draft.rows.push_back(*std::move(row));
      taken_.insert(record);
    }
  }
  draft.item.claims_omitted += omitted.size();
  return absl::OkStatus();
}

// A declared role is reported even if its subject is not in the item: a correction matters most when the
// query did not find it.
absl::StatusOr<std::vector<Role>> EvidenceGatherer::RolesOf(const Row& claim, std::span<const Row> rows) {
  std::vector<Role> roles;
  if (const Row* next = NextVersion(claim, rows)) roles.push_back({next->ref, "supersedes"});
  for (const Row& row : rows) {
    if (Spans(row, claim)) roles.push_back({row.ref, "supports"});
  }
  ASSIGN_OR_RETURN(const auto relations, graph_.RelationsAt(storage::Node::Of(claim.ref)));
  for (const storage::Relation& relation : relations) {
    const std::optional<RecordRef> subject = relation.subject.record();
    if (!subject || subject == claim.ref || std::ranges::count(kRolePredicates, relation.predicate) == 0)
      continue;
    Role role{*subject, relation.predicate};
    ASSIGN_OR_RETURN(const bool seen, graph_.Sees(*subject));
    if (seen && std::ranges::count(roles, role) == 0) roles.push_back(std::move(role));
  }
  return roles;
}

}  // namespace remora::reconstruct
