// The catalogue's models, and what sentence-transformers made of some texts with them.
#pragma once

#include <absl/status/statusor.h>

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "embed-client/embedder.h"

namespace remora::embed {

// Options that run `model` from the folder in REMORA_TEST_MODELS, and can fetch nothing.
absl::StatusOr<EmbedderOptions> OptionsForRealModel(const std::string& model);

// The lines that a script of tests/reference wrote for `model`.
std::vector<nlohmann::json> ReadRecording(std::string_view model);

std::string Repeated(const std::string& text, int times);

}  // namespace remora::embed
