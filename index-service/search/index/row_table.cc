#include "index-service/search/index/row_table.h"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "index-service/search/index/archive.h"
#include "index-service/search/index/footprint.h"

namespace remora::search {
namespace {

// Fibonacci hashing. The ids whose hash is under a bound are a fair sample even when ids come at a fixed
// stride, as they do when agents write in turn.
uint16_t SampleHash(int64_t id) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<uint16_t>(static_cast<uint64_t>(id) * kGoldenRatio >> 48U);
}

uint16_t HighestSampledHash(size_t rarity) {
  return std::numeric_limits<uint16_t>::max() / std::max<size_t>(rarity, 1);
}

}  // namespace

// ---- Adding, removing and finding rows ----

void RowTable::Append(const Document& document, uint32_t terms, bool embedded) {
  const Traits& traits = document.traits;
  const absl::Time stated =
      std::max(traits.validity.from.value_or(document.time), traits.confirmed.value_or(absl::InfinitePast()));
  const auto row = static_cast<Row>(size());
  const RowFacts& facts = facts_.emplace_back(RowFacts{
      .id = document.ref.id,
      .micros = absl::ToUnixMicros(document.time),
      .stated_micros = absl::ToUnixMicros(stated),
      .origin = NumberOf({.kind = document.ref.kind,
                          .project = std::string(document.project),
                          .channel = std::string(document.channel),
                          .source_id = std::string(document.source_id),
                          .speaker = std::string(document.speaker),
                          .traits = {.kind = traits.kind, .tags = traits.tags, .tier = traits.tier}}),
      .conversation = document.conversation.empty() ? kNoConversation : NumberOf(document.conversation),
      .terms = terms,
      .kind = document.ref.kind,
      .phrases = static_cast<uint8_t>(document.phrases),
      .cues = text::FindCues(document.text),
      .captured = traits.tier == Tier::kTurn,
      .timed = traits.validity != Validity(),
      .embedded = embedded,
      .awaiting = !embedded && document.wants_vector});
  if (facts.timed) timed_[facts.id] = {row, traits.validity};
  Derive(facts);

  const auto place = by_ref_.begin() + static_cast<ptrdiff_t>(PlaceIn(by_ref_, facts.ref()));
  if (place != by_ref_.end() && facts_[*place].ref() == facts.ref()) {
    *place = row;
  } else {
    by_ref_.insert(place, row);
  }
  if (facts.conversation == kNoConversation) return;
  std::vector<Row>& turns = turns_[facts.conversation];
  turns.insert(turns.begin() + static_cast<ptrdiff_t>(PlaceOf(row)), row);
}

uint32_t RowTable::NumberOf(const Origin& origin) {
  const auto [entry, is_new] = origin_numbers_.try_emplace(origin, origins_.size());
  if (is_new) {
    origins_.push_back(origin);
    by_origin_.emplace_back();
    name_bytes_ +=
        2 * (origin.project.size() + origin.channel.size() + origin.source_id.size() + origin.speaker.size());
  }
  return entry->second;
}

uint32_t RowTable::NumberOf(std::string_view conversation) {
  const auto [entry, is_new] = conversation_numbers_.try_emplace(std::string(conversation), turns_.size());
  if (is_new) {
    turns_.emplace_back();
    name_bytes_ += conversation.size();
  }
  return entry->second;
}

std::vector<const std::string*> RowTable::ConversationNames() const {
  std::vector<const std::string*> names(turns_.size());
  for (const auto& [name, number] : conversation_numbers_) names[number] = &name;
  return names;
}

void RowTable::Derive(const RowFacts& facts) {
  if (groups_.size() % kBlockRows == 0) blocks_.push_back({facts.micros, facts.micros});
  Bounds& block = blocks_.back();
  block = {std::min(block.oldest_micros, facts.micros), std::max(block.newest_micros, facts.micros)};
  groups_.push_back(GroupOf(facts.origin, facts.is_note()));
  sample_hashes_.push_back(SampleHash(facts.id));
  by_origin_[facts.origin] += facts.tally();
  live_ += facts.tally();
}

void RowTable::DeriveAll() {
  groups_.reserve(facts_.capacity());
  sample_hashes_.reserve(facts_.capacity());
  for (const RowFacts& facts : facts_) Derive(facts);
  for (const Row row : by_ref_) {
    if (facts_[row].conversation != kNoConversation) turns_[facts_[row].conversation].push_back(row);
  }
}

size_t RowTable::PlaceIn(std::span<const Row> sorted, RecordRef ref) const {
  if (sorted.empty() || facts_[sorted.back()].ref() < ref) return sorted.size();  // A new record.
  return std::ranges::lower_bound(sorted, ref, {}, [this](Row row) { return facts_[row].ref(); }) -
         sorted.begin();
}

void RowTable::Retire(RecordRef ref) {
  const Row row = Find(ref);
  if (row == kNoRow) return;
  RowFacts& facts = facts_[row];
  facts.live = false;
  groups_[row] = 0;
  by_origin_[facts.origin] -= facts.tally();
  live_ -= facts.tally();
  if (facts.timed) timed_.erase(facts.id);
  if (facts.conversation == kNoConversation) return;
  std::vector<Row>& turns = turns_[facts.conversation];
  turns.erase(turns.begin() + static_cast<ptrdiff_t>(PlaceOf(row)));
}

bool RowTable::Move(RecordRef ref, std::string_view project) {
  const Row row = Find(ref);
  if (row == kNoRow || origins_[facts_[row].origin].project == project) return false;
  RowFacts& facts = facts_[row];
  Origin origin = origins_[facts.origin];
  origin.project = project;
  by_origin_[facts.origin] -= facts.tally();
  facts.origin = NumberOf(origin);
  by_origin_[facts.origin] += facts.tally();
  groups_[row] = GroupOf(facts.origin, facts.is_note());
  return true;
}

Renumbering RowTable::Compact() {
  const std::vector<const std::string*> names = ConversationNames();
  RowTable compact;
  std::vector<uint32_t> origins(origins_.size());
  for (size_t origin = 0; origin < origins.size(); ++origin) {
    if (by_origin_[origin].rows > 0) origins[origin] = compact.NumberOf(origins_[origin]);
  }
  std::vector<uint32_t> conversations(turns_.size());
  for (size_t number = 0; number < conversations.size(); ++number) {
    if (!turns_[number].empty()) conversations[number] = compact.NumberOf(*names[number]);
  }

  Renumbering renumbering(size(), kNoRow);
  Row kept = 0;
  for (Row row = 0; row < size(); ++row) {
    RowFacts facts = facts_[row];
    if (!facts.live) continue;
    facts.origin = origins[facts.origin];
    if (facts.conversation != kNoConversation) facts.conversation = conversations[facts.conversation];
    facts_[renumbering[row] = kept++] = facts;
  }
  compact.facts_ = std::move(facts_);
  compact.facts_.resize(kept);
  if (kept < compact.facts_.capacity() / 2) compact.facts_.shrink_to_fit();
  for (const Row row : by_ref_) {
    if (renumbering[row] != kNoRow) compact.by_ref_.push_back(renumbering[row]);
  }
  compact.timed_ = std::move(timed_);
  for (auto& [id, timed] : compact.timed_) timed.row = renumbering[timed.row];
  compact.DeriveAll();
  *this = std::move(compact);
  return renumbering;
}

Row RowTable::Find(RecordRef ref) const {
  const size_t place = PlaceIn(by_ref_, ref);
  if (place == by_ref_.size()) return kNoRow;
  const RowFacts& facts = facts_[by_ref_[place]];
  return facts.live && facts.ref() == ref ? by_ref_[place] : kNoRow;
}

bool RowTable::IsNewer(Row row, Row than) const {
  const RowFacts& a = facts_[row];
  const RowFacts& b = facts_[than];
  return std::tie(a.micros, a.id, a.kind) > std::tie(b.micros, b.id, b.kind);
}

size_t RowTable::MemoryBytes() const {
  return Footprint(facts_) + Footprint(by_ref_) + Footprint(groups_) + Footprint(sample_hashes_) +
         Footprint(origins_) + Footprint(origin_numbers_) + Footprint(by_origin_) + Footprint(turns_) +
         Footprint(conversation_numbers_) + live_.rows * sizeof(Row) + name_bytes_ +
         timed_.size() * (sizeof(Timed) + 5 * sizeof(void*));
}

// ---- Selecting rows: a sample, or those of a scope ----

namespace {

bool InScope(const Origin& origin, const Scope& scope) {
  const bool is_shared =
      origin.traits.tier == Tier::kTurn && std::ranges::count(scope.shared, origin.project) > 0;
  if (scope.project && !origin.project.empty() && origin.project != *scope.project && !is_shared)
    return false;
  if (!scope.channel.empty() && !origin.channel.empty() && origin.channel != scope.channel) return false;
  if (!scope.Wants(origin.traits)) return false;
  if (scope.lessons && origin.kind == RecordKind::kEpisode) return false;
  if (!scope.digests && origin.kind == RecordKind::kEpisode && origin.traits.tier == Tier::kTurn)
    return false;
  if (scope.source.empty()) return true;
  return origin.kind == RecordKind::kEpisode ? !scope.channel.empty()
                                             : SourceMatches(scope.source, origin.source_id);
}

}  // namespace

bool RowTable::IsSampled(int64_t id, size_t rarity) { return SampleHash(id) <= HighestSampledHash(rarity); }

std::vector<Row> RowTable::Sample(size_t rarity, const Selection* selection) const {
  std::vector<Row> sample;
  const auto is_low = [highest = HighestSampledHash(rarity)](uint16_t hash) { return hash <= highest; };
  for (auto hash = sample_hashes_.begin();
       (hash = std::find_if(hash, sample_hashes_.end(), is_low)) != sample_hashes_.end(); ++hash) {
    const auto row = static_cast<Row>(hash - sample_hashes_.begin());
    if (selection == nullptr || selection->Contains(row)) sample.push_back(row);
  }
  std::erase_if(sample, [&](Row row) { return !facts_[row].live || !facts_[row].embedded; });
  return sample;
}

// One pass over `groups_` selects by origin. The few rows that are not valid are then taken out.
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
  DropInvalidRows(selection, scope, now);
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

void RowTable::DropInvalidRows(Selection& selection, const Scope& scope, absl::Time now) const {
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
  // First the successors of a valid row, which are not valid yet; then the rows that a valid one superseded.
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

// ---- The table's part of a snapshot ----
//
//   table    := count origin*  count text*  array<RowFacts>  array<Row>  validity*
//   origin   := number(record kind)  number(tier)  text(project)  text(channel)  text(source id)
//               text(speaker)  text(kind)  count text(tag)*
//   validity := number(successor)  number(from)  number(until)  number(expires)  number(superseded)
//               number(retired)
//
// The texts after the origins name the conversations, and the arrays are `facts_` and `by_ref_`. Each timed
// row has a validity, in row order. Times are Unix microseconds, or kNoTime. archive.h has the primitives.

namespace {

constexpr int64_t kNoTime = std::numeric_limits<int64_t>::min();

template <typename SomeValidity>
auto TimesOf(SomeValidity& v) {
  return std::array{&v.from, &v.until, &v.expires, &v.superseded, &v.retired};
}

template <typename SomeOrigin>
auto NamesOf(SomeOrigin& o) {
  return std::array{&o.project, &o.channel, &o.source_id, &o.speaker, &o.traits.kind};
}

Origin ReadOrigin(ArchiveReader& archive) {
  Origin origin{.kind = archive.Number() == 0 ? RecordKind::kMemory : RecordKind::kEpisode};
  origin.traits.tier = static_cast<Tier>(static_cast<size_t>(archive.Number()) % kTierNames.size());
  for (std::string* name : NamesOf(origin)) *name = archive.Text();
  for (size_t tags = archive.Count(); tags > 0 && archive.ok(); --tags)
    origin.traits.tags.emplace_back(archive.Text());
  return origin;
}

Validity ReadValidity(ArchiveReader& archive) {
  Validity validity{.successor = archive.Number()};
  for (std::optional<absl::Time>* time : TimesOf(validity)) {
    if (const int64_t micros = archive.Number(); micros != kNoTime) *time = absl::FromUnixMicros(micros);
  }
  return validity;
}

}  // namespace

void RowTable::Write(ArchiveWriter& archive) const {
  archive.Count(origins_.size());
  for (const Origin& origin : origins_) {
    archive.Number(static_cast<int64_t>(origin.kind));
    archive.Number(static_cast<int64_t>(origin.traits.tier));
    for (const std::string* name : NamesOf(origin)) archive.Text(*name);
    archive.Count(origin.traits.tags.size());
    for (const std::string& tag : origin.traits.tags) archive.Text(tag);
  }
  archive.Count(turns_.size());
  for (const std::string* name : ConversationNames()) archive.Text(*name);
  archive.Array(std::span(facts_));
  archive.Array(std::span(by_ref_));
  for (const RowFacts& facts : facts_) {
    if (!facts.timed) continue;
    const Validity& validity = timed_.at(facts.id).validity;
    archive.Number(validity.successor);
    for (const auto* time : TimesOf(validity)) archive.Number(*time ? absl::ToUnixMicros(**time) : kNoTime);
  }
}

RowTable RowTable::Read(ArchiveReader& archive) {
  RowTable table;
  for (size_t left = archive.Count(); left > 0 && archive.ok(); --left) table.NumberOf(ReadOrigin(archive));
  for (size_t left = archive.Count(); left > 0 && archive.ok(); --left) table.NumberOf(archive.Text());
  const std::span<const RowFacts> facts = archive.Array<RowFacts>();
  const std::span<const Row> by_ref = archive.Array<Row>();
  archive.Require(by_ref.size() == facts.size());
  for (Row row = 0; row < facts.size() && archive.ok(); ++row) {
    const RowFacts& f = facts[row];
    archive.Require(f.live && f.kind <= RecordKind::kEpisode && f.origin < table.origins_.size() &&
                    (f.conversation == kNoConversation || f.conversation < table.turns_.size()) &&
                    (!f.timed || f.kind == RecordKind::kMemory) && by_ref[row] < facts.size() &&
                    (row == 0 || facts[by_ref[row - 1]].ref() < facts[by_ref[row]].ref()));
    if (f.timed) table.timed_[f.id] = {row, ReadValidity(archive)};
  }
  if (!archive.ok()) return {};
  table.facts_ = WithRoomToGrow(facts);
  table.by_ref_ = WithRoomToGrow(by_ref);
  table.DeriveAll();
  return table;
}

}  // namespace remora::search
