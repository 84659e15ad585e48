// Keeps a record's mentions and relations with it when it changes channel or is replaced by another.
#pragma once

#include <string>
#include <vector>

#include "index-service/storage/tables/association_table.h"

namespace remora::memory {

struct RecordDeclarations {
  std::vector<storage::Mention> mentions;
  std::vector<storage::Relation> relations;  // With the record as subject, object or anchor.
};

absl::StatusOr<RecordDeclarations> DeclarationsOf(storage::Connection& connection, std::string_view agent,
                                                  RecordRef record);

// Copies `declared`, the declarations of `from`, to the record `to`.
absl::Status CopyToRecord(storage::Connection& connection, const storage::LockedAgent& agent,
                          const RecordDeclarations& declared, RecordRef from, RecordRef to);

// Moves a record's declarations from one channel to another. Other records may mention the same entities, so
// those stay, and are copied into the new channel. A relation moves with its anchor, if it has one.
absl::Status CarryToChannel(storage::Connection& connection, const storage::LockedAgent& agent,
                            RecordRef record, const std::string& from, const std::string& to);

}  // namespace remora::memory
