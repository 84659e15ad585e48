#include "index-service/text/secrets/secret_rules.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "index-service/text/patterns.h"
#include "index-service/text/secrets/secret_heuristics.h"

namespace remora::text {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestName = 64;  // How far back from a match to read, which keeps the scan linear.

std::string_view Literal(const SecretMatch& match) { return IsPlaceholder(match.group) ? "" : match.group; }

// For prefixes that ordinary names have too, such as "sk-" and "hf_".
std::string_view Generated(const SecretMatch& match) {
  static const LazyRE2 run = {R"([A-Za-z0-9]{20})", kBytes};
  return LooksRandom(match.group) || PartialMatch(match.group, run) ? Literal(match) : "";
}

// Not the port and path before an '@' that belongs to the path or the query.
std::string_view UrlPassword(const SecretMatch& match) {
  static const LazyRE2 port = {R"(^(?:\d+|\$\w+|(?i:port))[/?#])", kBytes};
  return PartialMatch(match.group, port) ? "" : Literal(match);
}

std::string_view BearerValue(const SecretMatch& match) {
  return LooksRandom(match.group) && !IsCode(match.group) ? Literal(match) : "";
}

std::string_view HeaderValue(const SecretMatch& match) {
  const bool secret = (IsMixed(match.group) || LooksRandom(match.group)) && !IsCode(match.group);
  return secret ? Literal(match) : "";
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

struct Value {
  std::string_view text;
  bool quoted = false;
  bool ends_line = false;
  bool literal = false;  // It cannot be code, whatever it looks like.
};

// Whether `rest` goes on with a bare value after a ';', rather than with another setting or command.
bool ContinuesValue(std::string_view rest) {
  static const LazyRE2 continues = {R"(^;[^\s=;"'`\\]*[\d!@#%^&*][^\s=;"'`\\]*(?:$|[\s;"'`]))", kBytes};
  return PartialMatch(rest, continues);
}

// The value that `text` starts with. A bare one also ends at any of `stops`.
Value ReadValue(std::string_view text, std::string_view stops = "") {
  text = text.substr(0, kLongestValue);
  for (const std::string_view quote : {"\"", "'", "`", "\\\""}) {
    if (!text.starts_with(quote)) continue;
    text.remove_prefix(quote.size());
    size_t end = 0;
    while (end < text.size() && text[end] != '\n' && !text.substr(end).starts_with(quote)) {
      end += text[end] == '\\' ? 2 : 1;
    }
    if (end < text.size() && text[end] != '\n') return {.text = text.substr(0, end), .quoted = true};
    break;
  }
  size_t end = 0;
  while (end < text.size() && text[end] > ' ' && text[end] < '\x7F' && !IsOneOf(text[end], "\"'`,\\") &&
         !IsOneOf(text[end], stops) && (text[end] != ';' || ContinuesValue(text.substr(end)))) {
    ++end;
  }
  const bool ends_line = end == text.size() || IsOneOf(text[end], "\r\n");
  while (end > 0 && IsOneOf(text[end - 1], ".:)}?")) --end;
  return {.text = text.substr(0, end), .ends_line = ends_line};
}

// A bracket that its line never closes is a character of the value, and opens no placeholder.
Value WithoutStrayBracket(Value value, std::string_view rest) {
  constexpr std::string_view kOpeners = "<{[(";
  constexpr std::string_view kClosers = ">}])";
  const size_t bracket = value.text.empty() ? kNone : kOpeners.find(value.text.front());
  rest = rest.substr(0, kLongestValue);
  if (bracket != kNone && IsMixed(value.text) &&
      rest.substr(0, rest.find('\n')).find(kClosers[bracket]) == kNone)
    value.text.remove_prefix(1);
  return value;
}

bool CouldBeSecret(const Value& value) {
  constexpr size_t kShortest = 4;
  // In `"password: " + p + "\n"` the quotes are around what is not a string.
  if (value.text.size() < kShortest || IsOneOf(value.text.front(), " ,)")) return false;
  return !IsPlaceholder(value.text) && !IsReference(value.text) && !MentionsSecrets(value.text) &&
         (value.quoted || value.literal || !IsCode(value.text));
}

// Where the name that `text` ends with starts.
size_t StartOfName(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && text.size() - start < kLongestName &&
         (absl::ascii_isalnum(text[start - 1]) || IsOneOf(text[start - 1], "_-.")))
    --start;
  return start;
}

// A line of YAML or of a properties file, whose name starts at `start`.
bool IsSettingLine(const SecretMatch& match, size_t start, const Value& value) {
  const std::string_view lead = match.before.substr(0, start).substr(start - std::min(start, kLongestName));
  const size_t last = lead.find_last_not_of(" \t");
  return (last == kNone || lead[last] == '\n') && value.ends_line && match.group != " = " &&
         std::ranges::all_of(value.text, absl::ascii_islower);
}

bool IsDigestOfAKey(std::string_view name, std::string_view value) {
  static const LazyRE2 digest = {
      R"((?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{40}|[0-9a-f]{64})"};
  return (name.ends_with("key") || name.ends_with("Key")) && FullMatch(value, digest);
}

bool CouldBeKey(std::string_view value, bool is_data) {
  constexpr size_t kShortestKey = 6;
  return value.size() >= kShortestKey && value.find(' ') == kNone && (is_data || IsMixed(value));
}

// A comparison, a shell's ${PASSWORD:-default}, or a path or an ARN that has the word in it.
bool AssignsNothing(const SecretMatch& match, char opener) {
  return match.after.starts_with('=') ||
         (match.group == ":" && (IsOneOf(opener, "{/:") || match.after.starts_with(':')));
}

// The group is what stands between a name and its value.
std::string_view AssignedValue(const SecretMatch& match) {
  const size_t start = StartOfName(match.before);
  const std::string_view name = match.before.substr(start);
  const char opener = start == 0 ? '\n' : match.before[start - 1];
  if (AssignsNothing(match, opener)) return "";
  const NameKind name_kind = ClassifyName(name);
  if (name_kind == NameKind::kOrdinary) return "";
  Value value = ReadValue(match.after, IsOneOf(opener, "?&") ? "&#" : "");
  const bool variable = match.group == "=" && std::ranges::none_of(name, absl::ascii_islower);
  value.literal = variable && IsMixed(value.text) && value.text.find_first_of("([") == kNone;
  if (!CouldBeSecret(WithoutStrayBracket(value, match.after))) return "";
  if (LooksRandom(value.text))
    return name_kind == NameKind::kAmbiguous && IsDigestOfAKey(name, value.text) ? "" : value.text;
  // NAME=value, --name=value, ?name=value and ;Name=value; hold data, where `name = value` may be code.
  const bool data = variable || (match.group == "=" && (name.starts_with("-") || IsOneOf(opener, ";?&") ||
                                                        match.before.ends_with("Password")));
  if (name_kind == NameKind::kAmbiguous) return data && opener == ';' && name.size() == 3 ? value.text : "";
  if (name_kind == NameKind::kKey) return CouldBeKey(value.text, data) ? value.text : "";
  return value.quoted || data || IsSettingLine(match, start, value) || IsMixed(value.text) ? value.text : "";
}

// "--password hunter2": the group is the flag, with the space after it.
std::string_view FlagValue(const SecretMatch& match) {
  const NameKind name_kind = ClassifyName(match.group.substr(0, match.group.size() - 1));
  const Value value = ReadValue(match.after);
  if (name_kind == NameKind::kOrdinary || !CouldBeSecret(value) || value.text.starts_with('-')) return "";
  const bool secret = LooksRandom(value.text) || (name_kind != NameKind::kAmbiguous && IsMixed(value.text)) ||
                      (name_kind == NameKind::kPassword && value.quoted);
  return secret ? value.text : "";
}

// "my password is hunter2", but not "my password is too short".
std::string_view PasswordInProse(const SecretMatch& match) {
  static const LazyRE2 measure = {R"(\d{1,3}\+?-\w.*|.*-\d{1,3}|\w+\d-[a-z]+ed)", kBytes};
  const Value value = ReadValue(match.after);
  if (!CouldBeSecret(value) || IsCode(value.text) || FullMatch(value.text, measure)) return "";
  std::string_view word = value.text;
  while (word.ends_with('!') || word.ends_with('*')) word.remove_suffix(1);
  return IsMixed(word) || (value.quoted && !match.after.starts_with('`')) ? value.text : "";
}

std::string_view KeyInProse(const SecretMatch& match) {
  const Value value = ReadValue(match.after);
  return CouldBeSecret(value) && LooksRandom(value.text) ? value.text : "";
}

std::string_view CommandPassword(const SecretMatch& match) {
  const Value value = ReadValue(match.after);
  return CouldBeSecret(value) ? value.text : "";
}

constexpr auto kRules = std::to_array<SecretRule>({
    {"private_key", R"((-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----))", KeyBlock},
    {"token",
     R"((?:\b|\\[nt])((?:AKIA|ASIA)[A-Z0-9]{16}\b|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|)"
     R"(gl(?:pat|rt|dt|ptt)-[\w-]{20,}|xox[abeprs]-\d[A-Za-z0-9-]{9,}|xapp-\d-[A-Za-z0-9-]{10,}|)"
     R"([sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/=]{20,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|)"
     R"(GOCSPX-[\w-]{20,}|sk-(?:ant|proj|svcacct)-[\w-]{20,}|pypi-AgE[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|)"
     R"(do[opr]_v1_[0-9a-f]{40,}|shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}|dckr_pat_[\w-]{20,}|)"
     R"(AGE-SECRET-KEY-1[A-Z0-9]{40,}|eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*))",
     Literal},
    {"token",
     R"((?:^|[^\w/.-]|\\[nt])((?:sk-|xai-|pplx-|tskey-|hvs\.|gsk_|hf_|npm_|r8_|sbp_|glsa_|lin_api_|ntn_|)"
     R"(sntry[su]_|sb_secret_)[\w-]{20,}))",
     Generated},
    {"token", R"((?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,}))", Generated},
    {"token", R"((?:\b|bot|\\[nt])(\d{8,10}:AA[\w-]{30,}))", Literal},
    {"token", R"((?i)authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:bearer|basic|token) +([\w+/=.~|-]{8,}))",
     HeaderValue},
    {"token", R"((?i)\bbearer +([\w+/=.~|-]{15,}[\w=]))", BearerValue},
    {"token", R"((?i)[?&](?:sig|x-amz-signature)=([\w%+/=-]{20,}))", Literal},
    {"password", R"(\w://[^\s:/@"'<>\[]*:([^\s/"<>]+|[^\s"<>@:]+)@[\w\[$<{])", UrlPassword},
    {"password", R"((\bredis-cli(?: +-[\w-]+(?: +[\w.:-]+)?){0,6} (?:-a|--pass) ))", CommandPassword},
    {"password", R"(\bcurl\b[^\n|;]{0,80}? (?:-u ?|--user[ =])["']?[\w.@-]+:([^\s"'`]+))", Literal},
    {"password", R"((\bmysql(?:dump|admin)?(?: +-[\w=.-]+(?: +[\w.]+)?){0,6} -p|\bsshpass -p ?))",
     CommandPassword},
    {"password", R"((?i)\b((?:identified by|(?:with|encrypted|login) password) )')", CommandPassword},
    {"password",
     R"((?i)(?:passw(?:or)?d|pass_?phrase|pass|pwd)((?:\\?["']\]?|\*\*)?[ \t]*(?::=|=>|=|:(?:\*\*)?)[ \t]*))",
     AssignedValue},
    {"token",
     R"((?i)(?:secret|token|key|key_base|auth|credentials?)((?:\\?["']\]?|\*\*)?[ \t]*(?::=|=>|=|:(?:\*\*)?)[ \t]*))",
     AssignedValue},
    {"password", R"((--(?:[a-z]+-){0,3}(?:password|passwd|passphrase) ))", FlagValue},
    {"token", R"((--(?:[a-z]+-){0,3}(?:secret|token|key|apikey) ))", FlagValue},
    {"password",
     R"((?i)(\b(?:password|passphrase|passcode)(?: (?:for|of|to|on)(?: [\w.@-]+){1,4})? (?:is|was)(?: now)?:? |)"
     R"(\b(?:set|changed?|reset) (?:\w+ ){1,3}password to |)"
     // The Japanese and the Chinese for "the password is", as bytes.
     "(?:パスワード(?:は|：)|密码(?:是|为|：)) ?)",
     PasswordInProse},
    {"token",
     R"((?i)\b((?:(?:api|access|secret) key|token|secret)(?: (?:for|of)(?: [\w.@-]+){1,4})? (?:is|was):? |api key:? ))",
     KeyInProse},
});

}  // namespace

std::span<const SecretRule> SecretRules() { return kRules; }

}  // namespace remora::text
