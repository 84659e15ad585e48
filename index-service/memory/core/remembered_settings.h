#pragma once

#include "common/settings/settings.h"
#include "index-service/storage/connection.h"

namespace remora::memory {

// Whoever comes first starts the service, and not every client has the same environment. So the store keeps
// the settings that must not flip by accident: those that were chosen are saved, and the rest are read back
// into `settings`. A URL that may hold a credential is remembered as missing.
absl::Status ExchangeRememberedSettings(storage::Connection& connection, Settings& settings);

}  // namespace remora::memory
