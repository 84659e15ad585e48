// Values that follow a name such as DB_PASSWORD, in the syntax of any language or configuration file.
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secret_names.h"
#include "index-service/text/secrets/secret_rules.h"
#include "index-service/text/secrets/secret_values.h"

namespace remora::text {
namespace {

constexpr size_t kLongestName = 64;

// How sure the syntax makes it that what follows the name is its value, as written.
enum class Binding : uint8_t {
  kLoose,       // `name value`, `"name", "value"`: it may be just the next word or the next item.
  kExpression,  // `name = value`: unless it is quoted, it may be code.
  kSetting,     // The same, with the name at the start of its line, as in YAML.
  kData,        // NAME=value, --name=value, ?name=value, <name>value
};

struct Name {
  std::string_view lead;  // The end of the text before it.
  std::string_view text;
  NameKind kind = NameKind::kOrdinary;

  char opener() const { return lead.empty() ? '\n' : lead.back(); }
  bool capitals() const { return std::ranges::none_of(text, absl::ascii_islower); }
};

struct Bound {
  std::string_view rest;  // All the text from the value on.
  Binding binding = Binding::kLoose;
};

Binding BindingOfAssignment(const Name& name, std::string_view sign) {
  // Flags aside: a query string, a connection string, and libpq's `user=app password=x`.
  static const LazyRE2 among_settings = {R"((?:[;?&=]|\w=[^\s,(]+ )$)", kBytes};
  if (sign == "=" && (name.capitals() || name.text.starts_with('-') || name.text == "Password" ||
                      PartialMatch(name.lead, among_settings))) {
    return Binding::kData;
  }
  static const LazyRE2 starts_line = {R"((?:^|\n)[ \t]*(?:- )?$)", kBytes};
  return sign != " = " && PartialMatch(name.lead, starts_line) ? Binding::kSetting : Binding::kExpression;
}

// name = value, "name": value, name: Type = value, and their like.
std::optional<Bound> AfterAssignment(const Name& name, std::string_view after) {
  static const LazyRE2 typed = {
      R"((?:\??: ?[\w&'<>\[\]?.|: ]{1,40}?|\[\w*\]| string| As String| \{ get; (?:set; |init; )?\}) ?= ?)",
      kBytes};
  static const LazyRE2 closer = {R"(\\?["'`]\]?|\*\*|\])", kBytes};
  static const LazyRE2 sign = {R"([ \t]*(?::=|=>|\?=|\|\|=|<-|=|:(?:\*\*)?)[ \t]*)", kBytes};
  // b"...", or a constructor around the string.
  static const LazyRE2 wrapper = {
      R"((?:(?:new )?(?:Secret(?:Str|String)?(?:::new)?|String(?:::from)?|Some|\[\]byte|Buffer\.from|std::string)\()?)"
      R"((?:[bruLN@]|u8)?["'])",
      kBytes};
  static const LazyRE2 ternary = {R"(\? ["']?$)", kBytes};
  std::string_view rest = after;
  Binding binding = Binding::kExpression;
  if (!Skip(rest, typed) || !StartsWith(rest, wrapper)) {
    rest = after;
    Skip(rest, closer);
    const std::string_view from_sign = rest;
    if (!Skip(rest, sign)) return std::nullopt;
    const std::string_view written = from_sign.substr(0, from_sign.size() - rest.size());
    // A comparison, a scope, a path or an ARN that has the word in it, or one side of a choice.
    if (rest.starts_with('=') ||
        (written == ":" && (IsOneOf(name.opener(), "/:") || rest.starts_with(':'))) ||
        (written == " : " && PartialMatch(name.lead, ternary))) {
      return std::nullopt;
    }
    // ${NAME:-default} in a shell, ${name:default} in Spring.
    if (name.lead.ends_with("${")) return Bound{rest.substr(rest.starts_with('-') ? 1 : 0), Binding::kLoose};
    binding = BindingOfAssignment(name, written);
  }
  if (Skip(rest, wrapper)) rest = {rest.data() - 1, rest.size() + 1};
  return Bound{rest, binding};
}

// The name is itself a value, of a member or an attribute called "name" or "key", or it is an XML tag.
std::optional<Bound> AfterPair(const Name& name, std::string_view after) {
  static const LazyRE2 value_member = {
      R"(\\?["']?,?\s*\\?["']?(?i:(?:parameter)?value|default)\\?["']?[ \t]*(?:=>|[:=])[ \t]*)", kBytes};
  static const LazyRE2 name_member = {R"((?i:name|key|id|variable)\\?["']?[ \t]*(?:=>|[:= ])[ \t]*\\?["']?$)",
                                      kBytes};
  static const LazyRE2 block = {R"("\s*\{\s*(?:type\s*=\s*string\s*)?default\s*=\s*)", kBytes};
  if (std::string_view rest = after; Skip(rest, value_member) || Skip(rest, block)) {
    if (PartialMatch(name.lead, name_member))
      return Bound{rest, name.capitals() ? Binding::kData : Binding::kExpression};
  }
  static const LazyRE2 element = {
      R"((?:</(?:name|key)>\s*<(?:value|string)>|["']?(?: [\w:]+="[^"<>]*")*>(?:\s*<value>)?)\s*(?:<!\[CDATA\[)?)",
      kBytes};
  static const LazyRE2 content = {R"([^<>\s]+\s*(?:</|\]\]>|$))", kBytes};
  static const LazyRE2 in_tag = {R"((?:<(?:\w+:)?|<(?:name|key)>|(?:name|key)=["'])$)", kBytes};
  static const LazyRE2 closed = {R"([^<]*(?:</|\]\]>)|\S{150})", kBytes};
  if (Skip(after, element) && StartsWith(after, content) && StartsWith(after, closed) &&
      PartialMatch(name.lead, in_tag)) {
    return Bound{after, Binding::kData};
  }
  return std::nullopt;
}

// define("NAME", "value"), env.NAME || "value" and setName("value").
std::optional<Bound> AfterArgument(const Name& name, std::string_view after) {
  static const LazyRE2 next = {R"(["'], ?(?:default ?[=:] ?)?["'])", kBytes};
  static const LazyRE2 fallback = {R"((?:["'][)\]])? (?:\|\||\?\?|\?:|or) ["'])", kBytes};
  static const LazyRE2 call = {R"(\(["'])", kBytes};
  static const LazyRE2 first_of_pair = {R"([({]\s*["']$)", kBytes};
  Binding binding = Binding::kLoose;
  if (Skip(after, next)) {
    if (!PartialMatch(name.lead, first_of_pair)) return std::nullopt;
    if (name.capitals()) binding = Binding::kExpression;
  } else if (Skip(after, call)) {
    if (name.kind == NameKind::kMaybePassword) return std::nullopt;
  } else if (!Skip(after, fallback)) {
    return std::nullopt;
  }
  return Bound{{after.data() - 1, after.size() + 1}, binding};
}

// ENV NAME value, --name value, and a line of a file such as redis.conf.
std::optional<Bound> AfterSpace(const Name& name, std::string_view after) {
  static const LazyRE2 space = {R"([ \t]+)", kBytes};
  static const LazyRE2 sets = {R"((?:\b(?:ENV|setx|setenv)|\bset -[gxU]+|\bconfig(?:ure)? set) $)", kBytes};
  if (!Skip(after, space) || after.starts_with('-')) return std::nullopt;
  if (PartialMatch(name.lead, sets)) return Bound{after, Binding::kData};
  const bool flag = name.text.starts_with('-');
  if (name.text == "requirepass" || name.text == "masterauth")
    return Bound{after, BindingOfAssignment(name, " ")};
  if ((flag || name.lead.ends_with("define ")) && (after.starts_with('"') || after.starts_with('\'')))
    return Bound{after, Binding::kExpression};
  if (name.lead.ends_with("define ") || name.lead.ends_with("struct ") || name.text == "passwd")
    return std::nullopt;
  // A lone word is prose, which has rules of its own.
  const bool compound = name.text.find_first_of("_-") != std::string_view::npos;
  if (!flag && (name.kind == NameKind::kMaybePassword || (!compound && name.kind == NameKind::kMaybeKey)))
    return std::nullopt;
  return Bound{after, Binding::kLoose};
}

// A bracket that its line never closes is a character of the value, and opens no placeholder.
Value WithoutStrayBracket(Value value, std::string_view rest) {
  constexpr std::string_view kOpeners = "<{[(";
  constexpr std::string_view kClosers = ">}])";
  const size_t bracket = value.text.empty() ? std::string_view::npos : kOpeners.find(value.text.front());
  rest = rest.substr(0, kLongestValue);
  if (bracket != std::string_view::npos && IsMixed(value.text) &&
      !IsOneOf(kClosers[bracket], rest.substr(0, rest.find('\n'))))
    value.text.remove_prefix(1);
  return value;
}

// In data there is code only where a keyword argument is in capitals: connect(PASSWORD=settings.pw).
bool IsExpression(const Value& value, const Bound& bound) {
  if (value.quoted) return false;
  if (bound.binding != Binding::kData) {
    // Random letters pass for a name in camel case.
    const bool random = LooksRandom(value.text) && !value.text.ends_with("Key");
    return IsCode(value.text) || (!random && IsVariableName(value.text));
  }
  static const LazyRE2 plainly_code = {R"([a-z_$][\w$]+(?:\.|->)|[A-Za-z_]{3,}(?:\.\w+)*[(\[]|[(&*:@])",
                                       kBytes};
  return IsCode(value.text) && StartsWith(value.text, plainly_code);
}

// KX_PSK = "kx-psk"
bool RepeatsName(std::string_view name, std::string_view value) {
  const auto letters = [](std::string_view text) {
    std::string kept;
    for (const char c : text) {
      if (!IsOneOf(c, "_-. ")) kept += absl::ascii_tolower(c);
    }
    return kept;
  };
  return letters(name).ends_with(letters(value));
}

bool IsKeyFor(const Name& name, const Value& value, Binding binding) {
  constexpr size_t kShortestKey = 6;
  if (value.text.size() < kShortestKey || IsOneOf(' ', value.text) || IsLabel(value.text)) return false;
  if (binding == Binding::kData) return true;
  if (binding == Binding::kLoose) return LooksLikeStrongPassword(value.text);
  // In a manifest, "secret" is followed by the name of one.
  static const LazyRE2 resource = {R"((?i)(?:^|tls|cert|ca|\.)[_-]?secret$|^secretKey$)", kBytes};
  if (name.text.ends_with("PullSecret") ||
      (IsSlug(value.text) && (IsOneOf('/', value.text) || PartialMatch(name.text, resource)))) {
    return false;
  }
  return LooksLikePassword(value.text) || std::ranges::all_of(value.text, absl::ascii_isdigit);
}

bool IsPasswordFor(const Name& name, const Value& value, const Bound& bound) {
  if (IsOneOf(' ', value.text)) return bound.binding != Binding::kLoose && IsPassphrase(value.text);
  if (bound.binding == Binding::kLoose) return LooksLikePassword(value.text) && !IsSlug(value.text);
  if (bound.binding == Binding::kData) return true;
  if (IsLabel(value.text)) return false;
  // The caption of an action, or its name.
  static const LazyRE2 action = {R"((?i)reset|change|update|forget|confirm|repeat|enter|toggle|copy)",
                                 kBytes};
  if (value.quoted) return IsMixed(value.text) || !StartsWith(name.text, action);
  if (IsQuantity(value.text, After(value.text, bound.rest))) return false;
  static const LazyRE2 plain = {R"([a-z]+(?:-[a-z]+)*|[^\s-]*[\d!@#$%^&*][^\s-]*)", kBytes};
  static const LazyRE2 short_form = {R"(\d+|[[:alpha:]]+(?:\d+|!+))", kBytes};
  return LooksLikePassword(value.text) || FullMatch(value.text, short_form) ||
         (bound.binding == Binding::kSetting && value.ends_line && FullMatch(value.text, plain));
}

// The password alone, where the value is a user's name and a password.
std::string_view PasswordIn(const Name& name, const Value& value, Binding binding) {
  // ODBC's own name for it.
  if (binding == Binding::kData && name.opener() == ';' && name.text.size() == 3) return value.text;
  if (name.text == "PASS" && binding != Binding::kData && !value.quoted) return "";  // A test's result.
  static const LazyRE2 user = {R"([A-Za-z][\w.@-]*[:/])", kBytes};
  std::string_view password = value.text;
  Skip(password, user);
  const bool named = IsSlug(password) || IsVariableName(password);
  if (binding == Binding::kLoose && !name.text.starts_with('-') && !LooksLikeStrongPassword(password))
    return "";
  return LooksLikePassword(password) && !named ? password : "";
}

std::string_view SecretOf(const Name& name, const Bound& bound) {
  const bool in_url = IsOneOf(name.opener(), "?&#");
  const std::string_view closer = name.lead.ends_with("${") ? "}" : "";
  const Value value = ReadValue(bound.rest, in_url ? "&#" : closer);
  const std::string_view text = value.text.substr(0, value.text.find("]]"));
  const Value judged = WithoutStrayBracket(value, bound.rest);
  if (!CouldBeSecret(judged) || RepeatsName(name.text, text)) return "";
  if (LooksRandom(text) && !IsExpression(value, bound)) {
    const bool of_map = name.kind == NameKind::kMaybeKey && !in_url &&
                        (name.text.ends_with("key") || name.text.ends_with("Key"));
    const bool hexadecimal = std::ranges::all_of(text, absl::ascii_isxdigit);
    return of_map && (IsDigest(text) || (name.text.size() == 3 && hexadecimal)) ? "" : text;
  }
  if (name.kind == NameKind::kMaybeKey || IsExpression(judged, bound)) return "";
  if (name.kind == NameKind::kMaybePassword) return PasswordIn(name, value, bound.binding);
  if (name.kind == NameKind::kKey) return IsKeyFor(name, judged, bound.binding) ? text : "";
  return IsPasswordFor(name, judged, bound) ? text : "";
}

// A quick test that spares most names in code the rest.
bool MayLeadToValue(std::string_view after) {
  if (after.size() < 2) return false;
  if (after[0] == '(') return IsOneOf(after[1], "\"'");
  if (after[0] == ',') return after[1] == 'P' || after[1] == 'V';  // AWS's "Key=name,Value=value".
  return IsOneOf(after[0], " \t\r\n\"'`\\:=?*[]<>");
}

// The group is the end of a name, from its hint on.
void NamedValue(const SecretMatch& match, std::vector<Secret>& secrets) {
  if (match.group.size() > kLongestName || !MayLeadToValue(match.after)) return;
  std::string_view lead = Tail(match.before, 2 * kLongestName);
  for (size_t i = 0; i < kLongestName && !lead.empty(); ++i) {
    if (!absl::ascii_isalnum(lead.back()) && !IsOneOf(lead.back(), "_-.")) break;
    lead.remove_suffix(1);
  }
  Name name = {.lead = Tail(lead),
               .text = {lead.data() + lead.size(), match.group.data() + match.group.size()}};
  name.kind = ClassifyName(name.text);
  if (name.kind == NameKind::kOrdinary) return;
  for (const auto syntax : {AfterAssignment, AfterPair, AfterArgument, AfterSpace}) {
    const std::optional<Bound> bound = syntax(name, match.after);
    if (!bound) continue;
    const bool password = name.kind == NameKind::kPassword || name.kind == NameKind::kMaybePassword;
    if (const std::string_view secret = SecretOf(name, *bound); !secret.empty())
      secrets.push_back({secret, password ? kPasswordKind : kTokenKind});
    return;
  }
}

}  // namespace

std::vector<SecretRule> NameRules() {
  return {{absl::StrCat("(?i)(?:", std::string(kNameHints), R"()(?:[\w.-]*\w)?)"), NamedValue}};
}

}  // namespace remora::text
