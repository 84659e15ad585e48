// WordPiece. The input is the text, and its lines also extend the vocabulary.
#include "embed-client/tokenizer/tokenizer.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

constexpr size_t kFew = 8;
constexpr size_t kAll = 100'000;

void Check(const embed::Tokenizer& tokenizer, std::string_view text, size_t vocabulary_size) {
  const embed::Tokens all = tokenizer.Tokenize(text, kAll);
  const embed::Tokens few = tokenizer.Tokenize(text, kFew);
  Require(few.size() == std::min(all.size(), kFew) && std::equal(few.begin(), few.end() - 1, all.begin()),
          "a limit only cuts the end off");
  const embed::Tokens pair = tokenizer.Pair(few, text, 2 * kFew);
  Require(pair.size() <= 2 * kFew, "a pair fits");
  for (const embed::Tokens* tokens : {&all, &pair}) {
    for (const int32_t token : *tokens)
      Require(token >= 0 && std::cmp_less(token & ~embed::kSecondText, vocabulary_size),
              "an id is in the vocabulary");
  }
}

void Run(std::string_view input) {
  embed::TokenizerConfig config;
  config.vocabulary = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "e", "##a", "##e", ".", "日"};
  for (const absl::string_view line : absl::StrSplit(std::string(input), '\n'))
    config.vocabulary.emplace_back(line);
  config.vocabulary_size = config.vocabulary.size();
  config.lower_case = (input.size() & 1U) == 0;
  config.strip_accents = (input.size() & 2U) == 0;
  config.split_ideographs = (input.size() & 4U) == 0;
  const auto tokenizer = embed::MakeTokenizer(config);
  if (tokenizer.ok()) Check(**tokenizer, input, config.vocabulary_size);
}

}  // namespace

Target Tokenizer() { return {.name = "tokenizer", .run = Run}; }

}  // namespace remora::fuzz
