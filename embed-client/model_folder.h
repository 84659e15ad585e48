// Reads what a Hugging Face model folder says about its model.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>

#include "embed-client/encoder.h"
#include "embed-client/tokenizer.h"

namespace remora::embed {

struct ModelFolder {
  TokenizerConfig tokenizer;
  EncoderConfig encoder;  // Accepts every sequence that the tokenizer can make.
  std::filesystem::path weights;
};

// Where the folder is silent, the defaults are those of sentence-transformers. A model that would give other
// vectors here than there is refused, with the file and the field to blame.
absl::StatusOr<ModelFolder> ReadModelFolder(const std::filesystem::path& folder);

}  // namespace remora::embed
