#include "index-service/text/claims/vocabulary.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <vector>

#include "index-service/text/stemmer.h"

namespace remora::claims {
namespace {

constexpr const char* kFraming =
    "always use prefer preference like love want keep "
    "let decide stick adopt need inside thing stuff work";
// A slash separates groups.
constexpr const char* kSynonyms =
    "edit modify change touch alter/short shorter brief concise terse succinct/long longer verbose detailed "
    "lengthy/"
    "answer reply response/folder directory dir/delete remove/run execute/store save/repo repository/"
    "developer dev programmer/dependency dep/config configuration/doc docs documentation/database db/"
    "lint linter/small tiny/large big/time timestamp/write code/indent indentation/"
    "add put insert/manage manager management";

constexpr const char* kRivals =
    "tab space/short long/small large/dark light/single double/merge rebase squash/enabled disabled/on off/"
    "true false/allowed forbidden/required optional/public private/sync async/manual automatic/"
    "before after/above below/first last/uppercase lowercase/formal casual/open closed/include exclude/"
    "main master trunk/npm pnpm yarn bun/vim neovim emacs/hourly daily nightly weekly monthly/"
    "pip uv poetry pipenv/jest vitest mocha/pytest unittest/ruff flake8 pylint/"
    "monday tuesday wednesday thursday friday saturday sunday";

// A tool, which stands for its rivals too, and then what it is for.
constexpr const char* kPurposes =
    "npm install add package dependency manage node/pip install add package dependency manage python/"
    "jest run write test runner framework/pytest run write test runner framework/ruff run lint/tab indent "
    "write/"
    "eslint run lint/black run format/prettier run format";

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

bool IsPurposeOf(const std::string& tool, const std::string& word) {
  static const auto* const purposes = [] {
    auto* table = new absl::flat_hash_map<std::string, std::vector<std::string>>;
    for (const absl::string_view group : absl::StrSplit(kPurposes, '/')) {
      std::vector<std::string> words = absl::StrSplit(group, ' ');
      for (std::string& one : words) text::Stem(one);
      (*table)[words.front()].assign(words.begin() + 1, words.end());
    }
    return table;
  }();
  const auto found = purposes->find(FamilyOf(tool));
  return found != purposes->end() && std::ranges::count(found->second, word) > 0;
}

bool GoesWithoutSaying(const std::string& word, size_t other_words) {
  static const Groups& light = ReadGroups("file write include leave make");
  return (other_words >= 1 && word == "add") || (other_words >= 2 && light.contains(word));
}

}  // namespace remora::claims
