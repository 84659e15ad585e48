#pragma once

#include "index-service/memory/transfer/import.h"
#include "index-service/storage/sqlite/copies.h"

namespace remora::cpersona {

// Feeds `sink` the rows of a CPersona database, then the preferences in its sidecar. `progress` gets the
// share of the records that is done. InvalidArgument: the database is damaged, or its schema is unknown.
absl::Status ReadDatabase(const storage::StagedDatabase& staged, memory::RecordSink sink,
                          absl::FunctionRef<void(double)> progress);

}  // namespace remora::cpersona
