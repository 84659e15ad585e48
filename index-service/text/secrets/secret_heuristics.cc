#include "index-service/text/secrets/secret_heuristics.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>

#include "index-service/text/secrets/matching.h"

namespace remora::text {
namespace {

// `value` without the terms of the trade that have digits in them, so that any digits left are its own.
std::string WithoutTermDigits(std::string_view value) {
  static const LazyRE2 term = {
      R"((?i)(?:base|b|hash|u?int|float|utf|win|crc|x|arm|amd|ipv|aes|rsa|sha3?|hmac|[hre]s|ps?|ed|curve|secp|ucs))"
      R"([_-]?(?:25519|1024|2048|4096|128|192|224|256|384|512|16|32|64|86)(?:[rk]1)?(\D|$)|)"
      R"((?:utf-?8(?:mb4)?|sha-?[123]|md[45]|argon2|pbkdf2|pkcs#?\d\d?|oauth[12]|auth0|x\.?509|ipv[46]|ext[34]|)"
      R"(i18n|l10n|a11y|k8s|e2e|2fa|ec2|fido2|http[23]|tls ?v?1|wpa[23]|log4j|neo4j|sqlite3|python3|chacha20|)"
      R"(poly1305|1password|\bs3|rfc-?\d{3,4}|iso-?\d{4,5})(\D|$))",
      kBytes};
  std::string rest(value);
  if (std::ranges::any_of(value, absl::ascii_isdigit)) RE2::GlobalReplace(&rest, *term, R"(term_\1\2)");
  return rest;
}

bool IsUsualPair(char first, char second) {
  // For each letter, those that often follow it in English words.
  static constexpr std::array<std::string_view, 26> kFollowers = {"bcdfgiklmnprstuvwxy",
                                                                  "aeilorsuy",
                                                                  "acehiklortuy",
                                                                  "adeiorsuy",
                                                                  "abcdefgilmnopqrstvwxy",
                                                                  "aefilortuy",
                                                                  "aeghilnorsu",
                                                                  "aeiortu",
                                                                  "abcdefglmnoprstvxz",
                                                                  "aeosu",
                                                                  "aeis",
                                                                  "adefilostuy",
                                                                  "abeimopsu",
                                                                  "acdefgiknostuvy",
                                                                  "abcdfgiklmnoprstuvw",
                                                                  "aehiloprstuy",
                                                                  "u",
                                                                  "acdegikmnorstuvy",
                                                                  "acehikopstuy",
                                                                  "acehiloprstuy",
                                                                  "abcdefgilmnprst",
                                                                  "aeio",
                                                                  "aehinors",
                                                                  "acept",
                                                                  "eimnopst",
                                                                  "aeio"};
  if (!absl::ascii_isalpha(first) || !absl::ascii_isalpha(second)) return false;
  if (absl::ascii_islower(first) && absl::ascii_isupper(second)) return false;
  return IsOneOf(absl::ascii_tolower(second), kFollowers[absl::ascii_tolower(first) - 'a']);
}

}  // namespace

bool IsPlaceholder(std::string_view value) {
  static const LazyRE2 stand_in = {
      R"(^(?:\$[A-Z_][A-Z0-9_]*$|\$[A-Za-z_]+(?:64|\d)?$|\$\d$|\$env:|\$[{(]|[<{\[]|#\{|%[(\w]\w*(?:%|\)s)?$|)"
      R"(%[sv]\W|%env\(|\*+$|@\w+@$|__\w+__$|\\\())"
      R"(|^(?:[A-Z0-9]+_)*(?:PASS(?:WORD|WD)?|PWD?|SECRET|TOKEN|KEY|VALUE|INSERT)(?:_[A-Z]+)*(?:_?\d)?$)"
      R"(|\$\{|\{\{|\{\w*\}|\.\.\.|\xE2\x80[\xA6\xA2]|\*\*\*|)"
      R"((?i:xxxx|^x+$|^your|[-_]your[-_]|[-_]here$|placeholder|redacted|^change[-_]?me$|^replace[-_]?me|)"
      R"(^(?:my|the)?[-_]?(?:pass(?:word|wd|phrase)?|pwd|pw|secret|token|(?:api[-_]?)?key)$|^my[-_]?(?:token|key)\d$))",
      kBytes};
  return value.empty() || PartialMatch(value, stand_in);
}

bool IsReference(std::string_view value) {
  static const LazyRE2 reference = {
      R"((?:~|\.\.?|\$\w+)/.*|(?:/[a-z0-9_.-]+)+/?|/(?:Users|home|etc|run|var|tmp|opt|mnt)/.*|[A-Za-z]:\\.*|)"
      R"([a-z][a-z0-9+]*://.*|(?:arn|env|file|vault):.*|projects/[\w-]+/.*|!(?:Ref|Sub|GetAtt|vault|secret|env)|)"
      R"([\w./-]+\.(?:pem|key|json|txt|ya?ml|toml|env|p12|pfx|jks|crt|gpg|md|html|py|[jt]sx?|go|rs|cc|h|sh)|)"
      R"((?i:true|false|null|nullptr|none|nil|undef(?:ined)?|defined?|yes|empty|blank|unset|required|optional|string|text|bytes|)"
      R"(bool(?:ean)?|number|integer|object|hidden|same|unchanged|unknown|missing|invalid|incorrect|expired|todo|)"
      R"(inherit|include|omit|same-origin|enabled|disabled|default|example|value|n?(?:var)?char2?|[bs]crypt|)"
      R"(yescrypt|pbkdf2\w*|scram-sha-\d+|plain(?:text)?|hashed|encrypted|prompt|stdin|files|compat|)"
      R"((?:u?int|float|base|sha|aes|utf|argon)-?\d+\w{0,2})(?:\?|\[\])?|0x[[:xdigit:]]{1,8}[uUlL]*|)"
      R"(//[\w-]+\..*|(?:required|nullable|sometimes)[|,].*|)"
      // How public keys start.
      R"((?:MFkwEw|MCowBQ|MIIBIjAN|MIGfMA0|AAAA[BC]3Nza).*)",
      kBytes};
  return FullMatch(value, reference);
}

bool IsCode(std::string_view value) {
  static const LazyRE2 code = {
      R"(^\$\w+(?:->|::|\[)|^[\w.]+\.[A-Z]\w*(?:Key|Token|Secret)$|^[a-z_]\w*(?:\.\w+)*\.[A-Z][A-Z0-9_]+$|)"
      R"(^[&*!@:]*[A-Za-z_$]\w*(?:(?:\??\.|->|::)#?[A-Za-z_]\w*)*(?:!?\(|[\[<{])|)"
      R"(^[&*!@]*[A-Za-z_][\w$]*(?:(?:\??\.|->|::)[#$]?[A-Za-z_]+\d?)+!?$|^[(&*:@!]+[A-Za-z_]*\d?$|^[(!]+\w*[(.]|)"
      R"(^[a-z_]\w*\.[A-Z][a-z]+\d+[A-Z][A-Za-z]+$|^[*&]*[()]|^[A-Za-z_.]+[*&]+$|\|\||&&|=>|==\w)",
      kBytes};
  // No expression has such a symbol in the middle of a word.
  static const LazyRE2 scrambled = {R"(\d.*[[:alnum:]][!@#$%^][[:alnum:]]|[[:alnum:]][!@#$%^][[:alpha:]]*\d)",
                                    kBytes};
  return PartialMatch(value, code) && !PartialMatch(value, scrambled);
}

bool IsVariableName(std::string_view value) {
  static const LazyRE2 identifier = {R"([A-Za-z_]+(?:\d|[Vv]\d[A-Z_][A-Za-z_]*|\$\d+)?)", kBytes};
  static const LazyRE2 programmed = {
      R"(_|\$|^[a-z]+[A-Z]|[a-z](?:Password|Secret|Token|Key|Str|String)|^(?i:pass(?:w(?:or)?d|phrase)?|pwd?|)"
      R"(secret|token|key|hash|val(?:ue)?|arg|param|input|field|str(?:ing)?|buf(?:fer)?|data|te?mp|res(?:p|ult)?|)"
      R"((?:new|old|user|raw)(?:pass|pwd?|password))\d?$)",
      kBytes};
  // Constants and types may have any digits.
  static const LazyRE2 declared = {R"([A-Z][A-Z\d]*(?:_[A-Z\d]+){2,}_[A-Z]+|\w+[a-z\d](?:Key|Token|Auth))",
                                   kBytes};
  if (FullMatch(value, declared)) return true;
  const std::string rest = WithoutTermDigits(value);
  return FullMatch(rest, identifier) && PartialMatch(rest, programmed);
}

bool IsSlug(std::string_view value) {
  static const LazyRE2 slug = {R"((?:[a-z]+\d{0,2}|\d+)(?:[-_./:]+(?:[a-z]+\d{0,2}|\d+))+)", kBytes};
  return FullMatch(WithoutTermDigits(value), slug);
}

bool IsLabel(std::string_view value) {
  static const std::string& nouns = *new std::string(
      "(?i:" + std::string(kPasswordNouns) +
      R"()|(?i:(?:^|[_.:-])(?:secret|token|key|pwd|pass)s?:?$)|^[a-z]+(?:[A-Z][a-z]+)*(?:Token|Key)$|)"
      R"(^[A-Z]+(?:_[A-Z]+)+$|^[^\x00-\x7F]+$)");
  static const LazyRE2 label = {nouns.c_str(), kBytes};
  return !IsMixed(WithoutTermDigits(value)) && PartialMatch(value, label);
}

bool IsDigest(std::string_view value) {
  static const LazyRE2 digest = {
      R"((?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:0x)?(?:[0-9a-f]{16}|[0-9a-f]{40})|[0-9a-f]{64}|)"
      R"(sha\d+[:-].*)",
      kBytes};
  return FullMatch(value, digest);
}

bool IsMixed(std::string_view value) {
  return std::ranges::any_of(value,
                             [](char c) { return absl::ascii_isdigit(c) || IsOneOf(c, "!@#$%^&*+="); });
}

bool LooksLikePassword(std::string_view value) {
  constexpr size_t kShortest = 6;
  if (value.size() < kShortest || value.find(' ') != std::string_view::npos || !IsMixed(value)) return false;
  static const LazyRE2 other = {
      R"([^[:alpha:]]*|[<>~]?\d[\d.,]*\+?(?:-\d*)?-?(?:[a-z]{1,5}|char\w*|digits?|[KMG]i?B)(?:-[a-z]+)*|)"
      R"(\w+(?:-\w+)*-[a-z]{3,}ed|[\d.,*]+[kKM%]?\**|[A-Za-z]+-\d{1,3}|[A-Z]+-[\d-]+|v?\d+(?:\.\d+)+\S*|v\d+(?:alpha|beta)\d*|\d{4}-\d\d-\d\d\S*|0x[[:xdigit:]]+|)"
      R"([\w.+-]+@[a-z][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}(?::\d+)?|)"
      R"([\w.-]+:\d+(?:[:-]\d+)?|[\w.@-]*(?:/[a-z_.-]+\d?)+(?:/[\w.-]*)?|--?[a-z].*|[A-Za-z_.-]+=[\w.-]*|)"
      R"([*@#&!+]*[A-Za-z_.-]+[!*+=]*|[@\w/.-]+@[\^~v]?\d+(?:\.\w+)+|.*&(?:[a-z]+|#\d+);.*)",
      kBytes};
  return !FullMatch(value, other) && IsMixed(WithoutTermDigits(value)) && !IsPlaceholder(value) &&
         !IsReference(value) && !IsCode(value);
}

bool LooksLikeStrongPassword(std::string_view value) {
  constexpr size_t kShortest = 8;
  if (value.size() < kShortest || !LooksLikePassword(value) || IsVariableName(value)) return false;
  const std::string rest = WithoutTermDigits(value);
  const bool symbol = rest.find_first_of("!@#$%^&*") != std::string::npos;
  return std::ranges::any_of(rest, absl::ascii_isdigit) && std::ranges::any_of(rest, absl::ascii_islower) &&
         (symbol || std::ranges::any_of(rest, absl::ascii_isupper));
}

bool LooksRandom(std::string_view value) {
  static const LazyRE2 alphabet = {R"([\w+/=.~:|%-]{16,})", kBytes};
  if (!FullMatch(value, alphabet)) return false;
  static const LazyRE2 hex = {
      R"((?:0x)?[[:xdigit:]]{16,}|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})", kBytes};
  const bool has_digit = std::ranges::any_of(value, absl::ascii_isdigit);
  if (FullMatch(value, hex)) return has_digit && std::ranges::any_of(value.substr(2), absl::ascii_isalpha);
  size_t pairs = 0;
  size_t unusual = 0;
  size_t run = 1;
  size_t longest_run = 0;
  for (size_t i = 1; i < value.size(); ++i) {
    const char a = value[i - 1];
    const char b = value[i];
    run = absl::ascii_isalnum(a) && absl::ascii_isalnum(b) ? run + 1 : 1;
    longest_run = std::max(longest_run, run);
    if (run == 1 || (absl::ascii_isdigit(a) && absl::ascii_isdigit(b))) continue;
    ++pairs;
    if (!IsUsualPair(a, b)) ++unusual;
  }
  // About 7 pairs in 10 are unusual in random text, and up to 3 in a name, or more if it is of abbreviations.
  const auto underscores = static_cast<size_t>(std::ranges::count(value, '_'));
  if (pairs < 8 || (underscores >= 3 && underscores * 8 >= value.size() && longest_run < 12)) return false;
  return longest_run >= 12 ? unusual * 100 >= pairs * 42 : has_digit && unusual * 100 >= pairs * 60;
}

}  // namespace remora::text
