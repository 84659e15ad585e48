#include "index-service/text/claims/vocabulary.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

#include <vector>

#include "index-service/text/stemmer.h"

namespace remora::claims {
namespace {

constexpr const char* kFraming =
    "always use prefer preference like love want keep "
    "let decide stick adopt need inside thing stuff work";
// A slash separates groups.
constexpr const char* kSynonyms =
    "edit modify change touch alter/short brief concise terse succinct/long verbose detailed lengthy/"
    "answer reply response/folder directory dir/delete remove/run execute/store save/repo repository/"
    "developer dev programmer/dependency dep/config configuration/doc docs documentation/database db/"
    "lint linter/small tiny/large big/time timestamp/write code/indent indentation";

constexpr const char* kRivals =
    "tab space/short long/small large/dark light/single double/merge rebase squash/enabled disabled/on off/"
    "true false/allowed forbidden/required optional/public private/sync async/manual automatic/"
    "before after/above below/first last/uppercase lowercase/formal casual/open closed/include exclude/"
    "main master trunk/npm pnpm yarn bun/vim neovim emacs/hourly daily nightly weekly monthly/"
    "monday tuesday wednesday thursday friday saturday sunday";

// For each word, the first of its group.
using Groups = absl::flat_hash_map<std::string, std::string>;

const Groups& ReadGroups(const char* table) {
  auto* groups = new Groups;
  for (const absl::string_view group : absl::StrSplit(table, '/')) {
    std::vector<std::string> words = absl::StrSplit(group, ' ');
    for (std::string& word : words) {
      text::Stem(word);
      groups->emplace(word, words.front());
    }
  }
  return *groups;
}

}  // namespace

std::string CanonicalWord(const std::string& stem) {
  static const Groups& synonyms = ReadGroups(kSynonyms);
  static const Groups& framing = ReadGroups(kFraming);
  if (framing.contains(stem)) return "";
  const auto found = synonyms.find(stem);
  return found == synonyms.end() ? stem : found->second;
}

const std::string& FamilyOf(const std::string& word) {
  static const Groups& rivals = ReadGroups(kRivals);
  const auto found = rivals.find(word);
  return found == rivals.end() ? word : found->second;
}

}  // namespace remora::claims
