#include "index-service/text/secrets/doubtful_credentials.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <string>
#include <vector>

#include "index-service/text/secrets/common_words.h"
#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/prose_rules.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secret_values.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

constexpr size_t kNearbyWords = 8;

// "the password is swordfish", where the word ends its clause and does not describe the password.
std::string_view StatedWord(std::string_view before, std::string_view after) {
  static const LazyRE2 used = {R"((?i)\b(?:with|use|using|try|and)(?: the)? $)", kBytes};
  static const LazyRE2 equals = {R"( ?= ?)", kBytes};
  static const LazyRE2 space = {" ", kBytes};
  const bool stated = SkipToStatedValue(after) || Skip(after, equals);
  if (!stated && !(PartialMatch(Tail(before), used) && Skip(after, space))) return "";
  const Value value = ReadValue(after);
  if (!CouldBeSecret(value) || IsCode(value.text) || IsVariableName(value.text) || IsLabel(value.text))
    return "";
  static const LazyRE2 describes = {
      R"((?i)[a-z-]*(?:ed|[^f]ly|[ai]ble|ous|less|tion|-only|-safe|proof|sensitive)|)"
      // Many nouns end as these do: "elephant", "viking", "festival".
      R"((?:miss|work|fail|leak|chang|expir|match|show|load|pend|rotat|confus|annoy)ing|(?:in)?active|identical|equal|)"
      R"(critical|essential|crucial|trivial|literal|normal|global|ephemeral|(?:pre|ab)sent|(?:in)?(?:suffici|consist)ent|)"
      R"(p(?:ersist|erman)ent|(?:ir)?relevant|redundant|constant|compliant|compulsory|(?:un)?necessary|arbitrary|binary|)"
      R"(falsch|richtig|korrekt|abgelaufen|ungültig|leer|sicher|erforderlich|incorrect[aeo]?|correct[aeo]|faux|vide|)"
      R"(obligat\S+|requis|expir\S+|inv(?:a|á)lid\S+|segur[ao]|errat[ao]|sbagliata|onjuist|verlopen|.*[^\x00-\x7F].*)",
      kBytes};
  static const LazyRE2 letters = {R"([[:alpha:]]+(?:[-_.][[:alpha:]]+)*!?)", kBytes};
  if (!FullMatch(value.text, letters) || FullMatch(value.text, describes)) return "";
  const std::string_view rest = After(value.text, after);
  static const LazyRE2 ends_clause = {
      R"(["'`*]*(?:$|[.,!;)](?:\s|$)|\r?\n|[^\x00-\x7F]| (?:and|but|so|if|for|on|now|too|btw|[(-])(?:\s|$)))",
      kBytes};
  static const WordSet& defaults =
      *new WordSet("admin root guest postgres vagrant minioadmin master test testpass demo hello money");
  const std::string word = Fold(value.text);
  if (StartsWith(rest, ends_clause)) return defaults.contains(word) || !IsCommonWord(word) ? value.text : "";
  const std::string_view clause = after.substr(0, after.substr(0, kLongestValue).find_first_of(".,;\n"));
  const bool four_words = clause.size() < kLongestValue && std::ranges::count(clause, ' ') >= 3;
  return stated && four_words && IsPassphrase(clause) ? clause : "";
}

// "use swordfish as the password".
std::string_view WordBeforeNoun(std::string_view before) {
  static const LazyRE2 used = {
      R"((?i)\b(?:use|using|try|enter|type|with) ["'`]?([a-z]{4,})["'`]? (?:as|for) (?:the|my|our|your) (?:\w+ )?$)",
      kBytes};
  before = Tail(before);
  re2::StringPiece found;
  if (!RE2::PartialMatch({before.data(), before.size()}, *used, &found)) return "";
  const std::string_view word = {found.data(), found.size()};
  return CouldBeSecret({.text = word}) && !IsVariableName(word) && !IsCommonWord(Fold(word)) ? word : "";
}

// Up to kNearbyWords from each side, in the same paragraph. Empty if the secret there has been removed.
std::vector<std::string_view> NearbyWords(std::string_view before, std::string_view after) {
  before = Tail(before, kLongestValue);
  before.remove_prefix(before.rfind('\n') + 1);
  after = after.substr(0, kLongestValue);
  after = after.substr(0, after.find("\n\n"));
  std::vector<std::string_view> words;
  const auto add = [&](std::string_view piece) {
    while (!piece.empty() && static_cast<unsigned char>(piece.front()) >= 0x80) piece.remove_prefix(1);
    const std::string_view word = ReadValue(piece.substr(piece.starts_with('(') ? 1 : 0)).text;
    if (!word.empty()) words.push_back(word);
  };
  constexpr std::string_view kBetweenWords = " \t\r\n\"'`=|";
  ForEachPiece(before, kBetweenWords, add);
  words.erase(words.begin(), words.end() - std::min<ptrdiff_t>(std::ssize(words), kNearbyWords));
  const size_t most = words.size() + kNearbyWords;
  ForEachPiece(after, kBetweenWords, [&](std::string_view piece) {
    if (words.size() < most) add(piece);
  });
  const auto removed = [](std::string_view word) { return word.find(kRedacted) != std::string_view::npos; };
  if (std::ranges::any_of(words, removed)) words.clear();
  return words;
}

bool MayBeCredential(std::string_view word, bool of_password) {
  // Commits and ids are named beside anything, and so are files.
  static const LazyRE2 other = {
      R"([0-9a-f]{7,12}|\S*\b[A-Z]+-\d+\b\S*|.*\.[a-z]{1,4}(?::[\d-]+)?|.*/[a-z_.-]{3,}/.*|.*://.*|[A-Z\d_]+_[A-Z\d_]+)",
      kBytes};
  if (FullMatch(word, other) || IsDigest(word) || IsSlug(word)) return false;
  if (LooksRandom(word)) return !IsPlaceholder(word) && !IsReference(word) && !IsCode(word);
  return of_password ? LooksLikePassword(word) && !IsVariableName(word) : LooksLikeStrongPassword(word);
}

}  // namespace

std::string_view FindDoubtfulCredential(std::string_view text) {
  static const LazyRE2 pin = {
      R"(\b(?:PIN|(?i:(?:my|the|card|sim) pin|(?:pin|door|access|unlock|recovery|backup|security|2fa|otp) code)))"
      R"((?: for(?: \w+){1,3})?(?: is|:)? (\d{4}[\d-]*)\b)",
      kBytes};
  re2::StringPiece found;
  if (RE2::PartialMatch({text.data(), text.size()}, *pin, &found)) return {found.data(), found.size()};

  static const std::string& password_nouns =
      *new std::string(absl::StrCat("(?i)", std::string(kPasswordNouns), R"(|\b(?:pwd?|mdp)\b)"));
  static const std::string& all_nouns = *new std::string(
      password_nouns +
      R"(|(?:token|secret|\bcreds|credentials?|\blog(?:ged)? ?in|\bsign ?in|(?-i:\b[Pp]ass)|key)\b)");
  static const LazyRE2 password = {password_nouns.c_str(), kBytes};
  static const LazyRE2 noun = {all_nouns.c_str(), kBytes};
  static const LazyRE2 open = {
      R"((?i)(?:public|cache|primary|foreign|page|idempotency|host|gpg|tests?)[ _-]?$)", kBytes};
  for (size_t position = 0;
       noun->Match({text.data(), text.size()}, position, text.size(), RE2::UNANCHORED, &found, 1);) {
    const std::string_view before = text.substr(0, static_cast<size_t>(found.data() - text.data()));
    position = before.size() + found.size();
    const std::string_view after = text.substr(position);
    const bool of_password = FullMatch({found.data(), found.size()}, password);
    if (!of_password && PartialMatch(Tail(before), open)) continue;
    if (const std::string_view word = of_password ? StatedWord(before, after) : ""; !word.empty())
      return word;
    if (const std::string_view word = of_password ? WordBeforeNoun(before) : ""; !word.empty()) return word;
    for (const std::string_view word : NearbyWords(before, after)) {
      if (MayBeCredential(word, of_password)) return word;
    }
  }
  return "";
}

}  // namespace remora::text
