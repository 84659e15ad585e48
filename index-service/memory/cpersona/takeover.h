// A store that stands in for a CPersona database, its "original": see StorePaths::original.
#pragma once

#include <string>

#include "common/store/store_paths.h"
#include "index-service/memory/core/core.h"

namespace remora::cpersona {

// Imports the original, unless that has been done. The store notes it in the import's own transaction, so
// after a crash it is done again from the start. For the holder of the store's lock, before it serves.
absl::Status TakeOver(memory::Core& core, const StorePaths& paths);

// For an import of a database that had `stamp`: if that is the original, the store has caught up with it.
absl::Status NoteImported(storage::Connection& connection, const std::string& stamp);

// A notice for the user about the original; empty if there is none.
absl::StatusOr<std::string> OriginalNotice(memory::Core& core);

}  // namespace remora::cpersona
