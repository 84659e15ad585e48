// Moves a store's service to another local model.
#pragma once

#include <absl/status/status.h>

#include <string>

#include "cli/base/command.h"
#include "common/settings/model_catalogue.h"

namespace remora::cli {

struct ModelChoice {
  ModelRole role = ModelRole::kEmbedder;
  std::string name;  // A full name of the catalogue, an absolute path, or kNoReranker.
};

// Fetches the model and tries it; only then saves the choice in config.toml and restarts the service. With
// `wait`, returns once every record has the new model's vectors. Prints the outcome.
absl::Status SwitchModel(const Context& context, const ModelChoice& choice, bool wait);

}  // namespace remora::cli
