// BERT's tokenizer. It does not read the part of a text that does not fit.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "embed-client/tokenizer/tokenizer.h"

namespace remora::embed {

absl::StatusOr<std::unique_ptr<Tokenizer>> MakeWordPiece(const TokenizerConfig& config);

}  // namespace remora::embed
