#include "index-service/search/index/row_table.h"

#include <algorithm>
#include <tuple>

#include "index-service/search/index/footprint.h"

namespace remora::search {
namespace {

// Spreads ids evenly, so that those under a bound are a fair sample even when they come at a stride, as they
// do when agents take turns.
uint16_t LotOf(int64_t id) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<uint16_t>(static_cast<uint64_t>(id) * kGoldenRatio >> 48U);
}

uint16_t HighestLot(size_t rarity) {
  return std::numeric_limits<uint16_t>::max() / std::max<size_t>(rarity, 1);
}

}  // namespace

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
      .cues = text::FindCues(document.text),
      .captured = traits.tier == Tier::kTurn,
      .timed = traits.validity != Validity(),
      .embedded = embedded});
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
  lots_.push_back(LotOf(facts.id));
  by_origin_[facts.origin] += facts.tally();
  live_ += facts.tally();
}

void RowTable::DeriveAll() {
  groups_.reserve(facts_.capacity());
  lots_.reserve(facts_.capacity());
  for (const RowFacts& facts : facts_) Derive(facts);
  for (const Row row : by_ref_) {
    if (facts_[row].conversation != kNoConversation) turns_[facts_[row].conversation].push_back(row);
  }
}

size_t RowTable::PlaceIn(std::span<const Row> sorted, RecordRef ref) const {
  if (sorted.empty() || facts_[sorted.back()].ref() < ref) return sorted.size();  // As every new record is.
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

bool RowTable::IsSampled(int64_t id, size_t rarity) { return LotOf(id) <= HighestLot(rarity); }

std::vector<Row> RowTable::Sample(size_t rarity, const Selection* selection) const {
  std::vector<Row> sample;
  const auto is_low = [highest = HighestLot(rarity)](uint16_t lot) { return lot <= highest; };
  for (auto lot = lots_.begin(); (lot = std::find_if(lot, lots_.end(), is_low)) != lots_.end(); ++lot) {
    const auto row = static_cast<Row>(lot - lots_.begin());
    if (selection == nullptr || selection->Contains(row)) sample.push_back(row);
  }
  std::erase_if(sample, [&](Row row) { return !facts_[row].live || !facts_[row].embedded; });
  return sample;
}

bool RowTable::IsNewer(Row row, Row than) const {
  const RowFacts& a = facts_[row];
  const RowFacts& b = facts_[than];
  return std::tie(a.micros, a.id, a.kind) > std::tie(b.micros, b.id, b.kind);
}

size_t RowTable::MemoryBytes() const {
  return Footprint(facts_) + Footprint(by_ref_) + Footprint(groups_) + Footprint(lots_) +
         Footprint(origins_) + Footprint(origin_numbers_) + Footprint(by_origin_) + Footprint(turns_) +
         Footprint(conversation_numbers_) + live_.rows * sizeof(Row) + name_bytes_ +
         timed_.size() * (sizeof(Timed) + 5 * sizeof(void*));
}

}  // namespace remora::search
