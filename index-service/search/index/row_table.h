#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/store/record_ref.h"
#include "index-service/search/index/document.h"
#include "index-service/search/index/row.h"
#include "index-service/search/index/scope.h"
#include "index-service/search/index/selection.h"
#include "index-service/text/cues.h"

namespace remora::search {

class ArchiveReader;
class ArchiveWriter;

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
  // When it was last stated: the start of its validity (else its time), or when it was stored again if later.
  int64_t stated_micros = 0;
  uint32_t origin = 0;                      // Indexes RowTable::origins().
  uint32_t conversation = kNoConversation;  // For RowTable::Turns.
  uint32_t terms = 0;
  RecordKind kind = RecordKind::kMemory;
  uint8_t phrases = 0;  // As in Document.
  text::Cues cues;
  bool live : 1 = true;
  bool captured : 1 = false;  // A turn or a digest.
  bool timed : 1 = false;     // It has a validity.
  bool embedded : 1 = false;
  bool awaiting : 1 = false;  // It lacks a vector that it is to have.

  RecordRef ref() const { return {kind, id}; }
  absl::Time time() const { return absl::FromUnixMicros(micros); }
  bool is_note() const { return embedded && !captured && conversation == kNoConversation; }
  Tally tally() const {
    return {.rows = 1, .terms = terms, .embedded = embedded ? 1U : 0U, .awaiting = awaiting ? 1U : 0U};
  }
};

// What scope and the context signals need to know of each row. What a search reads of every row is kept in
// narrow columns beside the facts.
class RowTable {
 public:
  // The rows are cut into blocks of this many, and the times of each are bounded.
  static constexpr size_t kBlockRows = 1024;
  struct Bounds {
    int64_t oldest_micros = 0;
    int64_t newest_micros = 0;
  };

  // Adds the next row, which has this many terms. Its ref must not be live.
  void Append(const Document& document, uint32_t terms, bool embedded);

  // Does nothing if `ref` is not live.
  void Retire(RecordRef ref);

  // Returns false if `ref` is in `project` already, or is not live.
  bool Move(RecordRef ref, std::string_view project);

  // Drops the retired rows, and whatever only they used.
  Renumbering Compact();

  // kNoRow unless `ref` is live.
  Row Find(RecordRef ref) const;

  Selection Select(const Scope& scope, absl::Time now) const;

  // Whether one row is live, in `scope`, and valid at the time asked about.
  bool Admits(Row row, const Scope& scope, absl::Time now) const;

  // About one in `rarity` of the live rows that have a vector, chosen by id. Unless null, `selection` limits
  // them.
  std::vector<Row> Sample(size_t rarity, const Selection* selection = nullptr) const;
  static bool IsSampled(int64_t id, size_t rarity);

  // The live rows of a conversation, in the order of their refs.
  std::span<const Row> Turns(uint32_t conversation) const { return turns_[conversation]; }
  // Where a live row stands among those of its conversation.
  size_t PlaceOf(Row turn) const { return PlaceIn(turns_[facts_[turn].conversation], facts_[turn].ref()); }

  // By time, then by id: a total order.
  bool IsNewer(Row row, Row than) const;
  const Bounds& BlockOf(Row row) const { return blocks_[row / kBlockRows]; }

  const RowFacts& operator[](Row row) const { return facts_[row]; }
  std::span<const Origin> origins() const { return origins_; }
  size_t size() const { return facts_.size(); }
  const Tally& live() const { return live_; }
  size_t MemoryBytes() const;

  // Only a table without retired rows may be written.
  void Write(ArchiveWriter& archive) const;
  static RowTable Read(ArchiveReader& archive);

 private:
  struct Timed {
    Row row = 0;
    Validity validity;
  };

  // Rows of one group are selected together. Group 0 holds the retired.
  static uint32_t GroupOf(size_t origin, bool is_note) { return 1 + 2 * origin + (is_note ? 1 : 0); }

  uint32_t NumberOf(const Origin& origin);
  uint32_t NumberOf(std::string_view conversation);
  std::vector<const std::string*> ConversationNames() const;
  // Extends the columns and the totals by the next row.
  void Derive(const RowFacts& facts);
  // Makes everything that follows from `facts_` and `by_ref_`.
  void DeriveAll();
  size_t PlaceIn(std::span<const Row> sorted, RecordRef ref) const;

  bool Holds(const RowFacts& facts, const Scope& scope, absl::Time now) const;
  void SetMember(Selection& selection, Row row, bool member) const;
  void DropInvalidRows(Selection& selection, const Scope& scope, absl::Time now) const;
  // kNoRow at the end of a chain.
  Row SuccessorOf(Row row) const;
  absl::flat_hash_map<Row, Row> FindStandIns(const Selection& selection) const;

  std::vector<RowFacts> facts_;
  std::vector<Row> by_ref_;  // The last row of each ref, which may be retired, in the order of the refs.
  std::vector<Origin> origins_;
  absl::flat_hash_map<Origin, uint32_t> origin_numbers_;
  absl::flat_hash_map<std::string, uint32_t> conversation_numbers_;
  std::map<int64_t, Timed> timed_;  // By id.
  size_t name_bytes_ = 0;

  std::vector<uint32_t> groups_;         // By row.
  std::vector<uint16_t> sample_hashes_;  // By row: a hash of its id. Samples take the lowest.
  std::vector<Bounds> blocks_;
  std::vector<std::vector<Row>> turns_;
  std::vector<Tally> by_origin_;
  Tally live_;
};

}  // namespace remora::search
