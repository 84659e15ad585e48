// Reads what a Hugging Face model folder says about its model.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>

#include "common/settings/model_catalogue.h"
#include "embed-client/encoder/encoder.h"
#include "embed-client/tokenizer/tokenizer.h"

namespace remora::embed {

struct ModelFolder {
  TokenizerConfig tokenizer;
  EncoderConfig encoder;
  Prompts prompts;
  std::filesystem::path weights;
};

// Where the folder is silent, the defaults are those of sentence-transformers. A model that would give other
// vectors here than there is refused, with the file and the field to blame.
absl::StatusOr<ModelFolder> ReadModelFolder(const std::filesystem::path& folder,
                                            ModelRole role = ModelRole::kEmbedder);

}  // namespace remora::embed
