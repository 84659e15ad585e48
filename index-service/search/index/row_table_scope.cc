// Which rows of a RowTable a scope selects.
#include <algorithm>

#include "index-service/search/index/row_table.h"

namespace remora::search {
namespace {

bool InScope(const Origin& origin, const Scope& scope) {
  if (scope.project && !origin.project.empty() && origin.project != *scope.project) return false;
  if (!scope.channel.empty() && !origin.channel.empty() && origin.channel != scope.channel) return false;
  if (!scope.Wants(origin.traits)) return false;
  if (!scope.digests && origin.kind == RecordKind::kEpisode && origin.traits.tier == Tier::kTurn)
    return false;
  if (scope.source.empty()) return true;
  return origin.kind == RecordKind::kEpisode ? !scope.channel.empty()
                                             : SourceMatches(scope.source, origin.source_id);
}

}  // namespace

// One pass over a narrow column selects by origin, and the few exceptions are mended afterwards.
Selection RowTable::Select(const Scope& scope, absl::Time now) const {
  Selection selection{.membership = std::vector<Membership>(size()),
                      .by_origin = std::vector<Tally>(origins_.size())};
  std::vector<Membership> by_group(GroupOf(origins_.size(), false));
  for (size_t origin = 0; origin < origins_.size(); ++origin) {
    if (!InScope(origins_[origin], scope)) continue;
    by_group[GroupOf(origin, false)] = Membership::kMember;
    by_group[GroupOf(origin, true)] = Membership::kNote;
    selection.total += selection.by_origin[origin] = by_origin_[origin];
  }
  std::ranges::transform(groups_, selection.membership.begin(),
                         [table = by_group.data()](uint32_t group) { return table[group]; });
  DropWhatDoesNotHold(selection, scope, now);
  for (const auto& [row, stand_in] : FindStandIns(selection)) {
    const RowFacts& facts = facts_[row];
    if (by_group[groups_[row]] == Membership::kOutside ||
        (facts.timed && timed_.at(facts.id).validity.retired))
      continue;
    selection.stand_ins.emplace(row, stand_in);
    SetMember(selection, row, true);
  }
  return selection;
}

void RowTable::DropWhatDoesNotHold(Selection& selection, const Scope& scope, absl::Time now) const {
  for (const auto& [id, timed] : timed_) {
    if (selection.Contains(timed.row) && !scope.Holds(timed.validity, facts_[timed.row].time(), now))
      SetMember(selection, timed.row, false);
  }
  for (Row row = 0; scope.as_of && row < size(); ++row) {
    if (!facts_[row].timed && !Holds(facts_[row], scope, now)) SetMember(selection, row, false);
  }
  const auto own = conversation_numbers_.find(scope.own_conversation);
  if (own == conversation_numbers_.end()) return;
  for (const Row row : turns_[own->second]) {
    if (facts_[row].captured && facts_[row].time() >= scope.own_since) SetMember(selection, row, false);
  }
}

void RowTable::SetMember(Selection& selection, Row row, bool member) const {
  if (selection.Contains(row) == member) return;
  const RowFacts& facts = facts_[row];
  const Membership inside = facts.is_note() ? Membership::kNote : Membership::kMember;
  selection.membership[row] = member ? inside : Membership::kOutside;
  for (Tally* tally : {&selection.total, &selection.by_origin[facts.origin]}) {
    if (member) {
      *tally += facts.tally();
    } else {
      *tally -= facts.tally();
    }
  }
}

bool RowTable::Admits(Row row, const Scope& scope, absl::Time now) const {
  const RowFacts& facts = facts_[row];
  return facts.live && InScope(origins_[facts.origin], scope) && Holds(facts, scope, now);
}

bool RowTable::Holds(const RowFacts& facts, const Scope& scope, absl::Time now) const {
  if (facts.timed) return scope.Holds(timed_.at(facts.id).validity, facts.time(), now);
  return !scope.as_of || facts.time() <= *scope.as_of;
}

Row RowTable::SuccessorOf(Row row) const {
  return facts_[row].timed ? Find({.id = timed_.at(facts_[row].id).validity.successor}) : kNoRow;
}

// Each row is walked once: a path ends where an earlier one went, which also ends a cycle from a bad import.
absl::flat_hash_map<Row, Row> RowTable::FindStandIns(const Selection& selection) const {
  absl::flat_hash_map<Row, Row> stand_ins;
  std::vector<Row> path;
  // Returns the member that the path leads to, if any.
  const auto walk_from = [&](Row row) {
    path.clear();
    for (; row != kNoRow && !selection.Contains(row); row = SuccessorOf(row)) {
      if (!stand_ins.emplace(row, kNoRow).second) return stand_ins[row];
      path.push_back(row);
    }
    return row;
  };
  std::vector<Row> superseded;
  for (const auto& [id, timed] : timed_) {
    if (timed.validity.successor != 0) superseded.push_back(timed.row);
  }
  // First the rows that follow one that holds, then those that lead to one.
  for (const Row start : superseded) {
    if (!selection.Contains(start)) continue;
    walk_from(SuccessorOf(start));
    for (const Row row : path) stand_ins[row] = start;
  }
  for (const Row start : superseded) {
    const Row end = walk_from(start);
    for (const Row row : path) stand_ins[row] = end;
  }
  absl::erase_if(stand_ins, [](const auto& entry) { return entry.second == kNoRow; });
  return stand_ins;
}

}  // namespace remora::search
