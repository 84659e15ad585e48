#include "index-service/text/secrets.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>
#include <vector>

namespace remora::text {
namespace {

constexpr std::string_view kRedacted = "[redacted]";
constexpr size_t kNone = std::string_view::npos;
// Bounds on the work done by hand around a match, which keep the whole linear.
constexpr size_t kLongestName = 64;
constexpr size_t kLongestValue = 200;  // A longer one is judged by its start.

// Every pattern is ASCII, so matching bytes is exact, and works on malformed UTF-8 too.
constexpr RE2::CannedOptions kBytes = RE2::Latin1;

bool Holds(std::string_view text, const LazyRE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, *pattern);
}

bool Is(std::string_view text, const LazyRE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, *pattern);
}

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
bool IsAlnum(char c) { return IsDigit(c) || IsUpper(c) || IsLower(c); }
char Lower(char c) { return IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c; }
bool IsOneOf(char c, std::string_view set) { return set.find(c) != kNone; }

// ---- Names ----

enum class Name : uint8_t {
  kOrdinary,
  kAmbiguous,  // "token", "STRIPE_KEY": the value decides.
  kKey,        // "api_key": made by a machine.
  kPassword,   // "password": made by a person, so it may be any word.
};

Name Classify(std::string_view name) {
  std::string words;  // "dbPassword" and "DB_PASSWORD" both become "db password".
  char before = ' ';
  for (const char c : name) {
    if (IsUpper(c) && IsLower(before)) words += ' ';
    words += IsAlnum(c) ? Lower(c) : ' ';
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
  if (Holds(words, flag) || Holds(words, harmless)) return Name::kOrdinary;
  if (Holds(words, password)) return Name::kPassword;
  if (Holds(words, key)) return Name::kKey;
  return Holds(words, ambiguous) ? Name::kAmbiguous : Name::kOrdinary;
}

// ---- Values ----

// What people write where a secret would go.
bool IsPlaceholder(std::string_view value) {
  static const LazyRE2 stand_in = {
      R"(^(?:\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|\$\d$|\$env:|\$[{(]|[<{\[]|#\{|%[(\w]\w*(?:%|\)s)?$|%s\W|\*+$|)"
      R"([A-Z]+(?:_[A-Z0-9]+)+$)|\$\{|\{\{|\.\.\.|\xE2\x80[\xA6\xA2]|\*\*\*|\[redacted\]|)"
      R"((?i:xxxx|^x+$|^your|[-_]your[-_]|[-_]here$|placeholder|redacted|^change[-_]?me$|^replace[-_]?me|)"
      R"(^(?:my|the)?[-_]?(?:pass(?:word|wd)?|pwd|pw|secret|token|(?:api[-_]?)?key)$))",
      kBytes};
  return value.empty() || Holds(value, stand_in);
}

// Says where a secret is kept, or what sort of thing it is.
bool IsReference(std::string_view value) {
  static const LazyRE2 reference = {
      R"((?:~|\.\.?)/.*|(?:/[a-z0-9_.-]+)+/?|/(?:Users|home|etc|run|var|tmp|opt|mnt)/.*|[A-Za-z]:\\.*|)"
      R"([a-z][a-z0-9+]*://.*|arn:.*|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12|crt|gpg)|)"
      R"((?i:true|false|null|none|nil|undefined|yes|empty|blank|unset|required|optional|string|text|bytes|)"
      R"(bool(?:ean)?|number|object|hidden|same|unchanged|unknown|missing|invalid|incorrect|expired|todo|)"
      R"(inherit|include|enabled|disabled|default|example|value|(?:u?int|float|base|sha|aes|utf|argon)-?\d+\w{0,2}))",
      kBytes};
  return Is(value, reference);
}

bool IsCode(std::string_view value) {
  static const LazyRE2 code = {
      R"(^\$\w+(?:->|::|\[)|^[\w.]+\.[A-Z]\w*(?:Key|Token|Secret)$|)"
      R"(^[&*!@:]*[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?:!?\(|[\[<{])|)"
      R"(^[&*!@]*[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]+\d?)+!?$|^[(&*:@!][A-Za-z_]*$|^\()",
      kBytes};
  return Holds(value, code);
}

// A label, or the name of a variable: "Enter your password", "new_password2".
bool SpeaksOfSecrets(std::string_view value) {
  static const LazyRE2 speaks = {
      R"((?:^|[ _.-])(?i:passw(?:or)?d|secret|token|key|pwd|required|must|invalid)s?\d?(?:$|[ _.])|)"
      R"([a-z](?:Password|Secret|Token|Key)|^Secret[A-Z]|^password\d$)",
      kBytes};
  static const LazyRE2 wordy = {R"([A-Za-z_.-]+\d?|.* .*)", kBytes};
  return Is(value, wordy) && Holds(value, speaks);
}

// Has more than the letters of a word or an identifier.
bool IsMixed(std::string_view value) {
  return std::ranges::any_of(value, [](char c) { return IsDigit(c) || IsOneOf(c, "!@#$%^&*+="); });
}

// Changes between digits, capitals and small letters more often than names do.
bool LooksRandom(std::string_view value) {
  static const LazyRE2 alphabet = {R"([\w+/=.~:|-]{16,})", kBytes};
  if (!Is(value, alphabet)) return false;
  size_t changes = 0;
  for (size_t i = 1; i < value.size(); ++i) {
    const char a = value[i - 1];
    const char b = value[i];
    if (IsAlnum(a) && IsAlnum(b) && (IsDigit(a) != IsDigit(b) || (IsLower(a) && IsUpper(b)))) ++changes;
  }
  return changes * 5 >= value.size();
}

// ---- Finders: each is given a match of its pattern, and answers with the secret there, or nothing ----

struct Match {
  std::string_view before;  // All the text before the pattern's group.
  std::string_view group;
  std::string_view after;  // All the text after it.
};

std::string_view Literal(const Match& match) { return IsPlaceholder(match.group) ? "" : match.group; }

// For prefixes that ordinary names have too, such as "sk-" and "hf_".
std::string_view Generated(const Match& match) {
  static const LazyRE2 run = {R"([A-Za-z0-9]{20})", kBytes};
  return LooksRandom(match.group) || Holds(match.group, run) ? Literal(match) : "";
}

// Not the port and path before an '@' that belongs to the path or the query.
std::string_view UrlPassword(const Match& match) {
  static const LazyRE2 port = {R"(^(?:\d+|\$\w+|(?i:port))[/?#])", kBytes};
  return Holds(match.group, port) ? "" : Literal(match);
}

std::string_view BearerValue(const Match& match) {
  return LooksRandom(match.group) && !IsCode(match.group) ? Literal(match) : "";
}

std::string_view HeaderValue(const Match& match) {
  const bool secret = (IsMixed(match.group) || LooksRandom(match.group)) && !IsCode(match.group);
  return secret ? Literal(match) : "";
}

std::string_view KeyBlock(const Match& match) {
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
  return Holds(rest, continues);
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
  const size_t sort = value.text.empty() ? kNone : kOpeners.find(value.text.front());
  rest = rest.substr(0, kLongestValue);
  if (sort != kNone && IsMixed(value.text) && rest.substr(0, rest.find('\n')).find(kClosers[sort]) == kNone)
    value.text.remove_prefix(1);
  return value;
}

bool CouldBeSecret(const Value& value) {
  constexpr size_t kShortest = 4;
  // In `"password: " + p + "\n"` the quotes are around what is not a string.
  if (value.text.size() < kShortest || IsOneOf(value.text.front(), " ,)")) return false;
  return !IsPlaceholder(value.text) && !IsReference(value.text) && !SpeaksOfSecrets(value.text) &&
         (value.quoted || value.literal || !IsCode(value.text));
}

// Where the name that `text` ends with starts.
size_t StartOfName(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && text.size() - start < kLongestName &&
         (IsAlnum(text[start - 1]) || IsOneOf(text[start - 1], "_-.")))
    --start;
  return start;
}

// A line of YAML or of a properties file, whose name starts at `start`.
bool IsSettingLine(const Match& match, size_t start, const Value& value) {
  const std::string_view lead = match.before.substr(0, start).substr(start - std::min(start, kLongestName));
  const size_t last = lead.find_last_not_of(" \t");
  return (last == kNone || lead[last] == '\n') && value.ends_line && match.group != " = " &&
         std::ranges::all_of(value.text, IsLower);
}

bool IsDigestOfAKey(std::string_view name, std::string_view value) {
  static const LazyRE2 digest = {
      R"((?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{40}|[0-9a-f]{64})"};
  return (name.ends_with("key") || name.ends_with("Key")) && Is(value, digest);
}

bool CouldBeKey(std::string_view value, bool is_data) {
  constexpr size_t kShortestKey = 6;
  return value.size() >= kShortestKey && value.find(' ') == kNone && (is_data || IsMixed(value));
}

// A comparison, a shell's ${PASSWORD:-default}, or a path or an ARN that has the word in it.
bool AssignsNothing(const Match& match, char opener) {
  return match.after.starts_with('=') ||
         (match.group == ":" && (IsOneOf(opener, "{/:") || match.after.starts_with(':')));
}

// The group is what stands between a name and its value.
std::string_view AssignedValue(const Match& match) {
  const size_t start = StartOfName(match.before);
  const std::string_view name = match.before.substr(start);
  const char opener = start == 0 ? '\n' : match.before[start - 1];
  if (AssignsNothing(match, opener)) return "";
  const Name sort = Classify(name);
  if (sort == Name::kOrdinary) return "";
  Value value = ReadValue(match.after, IsOneOf(opener, "?&") ? "&#" : "");
  const bool variable = match.group == "=" && std::ranges::none_of(name, IsLower);
  value.literal = variable && IsMixed(value.text) && value.text.find_first_of("([") == kNone;
  if (!CouldBeSecret(WithoutStrayBracket(value, match.after))) return "";
  if (LooksRandom(value.text))
    return sort == Name::kAmbiguous && IsDigestOfAKey(name, value.text) ? "" : value.text;
  // NAME=value, --name=value, ?name=value and ;Name=value; hold data, where `name = value` may be code.
  const bool data = variable || (match.group == "=" && (name.starts_with("-") || IsOneOf(opener, ";?&") ||
                                                        match.before.ends_with("Password")));
  if (sort == Name::kAmbiguous) return data && opener == ';' && name.size() == 3 ? value.text : "";
  if (sort == Name::kKey) return CouldBeKey(value.text, data) ? value.text : "";
  return value.quoted || data || IsSettingLine(match, start, value) || IsMixed(value.text) ? value.text : "";
}

// "--password hunter2": the group is the flag, with the space after it.
std::string_view FlagValue(const Match& match) {
  const Name sort = Classify(match.group.substr(0, match.group.size() - 1));
  const Value value = ReadValue(match.after);
  if (sort == Name::kOrdinary || !CouldBeSecret(value) || value.text.starts_with('-')) return "";
  const bool secret = LooksRandom(value.text) || (sort != Name::kAmbiguous && IsMixed(value.text)) ||
                      (sort == Name::kPassword && value.quoted);
  return secret ? value.text : "";
}

// "my password is hunter2", but not "my password is too short".
std::string_view ToldPassword(const Match& match) {
  static const LazyRE2 measure = {R"(\d{1,3}\+?-\w.*|.*-\d{1,3}|\w+\d-[a-z]+ed)", kBytes};
  const Value value = ReadValue(match.after);
  if (!CouldBeSecret(value) || IsCode(value.text) || Is(value.text, measure)) return "";
  std::string_view word = value.text;
  while (word.ends_with('!') || word.ends_with('*')) word.remove_suffix(1);
  return IsMixed(word) || (value.quoted && !match.after.starts_with('`')) ? value.text : "";
}

std::string_view ToldKey(const Match& match) {
  const Value value = ReadValue(match.after);
  return CouldBeSecret(value) && LooksRandom(value.text) ? value.text : "";
}

std::string_view CommandPassword(const Match& match) {
  const Value value = ReadValue(match.after);
  return CouldBeSecret(value) ? value.text : "";
}

struct Rule {
  std::string_view kind;
  const char* pattern;  // Has one group.
  std::string_view (*find)(const Match&);
};

// Where two rules find the same secret, the earlier one names it.
constexpr auto kRules = std::to_array<Rule>({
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
     ToldPassword},
    {"token",
     R"((?i)\b((?:(?:api|access|secret) key|token|secret)(?: (?:for|of)(?: [\w.@-]+){1,4})? (?:is|was):? |api key:? ))",
     ToldKey},
});

struct Secret {
  size_t begin = 0;
  size_t end = 0;
  std::string_view kind;
};

class Scanner {
 public:
  Scanner() : any_(Options(), RE2::UNANCHORED) {
    for (const Rule& rule : kRules) {
      patterns_.emplace_back(rule.pattern, Options());
      any_.Add(rule.pattern, nullptr);
    }
    any_.Compile();
  }

  // In order of their starts. They may overlap.
  std::vector<Secret> Find(std::string_view text) const {
    std::vector<int> rules;
    RE2::Set::ErrorInfo error{};
    if (!any_.Match({text.data(), text.size()}, &rules, &error) && error.kind != RE2::Set::kNoError) {
      rules.resize(kRules.size());
      std::iota(rules.begin(), rules.end(), 0);
    }
    std::ranges::sort(rules);
    std::vector<Secret> secrets;
    for (const int rule : rules) Apply(static_cast<size_t>(rule), text, secrets);
    std::ranges::stable_sort(secrets, {}, &Secret::begin);
    return secrets;
  }

 private:
  static RE2::Options Options() {
    RE2::Options options(kBytes);
    options.set_log_errors(false);
    return options;
  }

  void Apply(size_t rule, std::string_view text, std::vector<Secret>& secrets) const {
    std::array<re2::StringPiece, 2> groups;
    size_t position = 0;
    while (patterns_[rule].Match({text.data(), text.size()}, position, text.size(), RE2::UNANCHORED,
                                 groups.data(), groups.size())) {
      const auto start = static_cast<size_t>(groups[1].data() - text.data());
      position = start + groups[1].size();
      const std::string_view secret = kRules[rule].find({.before = text.substr(0, start),
                                                         .group = text.substr(start, groups[1].size()),
                                                         .after = text.substr(position)});
      if (secret.empty()) continue;
      const auto begin = static_cast<size_t>(secret.data() - text.data());
      size_t end = begin + secret.size();
      if (end >= position + kLongestValue) {
        while (end < text.size() && (IsAlnum(text[end]) || IsOneOf(text[end], "+/=_.-"))) ++end;
      }
      secrets.push_back({.begin = begin, .end = end, .kind = kRules[rule].kind});
      position = std::max(position, end);
    }
  }

  RE2::Set any_;  // Says in one pass which rules are worth trying.
  std::deque<RE2> patterns_;
};

// Returns whether there was anything to redact.
bool Redact(std::string& text, SecretCounts& counts) {
  static const Scanner& scanner = *new Scanner;
  const std::vector<Secret> secrets = scanner.Find(text);
  if (secrets.empty()) return false;
  std::string kept;
  size_t position = 0;
  for (const Secret& secret : secrets) {
    if (secret.begin >= position) {
      kept.append(text, position, secret.begin - position).append(kRedacted);
      ++counts[std::string(secret.kind)];
    }
    position = std::max(position, secret.end);
  }
  text = std::move(kept.append(text, position));
  return true;
}

bool EndsWithTag(std::string_view text, std::string_view tag) {
  return text.size() >= tag.size() &&
         std::ranges::equal(text.substr(text.size() - tag.size()), tag, {}, Lower);
}

// Tags are looked for in what has been kept, so that removing one span cannot put a new tag together.
void RemovePrivateSpans(std::string& text, SecretCounts& counts) {
  constexpr std::string_view kOpen = "<private>";
  constexpr std::string_view kClose = "</private>";
  static const LazyRE2 opens = {"(?i)<private>", kBytes};
  if (!Holds(text, opens)) return;
  static const LazyRE2 closes = {"(?i)</private>", kBytes};
  const bool closed = Holds(text, closes);
  std::string kept;
  size_t depth = 0;
  size_t span_start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    kept += text[i];
    if (text[i] != '>') continue;
    if (EndsWithTag(kept, kOpen)) {
      const char before = kept.size() > kOpen.size() ? kept[kept.size() - kOpen.size() - 1] : ' ';
      const bool only_named = before == '`' && text[i + 1] == '`';
      const bool type_argument = !closed && IsAlnum(before) && kept.ends_with("<Private>");
      if (only_named || type_argument || depth++ > 0) continue;
      span_start = kept.size() - kOpen.size();
    } else if (depth > 0 && EndsWithTag(kept, kClose)) {
      if (--depth > 0) continue;
      kept.resize(span_start);
      ++counts["private"];
    }
  }
  if (depth > 0) {
    kept.replace(span_start, kNone, kRedacted);
    ++counts[std::string(kUnclosedPrivate)];
  }
  text = std::move(kept);
}

}  // namespace

void RemoveSecrets(std::string& text, SecretCounts& counts) {
  RemovePrivateSpans(text, counts);
  // A secret that touches another may only be recognised once that one has gone.
  constexpr int kMostPasses = 4;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    if (!Redact(text, counts)) break;
  }
}

bool NamesSecret(std::string_view name) { return Classify(name) >= Name::kKey; }

}  // namespace remora::text
