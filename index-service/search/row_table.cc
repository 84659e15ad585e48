#include "index-service/search/row_table.h"

#include <algorithm>
#include <tuple>

#include "index-service/search/footprint.h"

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

void RowTable::Append(const Document& document) {
  const Traits& traits = document.traits;
  const bool timed = traits.validity != Validity();
  if (timed) validities_[document.ref.id] = traits.validity;
  const absl::Time stated =
      std::max(traits.validity.from.value_or(document.time), traits.confirmed.value_or(absl::InfinitePast()));
  Insert({.id = document.ref.id,
          .micros = absl::ToUnixMicros(document.time),
          .stated_micros = absl::ToUnixMicros(stated),
          .kind = document.ref.kind,
          .cues = text::FindCues(document.text),
          .captured = traits.tier == Tier::kTurn,
          .timed = timed},
         {.kind = document.ref.kind,
          .project = std::string(document.project),
          .channel = std::string(document.channel),
          .source_id = std::string(document.source_id),
          .speaker = std::string(document.speaker),
          .traits = {.kind = traits.kind, .tags = traits.tags, .tier = traits.tier}},
         std::string(document.conversation));
}

void RowTable::Insert(RowFacts facts, const Origin& origin, const std::string& conversation) {
  const auto row = static_cast<Row>(facts_.size());
  const auto [origin_entry, new_origin] = origin_numbers_.try_emplace(origin, origins_.size());
  if (new_origin) {
    origins_.push_back(origin);
    name_bytes_ +=
        2 * (origin.project.size() + origin.channel.size() + origin.source_id.size() + origin.speaker.size());
  }
  facts.origin = origin_entry->second;

  if (!conversation.empty()) {
    const auto [entry, is_new] = conversation_numbers_.try_emplace(conversation, turns_.size());
    if (is_new) {
      turns_.emplace_back();
      name_bytes_ += conversation.size();
    }
    facts.conversation = entry->second;
    turns_[facts.conversation].insert(PlaceInConversation(facts), row);
  }
  rows_by_ref_.emplace(facts.ref(), row);
  facts_.push_back(facts);
}

std::vector<Row>::iterator RowTable::PlaceInConversation(const RowFacts& facts) {
  return std::ranges::lower_bound(turns_[facts.conversation], facts.ref(), {},
                                  [this](Row turn) { return facts_[turn].ref(); });
}

void RowTable::Retire(RecordRef ref) {
  const auto entry = rows_by_ref_.find(ref);
  if (entry == rows_by_ref_.end()) return;
  RowFacts& facts = facts_[entry->second];
  facts.live = false;
  if (facts.timed) validities_.erase(facts.id);
  if (facts.conversation != kNoConversation) turns_[facts.conversation].erase(PlaceInConversation(facts));
  rows_by_ref_.erase(entry);
}

Renumbering RowTable::Compact() {
  std::vector<const std::string*> conversation_names(turns_.size());
  for (const auto& [name, number] : conversation_numbers_) conversation_names[number] = &name;
  const std::string no_name;

  RowTable compact;
  compact.facts_.reserve(live_rows());
  Renumbering renumbering(size(), kNoRow);
  for (Row row = 0; row < size(); ++row) {
    const RowFacts& facts = facts_[row];
    if (!facts.live) continue;
    renumbering[row] = static_cast<Row>(compact.size());
    compact.Insert(facts, origins_[facts.origin],
                   facts.conversation == kNoConversation ? no_name : *conversation_names[facts.conversation]);
  }
  compact.validities_ = std::move(validities_);
  *this = std::move(compact);
  return renumbering;
}

Row RowTable::Find(RecordRef ref) const {
  const auto entry = rows_by_ref_.find(ref);
  return entry == rows_by_ref_.end() ? kNoRow : entry->second;
}

Selection RowTable::Select(const Scope& scope, absl::Time now) const {
  std::vector<uint8_t> origin_in_scope(origins_.size());
  std::ranges::transform(origins_, origin_in_scope.begin(),
                         [&](const Origin& o) { return InScope(o, scope); });

  Selection selection{.member = std::vector<uint8_t>(size())};
  selection.rows.reserve(live_rows());
  for (Row row = 0; const RowFacts& facts : facts_) {
    if (facts.live && origin_in_scope[facts.origin] && Holds(facts, scope, now)) selection.member[row] = 1;
    ++row;
  }
  if (const auto own = conversation_numbers_.find(scope.own_conversation);
      own != conversation_numbers_.end()) {
    for (const Row row : turns_[own->second]) {
      if (facts_[row].captured && facts_[row].time() >= scope.own_since) selection.member[row] = 0;
    }
  }
  for (const auto& [row, stand_in] : FindStandIns(selection)) {
    const RowFacts& facts = facts_[row];
    if (!origin_in_scope[facts.origin] || (facts.timed && validities_.at(facts.id).retired)) continue;
    selection.stand_ins.emplace(row, stand_in);
    selection.member[row] = 1;
  }
  for (Row row = 0; row < size(); ++row) {
    if (selection.member[row]) selection.rows.push_back(row);
  }
  return selection;
}

bool RowTable::Admits(Row row, const Scope& scope, absl::Time now) const {
  const RowFacts& facts = facts_[row];
  return facts.live && InScope(origins_[facts.origin], scope) && Holds(facts, scope, now);
}

bool RowTable::Holds(const RowFacts& facts, const Scope& scope, absl::Time now) const {
  if (facts.timed) return scope.Holds(validities_.at(facts.id), facts.time(), now);
  return !scope.as_of || facts.time() <= *scope.as_of;
}

Row RowTable::SuccessorOf(Row row) const {
  return facts_[row].timed ? Find({.id = validities_.at(facts_[row].id).successor}) : kNoRow;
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
  for (const auto& [id, validity] : validities_) {
    if (validity.successor != 0) superseded.push_back(Find({.id = id}));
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

bool RowTable::IsNewer(Row row, Row than) const {
  const RowFacts& a = facts_[row];
  const RowFacts& b = facts_[than];
  return std::tie(a.micros, a.id, a.kind) > std::tie(b.micros, b.id, b.kind);
}

size_t RowTable::MemoryBytes() const {
  return Footprint(facts_) + Footprint(rows_by_ref_) + Footprint(origins_) + Footprint(origin_numbers_) +
         Footprint(turns_) + Footprint(conversation_numbers_) + live_rows() * sizeof(Row) + name_bytes_ +
         validities_.size() * (sizeof(Validity) + 5 * sizeof(void*));
}

}  // namespace remora::search
