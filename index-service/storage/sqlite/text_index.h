// SQLite's substring index: FTS5 trigram tables, which triggers keep in step with the records.
#pragma once

#include "index-service/storage/database.h"

namespace remora::storage {

inline std::string_view IndexedColumns(RecordKind kind) {
  return kind == RecordKind::kMemory ? "content" : "summary, keywords";
}

// See Connection::ProposeContaining.
absl::Status SearchTextIndex(Connection& connection, RecordKind kind, std::string_view agent,
                             std::string_view fragment, Visitor<int64_t> visit);

// Merges each index into one segment, which is when FTS5 drops the trigrams of deleted text. Each step is
// a short write, so other writers get their turn. Cancelled: `keep_going` said no.
absl::Status CompactTextIndex(Database& database, absl::FunctionRef<bool()> keep_going);

}  // namespace remora::storage
