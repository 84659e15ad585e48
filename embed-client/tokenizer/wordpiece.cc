#include "embed-client/tokenizer/wordpiece.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include <algorithm>
#include <utility>

#include "common/status.h"
#include "common/utf8.h"
#include "embed-client/tokenizer/characters.h"

namespace remora::embed {
namespace {

constexpr std::string_view kContinuationPrefix = "##";
constexpr size_t kLongestWord = 100;  // In characters. A longer word is unknown.

class WordPiece final : public Tokenizer {
 public:
  static absl::StatusOr<std::unique_ptr<Tokenizer>> Create(const TokenizerConfig& config);

  Tokens Tokenize(std::string_view text, size_t max_tokens) const override;

 private:
  class Scanner;
  using Pieces = absl::flat_hash_map<std::string, int32_t>;

  struct SpecialToken {
    std::string text;
    int32_t id = 0;
  };

  Pieces word_starts_;
  Pieces continuations_;  // Without their "##".
  size_t longest_piece_bytes_ = 0;
  std::vector<SpecialToken> special_tokens_;
  int32_t first_ = 0;
  int32_t last_ = 0;
  int32_t unknown_ = 0;
  bool lower_case_ = false;
  bool strip_accents_ = false;
  bool split_ideographs_ = false;
};

// Tokenizes one text in a single pass, holding one word at a time.
class WordPiece::Scanner {
 public:
  explicit Scanner(const WordPiece& tokenizer) : tokenizer_(tokenizer) {}

  Tokens Scan(std::string_view text, size_t max_tokens) && {
    const size_t room = max_tokens - 1;
    tokens_.push_back(tokenizer_.first_);
    for (size_t position = 0; position < text.size() && tokens_.size() < room;) {
      if (const SpecialToken* special = SpecialTokenAt(text.substr(position))) {
        EndWord();
        tokens_.push_back(special->id);
        position += special->text.size();
      } else {
        Read(utf8::Next(text, position));
      }
    }
    EndWord();
    tokens_.resize(std::min(tokens_.size(), room));
    tokens_.push_back(tokenizer_.last_);
    return std::move(tokens_);
  }

 private:
  const SpecialToken* SpecialTokenAt(std::string_view text) const {
    for (const SpecialToken& special : tokenizer_.special_tokens_) {
      if (text.front() == special.text.front() && text.starts_with(special.text)) return &special;
    }
    return nullptr;
  }

  void Read(char32_t character) {
    if (character == utf8::kInvalid || IsIgnored(character)) return;
    if (utf8::IsSpace(character)) {
      EndWord();
      return;
    }
    const bool ideograph = tokenizer_.split_ideographs_ && IsIdeograph(character);
    std::u32string normal = tokenizer_.strip_accents_ ? WithoutAccents(character) : std::u32string{character};
    if (tokenizer_.lower_case_) normal = LowerCase(normal);
    for (const char32_t part : normal) {
      const bool alone = ideograph || IsPunctuation(part);
      if (alone) EndWord();
      if (++word_length_ <= kLongestWord) utf8::Append(part, word_);
      if (alone) EndWord();
    }
  }

  void EndWord() {
    const size_t before = tokens_.size();
    if (word_length_ > kLongestWord || !AppendPieces(word_)) {
      tokens_.resize(before);
      tokens_.push_back(tokenizer_.unknown_);
    }
    word_.clear();
    word_length_ = 0;
  }

  // Greedy longest-match-first. Returns false if no piece matches at some position.
  bool AppendPieces(absl::string_view word) {
    for (const Pieces* pieces = &tokenizer_.word_starts_; !word.empty();
         pieces = &tokenizer_.continuations_) {
      auto piece = pieces->end();
      for (size_t size = std::min(word.size(), tokenizer_.longest_piece_bytes_); piece == pieces->end();
           --size) {
        if (size == 0) return false;
        piece = pieces->find(word.substr(0, size));
      }
      tokens_.push_back(piece->second);
      word.remove_prefix(piece->first.size());
    }
    return true;
  }

  const WordPiece& tokenizer_;
  Tokens tokens_;
  std::string word_;
  size_t word_length_ = 0;
};

absl::StatusOr<std::unique_ptr<Tokenizer>> WordPiece::Create(const TokenizerConfig& config) {
  if (config.vocabulary.size() > config.vocabulary_size) {
    return InvalidArgument("the vocabulary has {} tokens, but vocab_size is {}", config.vocabulary.size(),
                           config.vocabulary_size);
  }
  WordPiece tokenizer;
  tokenizer.lower_case_ = config.lower_case;
  tokenizer.strip_accents_ = config.strip_accents;
  tokenizer.split_ideographs_ = config.split_ideographs;

  for (int32_t id = 0; const std::string& piece : config.vocabulary) {
    if (piece.starts_with(kContinuationPrefix)) {
      tokenizer.continuations_[piece.substr(kContinuationPrefix.size())] = id++;
    } else {
      tokenizer.word_starts_[piece] = id++;
    }
    tokenizer.longest_piece_bytes_ = std::max(tokenizer.longest_piece_bytes_, piece.size());
  }

  const auto add_special = [&](const std::string& text) -> absl::StatusOr<int32_t> {
    const auto found = tokenizer.word_starts_.find(text);
    if (text.empty() || found == tokenizer.word_starts_.end()) {
      return InvalidArgument("the vocabulary lacks the token \"{}\"", text);
    }
    tokenizer.special_tokens_.push_back({.text = text, .id = found->second});
    return found->second;
  };
  ASSIGN_OR_RETURN(tokenizer.first_, add_special(config.first_token));
  ASSIGN_OR_RETURN(tokenizer.last_, add_special(config.last_token));
  ASSIGN_OR_RETURN(tokenizer.unknown_, add_special(config.unknown_token));
  // These two tokens are used only if they appear literally in a text.
  add_special(config.padding_token).IgnoreError();
  add_special(config.mask_token).IgnoreError();
  return std::make_unique<WordPiece>(std::move(tokenizer));
}

Tokens WordPiece::Tokenize(std::string_view text, size_t max_tokens) const {
  return Scanner(*this).Scan(text, max_tokens);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Tokenizer>> MakeWordPiece(const TokenizerConfig& config) {
  return WordPiece::Create(config);
}

}  // namespace remora::embed
