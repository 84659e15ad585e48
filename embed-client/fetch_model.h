// Gets a model ready in the foreground.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <cstdint>

#include "common/settings/model_catalogue.h"
#include "embed-client/embedder.h"

namespace remora::embed {

// Fetches the model that `options` name for `role` unless it is there already, and makes sure that it runs.
// `progress` receives bytes done and bytes in all.
absl::Status FetchAndCheckModel(const EmbedderOptions& options, ModelRole role,
                                absl::FunctionRef<void(int64_t, int64_t)> progress);

}  // namespace remora::embed
