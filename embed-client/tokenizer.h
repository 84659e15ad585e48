// BERT's WordPiece tokenizer, giving the same tokens as Hugging Face's `tokenizers` library.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace remora::embed {

using Tokens = std::vector<int32_t>;

struct TokenizerConfig {
  std::vector<std::string> vocabulary;  // By token id.
  size_t max_tokens = 512;              // At least 2: the first and last token count.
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
  // InvalidArgument if the vocabulary lacks the first, last or unknown token.
  static absl::StatusOr<Tokenizer> Create(const TokenizerConfig& config);

  // The first token, as much of `text` as fits, and the last token. What does not fit is not read.
  // Malformed UTF-8 is skipped. A special token spelled out in `text` is that token.
  Tokens Tokenize(std::string_view text) const;

 private:
  class Scanner;
  using Pieces = absl::flat_hash_map<std::string, int32_t>;

  struct SpecialToken {
    std::string text;
    int32_t id = 0;
  };

  Tokenizer() = default;

  Pieces word_starts_;
  Pieces continuations_;  // Without their "##".
  size_t longest_piece_bytes_ = 0;
  std::vector<SpecialToken> special_tokens_;
  int32_t first_ = 0;
  int32_t last_ = 0;
  int32_t unknown_ = 0;
  size_t max_tokens_ = 0;
  bool lower_case_ = false;
  bool strip_accents_ = false;
  bool split_ideographs_ = false;
};

}  // namespace remora::embed
