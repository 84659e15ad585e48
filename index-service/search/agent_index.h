#pragma once

#include <absl/status/statusor.h>

#include <cstddef>

#include "common/record_ref.h"
#include "index-service/search/document.h"
#include "index-service/search/query.h"
#include "index-service/search/row_table.h"
#include "index-service/search/vector_index.h"
#include "index-service/search/word_index.h"

namespace remora::search {

struct Evidence;

// One agent's records, resident and searchable. docs/recall.md explains the ranking.
//
// An answer depends only on the records in the query's scope: not on other records, nor on the order or
// history of Put and Remove. Thread-compatible: const methods may run concurrently.
class AgentIndex {
 public:
  AgentIndex() = default;

  // Adds a record, or replaces the one with its ref. Vectors must all have one width; a record whose
  // vectors have another is treated as awaiting them.
  void Put(const Document& document);

  // An unknown ref is fine.
  void Remove(RecordRef ref);

  // Fails only if `finder` does. A query vector of the wrong width is ignored.
  absl::StatusOr<Ranking> Search(const Query& query, TextFinder& finder) const;

  // The memories that are likeliest to say what the query's text does, closest first, at a cost that does not
  // grow with the index. It reads the query's text, vector, scope, limit and time.
  std::vector<Neighbour> Neighbours(const Query& query) const;

  // From the oldest time in `scope` to the newest. Times after `now` count as now, and so does an empty
  // scope's.
  Interval Span(const Scope& scope, absl::Time now) const;

  // An estimate, in constant time.
  size_t MemoryBytes() const;

 private:
  void CompactIfSparse();
  absl::StatusOr<Evidence> Gather(const Query& query, const Selection& selection, TextFinder& finder) const;

  RowTable rows_;
  WordIndex words_;
  VectorIndex vectors_;
};

}  // namespace remora::search
