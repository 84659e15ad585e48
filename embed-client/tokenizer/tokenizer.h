// Text to token ids, the same as Hugging Face's `tokenizers` library gives.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace remora::embed {

using Tokens = std::vector<int32_t>;

// Set in the tokens of the second text of a pair. No id reaches this bit.
inline constexpr int32_t kSecondText = 1 << 30;

struct TokenizerConfig {
  size_t vocabulary_size = 0;  // Every id must be below this.
  // An XLM-R SentencePiece model. If there is one, the fields below, which describe WordPiece, are not read.
  std::filesystem::path sentencepiece;

  std::vector<std::string> vocabulary;  // By token id.
  bool lower_case = true;
  bool strip_accents = true;
  bool split_ideographs = true;
  std::string first_token = "[CLS]";
  std::string last_token = "[SEP]";
  std::string unknown_token = "[UNK]";
  std::string padding_token = "[PAD]";
  std::string mask_token = "[MASK]";
};

// Immutable, and so thread-safe.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  // The first token, as much of `text` as fits, and the last token: at most `max_tokens`, which is at
  // least 2. Malformed UTF-8 is skipped. A special token spelled out in `text` is that token.
  virtual Tokens Tokenize(std::string_view text, size_t max_tokens) const = 0;

  // `first`, which came from Tokenize and is shorter than `max_tokens`, then as much of `second` as fits, and
  // the last token again. What is added carries kSecondText.
  Tokens Pair(Tokens first, std::string_view second, size_t max_tokens) const;
};

// InvalidArgument if the vocabulary is damaged or too large, or lacks the first, last or unknown token.
absl::StatusOr<std::unique_ptr<Tokenizer>> MakeTokenizer(const TokenizerConfig& config);

}  // namespace remora::embed
