#include "embed-client/tokenizer/xlmr_tokenizer.h"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/utext.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/os/file.h"
#include "common/status.h"
#include "common/utf8.h"
#include "embed-client/tokenizer/sentencepiece.h"

namespace remora::embed {
namespace {

constexpr int32_t kFirst = 0;
constexpr int32_t kPadding = 1;
constexpr int32_t kLast = 2;
constexpr int32_t kUnknown = 3;

// No piece spans a space, so a long text is read in parts of about this size, until enough is read.
constexpr size_t kPartBytes = 1024;

// SentencePiece normalises by longest match. Hugging Face normalises by grapheme: one of at least this size
// character by character, and a shorter one by replacing it with the normal form of its shortest prefix that
// has one. The text is preprocessed so that SentencePiece gives Hugging Face's result.
constexpr size_t kUncomposedBytes = 6;
// Normalisation deletes this, but does not compose across it.
constexpr char kBarrier = '\x01';

// The one white space that normalisation leaves, and at which Hugging Face still splits.
constexpr char32_t kNextLine = 0x85;

std::string Cleaned(std::string_view text) {
  std::string kept;
  for (size_t position = 0; position < text.size();) {
    const char32_t next = utf8::Next(text, position);
    if (next != utf8::kInvalid) utf8::Append(next == kNextLine ? U' ' : next, kept);
  }
  return kept;
}

// The shortest prefix of `grapheme` that normalisation changes, or else all of it.
std::string_view NormalisedStart(std::string_view grapheme) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* nfkc = icu::Normalizer2::getNFKCInstance(error);
  for (size_t end = 0; nfkc != nullptr;) {
    utf8::Next(grapheme, end);
    if (end == grapheme.size()) break;
    if (nfkc->isNormalizedUTF8(grapheme.substr(0, end), error) == 0) return grapheme.substr(0, end);
  }
  return grapheme;
}

class XlmrTokenizer final : public Tokenizer {
 public:
  XlmrTokenizer(SentencePiece pieces, std::unique_ptr<icu::BreakIterator> graphemes)
      : pieces_(std::move(pieces)),
        graphemes_(std::move(graphemes)),
        special_tokens_{{{"<s>", kFirst},
                         {"<pad>", kPadding},
                         {"</s>", kLast},
                         {"<unk>", kUnknown},
                         {"<mask>", pieces_.size() + 1}}} {}

  Tokens Tokenize(std::string_view text, size_t max_tokens) const override {
    const size_t room = max_tokens - 1;
    Tokens tokens = {kFirst};
    while (!text.empty() && tokens.size() < room) {
      const std::string_view part = text.substr(0, text.find(' ', kPartBytes));
      const auto [start, special] = FirstSpecialToken(part);
      for (const int id : pieces_.Encode(ByGrapheme(Cleaned(part.substr(0, start))))) {
        tokens.push_back(id == 0 ? kUnknown : id + 1);
      }
      text.remove_prefix(start);
      if (special == nullptr) continue;
      tokens.push_back(special->id);
      text.remove_prefix(special->text.size());
    }
    tokens.resize(std::min(tokens.size(), room));
    tokens.push_back(kLast);
    return tokens;
  }

 private:
  struct SpecialToken {
    std::string_view text;
    int32_t id = 0;
  };

  // The position of the next special token and the token, or else the end of `text` and null.
  std::pair<size_t, const SpecialToken*> FirstSpecialToken(std::string_view text) const {
    for (size_t start = text.find('<'); start != std::string_view::npos; start = text.find('<', start + 1)) {
      for (const SpecialToken& special : special_tokens_) {
        if (text.substr(start).starts_with(special.text)) return {start, &special};
      }
    }
    return {text.size(), nullptr};
  }

  std::string ByGrapheme(const std::string& text) const {
    UErrorCode error = U_ZERO_ERROR;
    const icu::LocalUTextPointer view(utext_openUTF8(nullptr, text.data(), std::ssize(text), &error));
    const std::unique_ptr<icu::BreakIterator> ends(graphemes_->clone());
    ends->setText(view.getAlias(), error);
    if (U_FAILURE(error) != 0) return text;
    std::string marked;
    for (int32_t start = 0, end = ends->next(); end != icu::BreakIterator::DONE;
         start = std::exchange(end, ends->next())) {
      const std::string_view grapheme = std::string_view(text).substr(start, end - start);
      if (grapheme.size() < kUncomposedBytes) {
        marked += NormalisedStart(grapheme);
        continue;
      }
      for (size_t position = 0; position < grapheme.size();) {
        if (position > 0) marked += kBarrier;
        utf8::Append(utf8::Next(grapheme, position), marked);
      }
    }
    return marked;
  }

  const SentencePiece pieces_;
  const std::unique_ptr<const icu::BreakIterator> graphemes_;
  const std::array<SpecialToken, 5> special_tokens_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Tokenizer>> MakeXlmrTokenizer(const TokenizerConfig& config) {
  const std::string path = config.sentencepiece.string();
  ASSIGN_OR_RETURN(const std::string model, ReadFile(path));
  std::string cause;
  std::optional<SentencePiece> pieces = SentencePiece::Load(model, cause);
  if (!pieces) return InvalidArgument("cannot load {}: {}", path, cause);
  if (pieces->IdOf("<s>") != 1 || pieces->IdOf("</s>") != 2 || pieces->unknown_id() != 0) {
    return InvalidArgument("{} is not laid out like XLM-R's, which starts with <unk>, <s> and </s>", path);
  }
  // The padding and the mask are not among the pieces.
  if (const size_t size = static_cast<size_t>(pieces->size()) + 2; size > config.vocabulary_size) {
    return InvalidArgument("{} has {} tokens, but vocab_size is {}", path, size, config.vocabulary_size);
  }
  UErrorCode error = U_ZERO_ERROR;
  std::unique_ptr<icu::BreakIterator> graphemes(
      icu::BreakIterator::createCharacterInstance(icu::Locale::getRoot(), error));
  if (U_FAILURE(error) != 0) return Internal("ICU cannot find graphemes: {}", u_errorName(error));
  return std::make_unique<XlmrTokenizer>(*std::move(pieces), std::move(graphemes));
}

}  // namespace remora::embed
