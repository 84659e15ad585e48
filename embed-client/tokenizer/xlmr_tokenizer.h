// XLM-R's tokenizer, which multilingual models share: SentencePiece, with the ids that fairseq gave its
// pieces.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "embed-client/tokenizer/tokenizer.h"

namespace remora::embed {

absl::StatusOr<std::unique_ptr<Tokenizer>> MakeXlmrTokenizer(const TokenizerConfig& config);

}  // namespace remora::embed
