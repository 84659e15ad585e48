// The runs of `remora eval`: a JSON file each, under evals/ in the home. They hold refs, and no stored text.
#pragma once

#include <absl/status/statusor.h>

#include "client/json/json.h"
#include "common/settings/settings.h"

namespace remora::cli::dashboard {

// Gives `run` its `id`.
absl::Status SaveRun(const Settings& settings, client::Json& run);

// The latest 100 of `agent`, newest first, without their questions. A file that is no run is passed over.
client::Json ListRuns(const Settings& settings, std::string_view agent);

// NotFound unless `id` is that of a saved run.
absl::StatusOr<client::Json> ReadRun(const Settings& settings, std::string_view id);

}  // namespace remora::cli::dashboard
