#pragma once

#include "common/settings/settings.h"
#include "index-service/storage/connection.h"

namespace remora::memory {

// Any client may start the service, and their environments differ. So the store keeps the settings that must
// not change by accident: those that were set are saved, and the rest are read back into `settings`. A URL
// that may hold a credential is saved as empty.
absl::Status ExchangeRememberedSettings(storage::Connection& connection, Settings& settings);

}  // namespace remora::memory
