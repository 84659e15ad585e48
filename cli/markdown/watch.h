#pragma once

#include <absl/functional/function_ref.h>

#include "cli/markdown/sync.h"

namespace remora::cli::files {

// Syncs whenever either side has changed, until `stop` is readable. `tell` hears how each sync went.
// It polls, because that also works on network drives, and across editors' renames and a folder's removal.
void Watch(const Folder& folder, StoreLink& store, const File& stop,
           absl::FunctionRef<void(const absl::Status&, const Report&)> tell);

}  // namespace remora::cli::files
