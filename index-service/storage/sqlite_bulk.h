// Writing many rows at once. FTS5 flushes a segment for every statement that fires one of its triggers, so
// these take the triggers away for a while. Other connections never see that: call them inside a write
// transaction, and roll it back if they fail.
#pragma once

#include "index-service/storage/connection.h"

namespace remora::storage {

// Runs `work`, and indexes the text of the records that it inserted in one pass. It must neither change nor
// delete their text.
absl::Status InsertInBulk(Connection& connection, absl::FunctionRef<absl::Status()> work);

// Runs `work`, which deletes many of `agent`'s records, and changes no other text.
absl::Status DeleteInBulk(Connection& connection, std::string_view agent,
                          absl::FunctionRef<absl::Status()> work);

// Replaces the store's data with that of `backup`, which has the same schema. Ids go on from the higher of
// the two stores' last ones. What belongs to the installation stays: its settings, receipts and pauses.
absl::Status ReplaceContents(Connection& connection, Connection& backup);

}  // namespace remora::storage
