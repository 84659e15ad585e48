// What has been declared about a record follows it, when it moves or gives way to another.
#pragma once

#include <string>
#include <vector>

#include "index-service/storage/tables/association_table.h"

namespace remora::memory {

struct RecordDeclarations {
  std::vector<storage::Mention> mentions;
  std::vector<storage::Relation> relations;  // Those that the record ends or anchors.
};

absl::StatusOr<RecordDeclarations> DeclarationsOf(storage::Connection& connection, std::string_view agent,
                                                  RecordRef record);

// Declares of `to` what was `declared` of `from`.
absl::Status CopyToRecord(storage::Connection& connection, const storage::LockedAgent& agent,
                          const RecordDeclarations& declared, RecordRef from, RecordRef to);

// Moves a record's declarations from one channel to another. Other records may mention the same entities, so
// those stay, and get a namesake in the new channel. A relation goes with its anchor, if it has one.
absl::Status CarryToChannel(storage::Connection& connection, const storage::LockedAgent& agent,
                            RecordRef record, const std::string& from, const std::string& to);

}  // namespace remora::memory
