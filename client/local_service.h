// Finds or starts the service of a store on this machine, and waits for its exit.
#pragma once

#include <absl/status/statusor.h>

#include "common/settings/settings.h"
#include "common/store/store_paths.h"

namespace remora::client {

// Connects to the store's service. If none answers, starts `remora-index`, detached, with `environment`, from
// which it takes its settings. Of several clients that try at once, one starts it and the others wait.
// FailedPrecondition: it could not start; the message is its own.
absl::StatusOr<File> ConnectOrStart(const StorePaths& paths, const Settings& settings,
                                    Environment environment);

// Waits until the service that was told to stop has let go of the store.
absl::Status AwaitServiceExit(const StorePaths& paths);

}  // namespace remora::client
