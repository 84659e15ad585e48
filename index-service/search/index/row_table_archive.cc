// A RowTable in a snapshot.
#include <algorithm>
#include <array>

#include "index-service/search/index/archive.h"
#include "index-service/search/index/row_table.h"

namespace remora::search {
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
