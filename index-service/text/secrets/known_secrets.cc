#include <absl/strings/ascii.h>

#include <algorithm>
#include <string>
#include <vector>

#include "common/utf8.h"
#include "index-service/text/secrets/base64_text.h"
#include "index-service/text/secrets/common_words.h"
#include "index-service/text/secrets/doubtful_credentials.h"
#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/scanner.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secrets.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

constexpr size_t kMostKnownValues = 256;
constexpr size_t kLongestKnownValue = 2048;
constexpr std::string_view kRepeatedKind = "repeated";

// Returns whether `item` was new. Either way it becomes the newest.
template <typename T>
bool KeepNewest(std::deque<T>& items, T item, size_t most) {
  const bool is_new = std::erase(items, item) == 0;
  items.push_back(std::move(item));
  if (items.size() > most) items.pop_front();
  return is_new;
}

bool IsDistinctiveValue(std::string_view value) {
  constexpr size_t kShortest = 6;
  if (value.size() < kShortest || value.size() > kLongestKnownValue || IsPlaceholder(value)) return false;
  static const LazyRE2 usual_number = {R"(\d0+|0?123456\d*)", kBytes};
  if (IsMixed(value)) return !FullMatch(value, usual_number) && !IsReference(value);
  size_t words = 0;
  bool uncommon = false;
  ForEachPiece(value, " _-.", [&](std::string_view word) {
    ++words;
    uncommon = uncommon || !IsCommonWord(Fold(word));
  });
  return words >= 3 || (uncommon && !IsReference(value));
}

std::string PercentDecoded(std::string_view value) {
  std::string decoded;
  for (size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '%' && i + 2 < value.size() && value[i + 1] >= '2' && value[i + 1] <= '7' &&
        absl::ascii_isxdigit(value[i + 2])) {
      decoded += static_cast<char>(std::stoi(std::string(value.substr(i + 1, 2)), nullptr, 16));
      i += 2;
    } else {
      decoded += value[i];
    }
  }
  return decoded;
}

// The spellings in which a secret may come back: a line of a key, or decoded.
std::vector<std::string> SpellingsOf(std::string_view value) {
  std::vector<std::string> spellings;
  if (value.starts_with("-----BEGIN") || IsOneOf('\n', value)) {
    constexpr size_t kMostLines = 64;
    ForEachPiece(value, " \r\n\\\"'", [&](std::string_view line) {
      const bool after_escape = line.data() != value.data() && *(line.data() - 1) == '\\';
      if (after_escape) line.remove_prefix(1);
      if (line.size() >= 32 && spellings.size() < kMostLines) spellings.emplace_back(line);
    });
    return spellings;
  }
  spellings = {std::string(value), PercentDecoded(value)};
  const std::string decoded = DecodeBase64Text(value);
  if (value.size() % 4 == 0 && decoded.size() + 2 >= value.size() / 4 * 3) {
    const std::vector<Secret> inside = FindSecrets(decoded);
    for (const Secret& secret : inside) spellings.emplace_back(secret.text);
    // Basic authentication encodes "user:password".
    if (inside.empty())
      spellings.emplace_back(utf8::Trim(std::string_view(decoded).substr(decoded.find(':') + 1)));
  }
  return spellings;
}

bool StandsAlone(std::string_view text, size_t begin, size_t end) {
  const auto splits_word = [&](size_t position) {
    return IsAlphanumeric(ClassAt(text, position)) && IsAlphanumeric(ClassBefore(text, position));
  };
  // An escaped line break and mysql's flag end in a letter, but are no part of the word.
  const std::string_view before = text.substr(0, begin);
  return (!splits_word(begin) || before.ends_with("\\n") || before.ends_with(" -p")) && !splits_word(end);
}

}  // namespace

void KnownSecrets::AddValue(std::string_view value) {
  for (std::string& spelling : SpellingsOf(value)) {
    if (IsDistinctiveValue(spelling)) KeepNewest(values_, std::move(spelling), kMostKnownValues);
  }
}

void KnownSecrets::AddPrivate(std::string_view span) {
  for (PrivatePhrase& phrase : PhrasesOf(span)) KeepNewest(phrases_, std::move(phrase), kMostPrivatePhrases);
  for (const Secret& secret : FindSecrets(span)) AddValue(secret.text);
  AddValue(FindDoubtfulCredential(span));
}

bool KnownSecrets::Merge(const KnownSecrets& other) {
  if (&other == this) return false;
  bool any_new = false;
  for (const std::string& value : other.values_) any_new |= KeepNewest(values_, value, kMostKnownValues);
  for (const PrivatePhrase& phrase : other.phrases_)
    any_new |= KeepNewest(phrases_, phrase, kMostPrivatePhrases);
  return any_new;
}

bool KnownSecrets::Remove(std::string& text, SecretCounts& counts) const {
  const std::string_view whole = text;
  std::vector<Secret> repeats;
  for (const std::string& value : values_) {
    for (size_t begin = whole.find(value); begin != std::string_view::npos;) {
      const bool alone = StandsAlone(whole, begin, begin + value.size());
      if (alone) repeats.push_back({whole.substr(begin, value.size()), kRepeatedKind});
      begin = whole.find(value, begin + (alone ? value.size() : 1));
    }
  }
  for (const std::string_view repetition : FindRepetitions(phrases_, whole))
    repeats.push_back({repetition, kRepeatedKind});
  std::ranges::sort(repeats, {}, [](const Secret& repeat) { return repeat.text.data(); });
  return Redact(repeats, text, counts);
}

}  // namespace remora::text
