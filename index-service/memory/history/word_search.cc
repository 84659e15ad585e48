#include "index-service/memory/history/word_search.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/changes/digest_text.h"
#include "index-service/storage/tables/conversation_ids.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/text/unicode.h"

namespace remora::history {
namespace {

constexpr size_t kMostWords = 20;
// A word that more rows have is common.
constexpr size_t kMostRowsOfRareWord = 4000;
constexpr size_t kCharsBeforeMatch = 40;
constexpr size_t kMatchChars = 160;

std::vector<std::string> WordsAndPhrases(const std::string& text) {
  std::vector<std::string> words;
  bool is_quoted = true;
  for (const absl::string_view part : absl::StrSplit(text, '"')) {
    is_quoted = !is_quoted;
    for (const absl::string_view word :
         absl::StrSplit(part, absl::ByAnyChar(is_quoted ? "\n" : " \t\r\n"), absl::SkipWhitespace()))
      words.emplace_back(word);
  }
  return words;
}

// `before` is the folded text up to the match, which has about as many characters as the text itself.
std::string ExcerptAfter(std::string_view before, std::string_view text) {
  const size_t place = utf8::Length(before);
  if (place <= kCharsBeforeMatch) return memory::OneLine(text, kMatchChars);
  return "…" +
         memory::OneLine(text.substr(utf8::Prefix(text, place - kCharsBeforeMatch).size()), kMatchChars);
}

}  // namespace

absl::StatusOr<WordSearch> WordSearch::For(storage::Connection& snapshot, const std::string& agent,
                                           const std::string& words) {
  const std::vector<std::string> wanted = WordsAndPhrases(words);
  if (wanted.size() > kMostWords) return InvalidArgument("search for at most {} words", kMostWords);
  WordSearch search(snapshot);
  for (const std::string& spelling : wanted) {
    Word& word = search.words_.emplace_back(Word{.folded = text::Fold(spelling)});
    std::vector<int64_t> ids;
    RETURN_IF_ERROR(snapshot.ProposeContaining(RecordKind::kMemory, agent, spelling, [&](int64_t id) {
      ids.push_back(id);
      return ids.size() <= kMostRowsOfRareWord;
    }));
    if (ids.size() > kMostRowsOfRareWord) continue;
    ASSIGN_OR_RETURN(word.holders, storage::ConversationsOf(snapshot, ids));
  }
  return search;
}

absl::StatusOr<std::optional<Match>> WordSearch::In(const storage::Episode& digest,
                                                    const storage::RecordFilter& rows) const {
  if (words_.empty()) return std::optional(Match());
  const std::string summary = text::Fold(memory::SearchTextOf(digest));
  std::vector<const Word*> missing;
  for (const Word& word : words_) {
    if (summary.find(word.folded) != std::string::npos) continue;
    if (word.holders && !word.holders->contains(digest.conversation)) return std::nullopt;
    missing.push_back(&word);
  }
  Match match;
  size_t most_words = 0;
  RETURN_IF_ERROR(storage::MemoryTable(*snapshot_).Walk(rows, [&](const storage::Memory& row) {
    const std::string folded = text::Fold(row.content);
    size_t words = 0;
    size_t first = folded.size();
    for (const Word& word : words_) {
      const size_t at = folded.find(word.folded);
      if (at == std::string::npos) continue;
      std::erase(missing, &word);
      ++words;
      first = std::min(first, at);
    }
    if (words > most_words)
      match = {row.ref(), ExcerptAfter(std::string_view(folded).substr(0, first), row.content)};
    most_words = std::max(most_words, words);
    return most_words < words_.size();
  }));
  return missing.empty() ? std::optional(std::move(match)) : std::nullopt;
}

}  // namespace remora::history
