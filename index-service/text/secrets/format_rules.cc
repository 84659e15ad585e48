// Formats that have a place for a secret: key blocks, URLs, HTTP headers and some files.
#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>

#include "index-service/text/secrets/base64_text.h"
#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secret_rules.h"
#include "index-service/text/secrets/secret_values.h"
#include "index-service/text/stop_words.h"

namespace remora::text {
namespace {

std::string_view Literal(const SecretMatch& match) { return IsPlaceholder(match.group) ? "" : match.group; }

std::string_view IfRandom(const SecretMatch& match) {
  return LooksRandom(match.group) && !IsCode(match.group) ? Literal(match) : "";
}

std::string_view IfLikePassword(const SecretMatch& match) {
  return LooksLikePassword(match.group) ? match.group : "";
}

std::string_view KeyBlock(const SecretMatch& match) {
  // Line breaks may be escaped, or lost, and lines may be quoted or commented.
  static const LazyRE2 body = {
      R"(^(?:(?:[\s"'+,>#]|\\+[nr])*(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}){0,3})"
      R"((?:(?:[\s"'+,>#]|\\+[nr])*(?:[A-Za-z0-9+/=]|\\/){20,})+)"
      R"((?:(?:(?:[\s"'+,>#.]|\\+[nr])+[A-Za-z0-9+/=]{1,19}){0,2}(?:[\s"'+,>#.]|\\+[nr])*)"
      R"(-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|(?:\r?\n|\\n)[A-Za-z0-9+/=]{1,19}$)?)",
      kBytes};
  re2::StringPiece found;
  if (!body->Match({match.after.data(), match.after.size()}, 0, match.after.size(), RE2::ANCHOR_START, &found,
                   1)) {
    return "";
  }
  return {match.group.data(), match.group.size() + found.size()};
}

// Whether `piece`, which stands between two '@' of a URL, starts with its host. Only on the web does a path
// hold an '@', so only there is a bare name taken for one.
bool StartsWithHost(std::string_view piece, bool on_web) {
  static const LazyRE2 host = {
      R"(^(?:[\w-]+(?:\.[\w-]+)*(?:\.[a-z]{2,}|:\d+)|\d+(?:\.\d+){3}|localhost)[/?#,;)]|^[\[${(/]|\?\w+=|://)",
      kBytes};
  static const LazyRE2 name = {R"(^[a-z][a-z\d_-]*/)", kBytes};
  return PartialMatch(piece, host) || (on_web && PartialMatch(piece, name));
}

// Not the port and path before an '@' that belongs to the path or the query. It goes on to the '@' before the
// host, since people do not escape their passwords.
std::string_view UrlPassword(const SecretMatch& match) {
  static const LazyRE2 port = {R"(^(?:\d+|\$\w+|(?i:port))[/?#]|^x-oauth-basic$)", kBytes};
  static const LazyRE2 web = {R"((?:https?|ssh|git)://[^/]*$)", kBytes};
  constexpr size_t kLongestRest = 128;
  if (PartialMatch(match.group, port) || IsPlaceholder(match.group)) return "";
  std::string_view rest = match.after.substr(0, kLongestRest);
  rest = rest.substr(0, rest.find_first_of(" \t\r\n\"'`<>"));
  size_t end = 0;
  for (size_t next = rest.find('@', 1); next != std::string_view::npos; next = rest.find('@', end + 1)) {
    if (StartsWithHost(rest.substr(end + 1, next - end - 1), PartialMatch(Tail(match.before), web))) break;
    end = next;
  }
  return {match.group.data(), match.group.size() + end};
}

// user:password@host. Addresses, images and packages have that shape too, so the word before the colon must
// not announce one, and a weak password counts only before a host that takes no mail.
std::string_view PasswordBeforeHost(const SecretMatch& match) {
  static const LazyRE2 announces = {
      R"((?i)\b(?:mailto|sips?|xmpp|acct|smtp|e?-?mail|from|to|cc|author|npm|jsr|group|serviceaccount|id):$)",
      kBytes};
  static const LazyRE2 version = {R"(@(?:sha\d+:|latest\b|v?\d+(?:\.\d+){0,2}(?:$|[^\w.])))", kBytes};
  static const LazyRE2 server = {
      R"(@(?:\d+(?:\.\d+){3}|[\w.-]+\.(?:internal|local|lan|corp|svc)\b|[\w.-]*(?:db|sql|postgres|redis|mongo|rds)\b))",
      kBytes};
  if (PartialMatch(Tail(match.before), announces) || StartsWith(match.after, version)) return "";
  if (StartsWith(match.after, server) && !IsSlug(match.group)) return IfLikePassword(match);
  return LooksLikeStrongPassword(match.group) ? match.group : "";
}

std::string_view HeaderValue(const SecretMatch& match) {
  const bool secret = (IsMixed(match.group) || LooksRandom(match.group)) && !IsCode(match.group);
  return secret ? Literal(match) : "";
}

// Any cookie may be the session's, whatever it is called. The group is the list of them.
void CookieValues(const SecretMatch& match, std::vector<Secret>& secrets) {
  static const LazyRE2 session = {R"((?i)sess|sid$|auth|token|jwt|remember|login)", kBytes};
  ForEachPiece(match.group, "; ", [&](std::string_view cookie) {
    const size_t equals = cookie.find('=');
    if (equals == std::string_view::npos) return;
    const std::string_view value = cookie.substr(equals + 1);
    const bool named = PartialMatch(cookie.substr(0, equals), session) && value.size() >= 8 && IsMixed(value);
    if ((named || LooksRandom(value)) && !IsPlaceholder(value)) secrets.push_back({value, kTokenKind});
  });
}

// host:port:database:user:password. A compiler's message can have that shape, but not PostgreSQL's port.
std::string_view PgpassField(const SecretMatch& match) {
  static const LazyRE2 usual_port = {R"(:(?:[56]43\d|\*):[^:]+:[^:]+:$)", kBytes};
  return PartialMatch(Tail(match.before), usual_port) ? Literal(match) : IfLikePassword(match);
}

// The lists that such phrases are drawn from have few function words, and a sentence has many.
std::string_view RecoveryPhrase(const SecretMatch& match) {
  int function_words = 0;
  ForEachPiece(match.group, " ", [&](std::string_view word) { function_words += IsStopWord(word) ? 1 : 0; });
  const bool quoted = match.before.ends_with('"') || match.before.ends_with('\'');
  return quoted || function_words <= 2 ? match.group : "";
}

// Decoding shortens text by a quarter, so even base64 within base64 takes linear time.
void EncodedSecret(const SecretMatch& match, std::vector<Secret>& secrets) {
  const std::string decoded = DecodeBase64Text(match.group);
  const std::vector<Secret> inside = FindSecrets(decoded);
  if (inside.empty()) return;
  static const LazyRE2 last_line = {
      R"(\r?\n[ \t]*(?:[[:alnum:]+/]{4})*[[:alnum:]+/]{2}[[:alnum:]+/=]{2}(?m:$))", kBytes};
  std::string_view rest = match.after;
  if (IsOneOf('\n', match.group) && !match.group.ends_with('=')) Skip(rest, last_line);
  const std::string_view encoded = {match.group.data(),
                                    match.group.size() + match.after.size() - rest.size()};
  secrets.push_back({encoded, inside.front().kind});
}

// Whether the manifest that has its data between `before` and `after` is a Kubernetes Secret. kubectl puts
// the kind straight after the data, and people put it before.
bool IsSecretManifest(std::string_view before, std::string_view after) {
  static const LazyRE2 kind = {R"([\s,]*"?kind"?: *"?)", kBytes};
  static const LazyRE2 secret = {R"(Secret\b)", kBytes};
  if (Skip(after, kind)) return StartsWith(after, secret);
  before = Tail(before, 1000);
  const size_t last = before.rfind("kind");
  if (last == std::string_view::npos) return false;
  before.remove_prefix(last);
  return before.find("\n---") == std::string_view::npos && Skip(before, kind) && StartsWith(before, secret);
}

void AddManifestValues(std::string_view entries, bool encoded, std::vector<Secret>& secrets) {
  static const LazyRE2 key = {R"(\s*"?[\w.-]+"?:[ \t]*["']?)", kBytes};
  static const LazyRE2 base64 = {R"((?:[[:alnum:]+/]{4})*[[:alnum:]+/]{2}[[:alnum:]+/=]{2})", kBytes};
  ForEachPiece(entries, "\n,{}", [&](std::string_view entry) {
    if (!Skip(entry, key)) return;
    const std::string_view value = entry.substr(0, entry.find_first_of("\"' \r"));
    const bool secret = encoded ? FullMatch(value, base64) : LooksLikePassword(value) || LooksRandom(value);
    if (secret && CouldBeSecret({.text = value})) secrets.push_back({value, kPasswordKind});
  });
}

// The group is the line that opens the data.
void YamlSecretData(const SecretMatch& match, std::vector<Secret>& secrets) {
  const size_t indent = match.group.find_first_not_of(' ');
  size_t end = 0;
  while (end < match.after.size()) {
    const std::string_view start = match.after.substr(end, indent + 1);
    if (start.find_first_not_of(' ') != std::string_view::npos) break;
    end = std::min(match.after.find('\n', end), match.after.size() - 1) + 1;
  }
  if (IsSecretManifest(match.before, match.after.substr(end)))
    AddManifestValues(match.after.substr(0, end), match.group[indent] == 'd', secrets);
}

void JsonSecretData(const SecretMatch& match, std::vector<Secret>& secrets) {
  if (IsSecretManifest(match.before, match.after))
    AddManifestValues(match.group, match.group.starts_with("\"data"), secrets);
}

}  // namespace

std::vector<SecretRule> FormatRules() {
  return {
      {R"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)", As<kPrivateKeyKind, KeyBlock>},
      // PuTTY's key files, and JSON Web Keys.
      {R"(Private-Lines: \d+\s+([[:alnum:]+/=]{20,}(?:\r?\n[[:alnum:]+/=]{8,})*))",
       As<kPrivateKeyKind, Literal>},
      {R"re("(?:d|p|q|dp|dq|qi)": ?"([\w-]{42,})")re", As<kPrivateKeyKind, IfRandom>},
      // The marks are "-----BEGIN", "apiVersion", "eyJ" and the start of JSON, and "://" at any offset.
      {R"([[:alnum:]+/]*(?:LS0tLS1CRUdJT|YXBpVmVyc2lvbj|ZXlK|eyJ|ew[o0]|Oi8v|ovL|6Ly)[[:alnum:]+/]{8,})"
       R"((?:\r?\n[ \t]*[[:alnum:]+/]{60,})*=*)",
       EncodedSecret},
      {R"((?m)^ {0,8}(?:data|stringData):[ \t]*\r?\n)", YamlSecretData},
      {R"re("(?:data|stringData)": ?\{[^{}]*\})re", JsonSecretData},

      {R"((?i)authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:bearer|basic|token|api-?key|bot|ssws) +([\w+/=.~|-]{8,}))",
       As<kTokenKind, HeaderValue>},
      {R"((?i)\bbearer +([\w+/=.~|%-]{15,}[\w=]))", As<kTokenKind, IfRandom>},
      {R"((?:(?i:cookie)["']?(?:: ?| ?= ?|, ?)|--cookie[ =]| -b )["']?)"
       R"(([\w.-]+=[\w%+/=.~:|-]*(?:; ?[\w.-]+(?:=[\w%+/=.~:|$-]*)?)*))",
       CookieValues},

      // The dashboard's own address is of this form.
      {R"(#token=([[:xdigit:]]{6,})\b)", As<kTokenKind, Literal>},
      {R"((?i)[?&](?:sig|signature|x-(?:amz|goog)-signature)=([\w%+/=-]{20,}))", As<kTokenKind, Literal>},
      {R"(://([\w%=-]{20,})(?::|:x-oauth-basic)?@[\w\[])", As<kTokenKind, IfRandom>},
      {R"(\w://[^\s:/@"'<>\[]*(?:@[\w.-]+)?:([^\s/"<>]+|[^\s"<>@:]+)@[\w\[$<{(/])",
       As<kPasswordKind, UrlPassword>},
      // Without a scheme: Go's MySQL driver, Oracle's JDBC driver, and user:password@host:port.
      {R"(\w:([^\s:/"'`]+)@(?:tcp[46]?|unix|cloudsql)?\([\w/.:-]+\)/)", As<kPasswordKind, Literal>},
      {R"(jdbc:oracle:\w+:\w+/([^\s/"'`]+)@)", As<kPasswordKind, Literal>},
      {R"(\w:([^\s:/"'`]+)@(?:[\w.-]+:\d{2,5}|localhost|127\.0\.0\.1)\b)", As<kPasswordKind, IfLikePassword>},
      {R"((?:^|[\s"'`(=])[A-Za-z][\w.-]*:([^\s:/"'`<>]*[^\s:/"'`<>@])@[a-z\d])",
       As<kPasswordKind, PasswordBeforeHost>},

      {R"([\w*]:(?:\d{4,5}|\*):[A-Za-z_*][\w*-]*:[A-Za-z_*][\w*.@-]*:([^\s:"'`]{4,})(?:$|[\s"'`]))",
       As<kPasswordKind, PgpassField>},
      // ODBC puts braces around a password that has symbols.
      {R"(;(?i:password|pwd)=\{([^\s{}]+)\})", As<kPasswordKind, IfLikePassword>},
      // .netrc
      {R"(\b(?:machine\s+\S+|default)\s+login\s+\S+\s+password[ \t]+([^\s"'`\\]{4,}))",
       As<kPasswordKind, Literal>},
      // A wallet's recovery phrase.
      {R"((?i:mnemonic|(?:seed|recovery)[ _-]?(?:phrase|words))\w*(?: is)?["':= \n]+([a-z]{3,8}(?: [a-z]{3,8}){11,23})\b)",
       As<kPrivateKeyKind, RecoveryPhrase>},
  };
}

}  // namespace remora::text
