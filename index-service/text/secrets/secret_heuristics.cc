#include "index-service/text/secrets/secret_heuristics.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "index-service/text/patterns.h"

namespace remora::text {

NameKind ClassifyName(std::string_view name) {
  std::string words;  // "dbPassword" and "DB_PASSWORD" both become "db password".
  char before = ' ';
  for (const char c : name) {
    if (absl::ascii_isupper(c) && absl::ascii_islower(before)) words += ' ';
    words += absl::ascii_isalnum(c) ? absl::ascii_tolower(c) : ' ';
    before = c;
  }
  static const LazyRE2 flag = {R"(^ *(?:is|has|use|show|hide|no|ask|needs?|requires?|forgot|existing) )"};
  static const LazyRE2 password = {
      R"((?:passw(?:or)?d|pass ?phrase|\b(?:db|mysql|redis|smtp|mail|admin|user|root|ssh) ?(?:pass|pwd))$)"};
  static const LazyRE2 key = {
      R"(\b(?:(?:client|app|api)?secret(?: key base)?|)"
      R"((?:api|secret|private|access|account|signing|encryption|master|auth|subscription) ?key|)"
      R"((?:api|access|auth|refresh|bearer|session|secret|private|bot|oauth|github|gitlab|gh|npm|slack) ?token)$)"};
  static const LazyRE2 ambiguous = {R"(\b(?:token|pwd|pass|auth|credentials?|\w+ key)$)"};
  static const LazyRE2 harmless = {
      R"(\b(?:(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|object|s3|row|project|)"
      R"(issue|gpg|host) key|(?:page|next|continuation|sync) token)$)"};
  if (PartialMatch(words, flag) || PartialMatch(words, harmless)) return NameKind::kOrdinary;
  if (PartialMatch(words, password)) return NameKind::kPassword;
  if (PartialMatch(words, key)) return NameKind::kKey;
  return PartialMatch(words, ambiguous) ? NameKind::kAmbiguous : NameKind::kOrdinary;
}

bool IsPlaceholder(std::string_view value) {
  static const LazyRE2 stand_in = {
      R"(^(?:\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|\$\d$|\$env:|\$[{(]|[<{\[]|#\{|%[(\w]\w*(?:%|\)s)?$|%s\W|\*+$|)"
      R"([A-Z]+(?:_[A-Z0-9]+)+$)|\$\{|\{\{|\.\.\.|\xE2\x80[\xA6\xA2]|\*\*\*|\[redacted\]|)"
      R"((?i:xxxx|^x+$|^your|[-_]your[-_]|[-_]here$|placeholder|redacted|^change[-_]?me$|^replace[-_]?me|)"
      R"(^(?:my|the)?[-_]?(?:pass(?:word|wd)?|pwd|pw|secret|token|(?:api[-_]?)?key)$))",
      kBytes};
  return value.empty() || PartialMatch(value, stand_in);
}

bool IsReference(std::string_view value) {
  static const LazyRE2 reference = {
      R"((?:~|\.\.?)/.*|(?:/[a-z0-9_.-]+)+/?|/(?:Users|home|etc|run|var|tmp|opt|mnt)/.*|[A-Za-z]:\\.*|)"
      R"([a-z][a-z0-9+]*://.*|arn:.*|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12|crt|gpg)|)"
      R"((?i:true|false|null|none|nil|undefined|yes|empty|blank|unset|required|optional|string|text|bytes|)"
      R"(bool(?:ean)?|number|object|hidden|same|unchanged|unknown|missing|invalid|incorrect|expired|todo|)"
      R"(inherit|include|enabled|disabled|default|example|value|(?:u?int|float|base|sha|aes|utf|argon)-?\d+\w{0,2}))",
      kBytes};
  return FullMatch(value, reference);
}

bool IsCode(std::string_view value) {
  static const LazyRE2 code = {
      R"(^\$\w+(?:->|::|\[)|^[\w.]+\.[A-Z]\w*(?:Key|Token|Secret)$|)"
      R"(^[&*!@:]*[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?:!?\(|[\[<{])|)"
      R"(^[&*!@]*[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]+\d?)+!?$|^[(&*:@!][A-Za-z_]*$|^\()",
      kBytes};
  return PartialMatch(value, code);
}

bool MentionsSecrets(std::string_view value) {
  static const LazyRE2 speaks = {
      R"((?:^|[ _.-])(?i:passw(?:or)?d|secret|token|key|pwd|required|must|invalid)s?\d?(?:$|[ _.])|)"
      R"([a-z](?:Password|Secret|Token|Key)|^Secret[A-Z]|^password\d$)",
      kBytes};
  static const LazyRE2 wordy = {R"([A-Za-z_.-]+\d?|.* .*)", kBytes};
  return FullMatch(value, wordy) && PartialMatch(value, speaks);
}

bool IsMixed(std::string_view value) {
  return std::ranges::any_of(value,
                             [](char c) { return absl::ascii_isdigit(c) || IsOneOf(c, "!@#$%^&*+="); });
}

bool LooksRandom(std::string_view value) {
  static const LazyRE2 alphabet = {R"([\w+/=.~:|-]{16,})", kBytes};
  if (!FullMatch(value, alphabet)) return false;
  size_t changes = 0;
  for (size_t i = 1; i < value.size(); ++i) {
    const char a = value[i - 1];
    const char b = value[i];
    if (absl::ascii_isalnum(a) && absl::ascii_isalnum(b) &&
        (absl::ascii_isdigit(a) != absl::ascii_isdigit(b) ||
         (absl::ascii_islower(a) && absl::ascii_isupper(b))))
      ++changes;
  }
  return changes * 5 >= value.size();
}

}  // namespace remora::text
