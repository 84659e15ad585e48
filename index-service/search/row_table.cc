#include "index-service/search/row_table.h"

#include <algorithm>
#include <tuple>

#include "index-service/search/footprint.h"

namespace remora::search {
namespace {

bool InScope(const Origin& origin, const Scope& scope) {
  if (scope.project && !origin.project.empty() && origin.project != *scope.project) return false;
  if (!scope.channel.empty() && !origin.channel.empty() && origin.channel != scope.channel) return false;
  if (scope.source.empty()) return true;
  return origin.kind == RecordKind::kEpisode ? !scope.channel.empty()
                                             : SourceMatches(scope.source, origin.source_id);
}

}  // namespace

void RowTable::Append(const Document& document) {
  Insert({.id = document.ref.id,
          .micros = absl::ToUnixMicros(document.time),
          .kind = document.ref.kind,
          .cues = text::FindCues(document.text)},
         {.kind = document.ref.kind,
          .project = std::string(document.project),
          .channel = std::string(document.channel),
          .source_id = std::string(document.source_id),
          .speaker = std::string(document.speaker)},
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
  *this = std::move(compact);
  return renumbering;
}

Row RowTable::Find(RecordRef ref) const {
  const auto entry = rows_by_ref_.find(ref);
  return entry == rows_by_ref_.end() ? kNoRow : entry->second;
}

Selection RowTable::Select(const Scope& scope) const {
  std::vector<uint8_t> origin_in_scope(origins_.size());
  std::ranges::transform(origins_, origin_in_scope.begin(),
                         [&](const Origin& o) { return InScope(o, scope); });

  Selection selection{.member = std::vector<uint8_t>(size())};
  selection.rows.reserve(live_rows());
  for (Row row = 0; const RowFacts& facts : facts_) {
    if (facts.live && origin_in_scope[facts.origin]) {
      selection.rows.push_back(row);
      selection.member[row] = 1;
    }
    ++row;
  }
  return selection;
}

bool RowTable::IsNewer(Row row, Row than) const {
  const RowFacts& a = facts_[row];
  const RowFacts& b = facts_[than];
  return std::tie(a.micros, a.id, a.kind) > std::tie(b.micros, b.id, b.kind);
}

size_t RowTable::MemoryBytes() const {
  return Footprint(facts_) + Footprint(rows_by_ref_) + Footprint(origins_) + Footprint(origin_numbers_) +
         Footprint(turns_) + Footprint(conversation_numbers_) + live_rows() * sizeof(Row) + name_bytes_;
}

}  // namespace remora::search
