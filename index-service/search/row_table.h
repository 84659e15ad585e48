#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <map>
#include "index-service/search/document.h"
#include "index-service/search/query.h"
#include "index-service/search/row.h"
#include "index-service/text/cues.h"

namespace remora::search {

// Where a record belongs, what it is and who wrote it. Many rows share one.
struct Origin {
  RecordKind kind = RecordKind::kMemory;
  std::string project;
  std::string channel;
  std::string source_id;
  std::string speaker;
  Traits traits;  // Only its kind, tags and tier.

  friend bool operator==(const Origin&, const Origin&) = default;

  template <typename State>
  friend State AbslHashValue(State state, const Origin& o) {
    return State::combine(std::move(state), o.kind, o.project, o.channel, o.source_id, o.speaker,
                          o.traits.kind, o.traits.tags, o.traits.tier);
  }
};

inline constexpr uint32_t kNoConversation = std::numeric_limits<uint32_t>::max();

struct RowFacts {
  int64_t id = 0;
  int64_t micros = 0;  // Its time, since the Unix epoch.
  int64_t stated_micros =
      0;                // When it was last said to be so: that time, its start, or its being stored again.
  uint32_t origin = 0;  // Indexes RowTable::origins().
  uint32_t conversation = kNoConversation;  // For RowTable::Turns.
  RecordKind kind = RecordKind::kMemory;
  text::Cues cues;
  bool live = true;
  bool captured = false;  // A turn or a digest.
  bool timed = false;     // It has a validity.

  RecordRef ref() const { return {kind, id}; }
  absl::Time time() const { return absl::FromUnixMicros(micros); }
};

// What scope and the context signals need to know of each row.
class RowTable {
 public:
  // Adds the next row. Its ref must not be live.
  void Append(const Document& document);

  // Does nothing if `ref` is not live.
  void Retire(RecordRef ref);

  // Drops the retired rows, and whatever only they used.
  Renumbering Compact();

  // kNoRow unless `ref` is live.
  Row Find(RecordRef ref) const;

  Selection Select(const Scope& scope, absl::Time now) const;

  // Whether one row is live, in `scope`, and holds.
  bool Admits(Row row, const Scope& scope, absl::Time now) const;

  // The live rows of a conversation, in the order of their refs.
  std::span<const Row> Turns(uint32_t conversation) const { return turns_[conversation]; }

  // By time, then by id: a total order.
  bool IsNewer(Row row, Row than) const;

  const RowFacts& operator[](Row row) const { return facts_[row]; }
  std::span<const Origin> origins() const { return origins_; }
  size_t size() const { return facts_.size(); }
  size_t live_rows() const { return rows_by_ref_.size(); }
  size_t conversations() const { return turns_.size(); }
  size_t MemoryBytes() const;

 private:
  void Insert(RowFacts facts, const Origin& origin, const std::string& conversation);
  std::vector<Row>::iterator PlaceInConversation(const RowFacts& facts);
  bool Holds(const RowFacts& facts, const Scope& scope, absl::Time now) const;
  // kNoRow at the end of a chain.
  Row SuccessorOf(Row row) const;
  absl::flat_hash_map<Row, Row> FindStandIns(const Selection& selection) const;

  std::vector<RowFacts> facts_;
  absl::flat_hash_map<RecordRef, Row> rows_by_ref_;
  std::vector<Origin> origins_;
  absl::flat_hash_map<Origin, uint32_t> origin_numbers_;
  std::vector<std::vector<Row>> turns_;
  absl::flat_hash_map<std::string, uint32_t> conversation_numbers_;
  std::map<int64_t, Validity> validities_;  // Of the timed rows, by id.
  size_t name_bytes_ = 0;
};

}  // namespace remora::search
