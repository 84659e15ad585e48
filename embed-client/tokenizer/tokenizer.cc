#include "embed-client/tokenizer/tokenizer.h"

#include <span>

#include "embed-client/tokenizer/wordpiece.h"
#include "embed-client/tokenizer/xlmr_tokenizer.h"

namespace remora::embed {

Tokens Tokenizer::Pair(Tokens first, std::string_view second, size_t max_tokens) const {
  const Tokens rest = Tokenize(second, max_tokens - first.size() + 1);
  for (const int32_t token : std::span(rest).subspan(1)) first.push_back(token | kSecondText);
  return first;
}

absl::StatusOr<std::unique_ptr<Tokenizer>> MakeTokenizer(const TokenizerConfig& config) {
  return config.sentencepiece.empty() ? MakeWordPiece(config) : MakeXlmrTokenizer(config);
}

}  // namespace remora::embed
