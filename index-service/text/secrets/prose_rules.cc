// Sentences that give a secret: "the password for staging is ...".
#include "index-service/text/secrets/prose_rules.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <string>

#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secret_names.h"
#include "index-service/text/secrets/secret_rules.h"
#include "index-service/text/secrets/secret_values.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

// "password to" leads to a value only after a verb such as "change".
bool SkipToNewValue(std::string_view before, std::string_view& after) {
  static const LazyRE2 verb = {
      R"((?i)(?:\b(?:(?:re)?set|chang|updat|rotat|switch|setz|cambi|mud|alter|wijzig)|änder)[^\n.]*$)",
      kBytes};
  static const LazyRE2 to = {
      R"([`*]*(?: (?:for|of|on|für)(?: \S+){1,3}?)? (?:to|auf|zu|en|par|a|por|in|para|naar)(?: |:?\s+))",
      kBytes};
  static const LazyRE2 german = {R"( (?:auf|zu) )", kBytes};  // Its verb may come last.
  return (StartsWith(after, to) && PartialMatch(Tail(before), verb) && Skip(after, to)) ||
         Skip(after, german);
}

// Japanese and Chinese need no space between a noun and its value.
bool IsUnspaced(std::string_view noun) { return ClassAt(noun, 0) == CharClass::kUnspaced; }

// The text from where a value would start, and whether words said that it is one.
struct Statement {
  std::string_view rest;
  bool stated = false;
};

Statement ReadStatement(const SecretMatch& match) {
  Statement statement = {.rest = match.after};
  statement.stated = SkipToNewValue(match.before, statement.rest) || SkipToStatedValue(statement.rest);
  static const LazyRE2 space = {R"( (?:\*\*)?)", kBytes};
  if (!statement.stated && !Skip(statement.rest, space) && !IsUnspaced(match.group)) statement.rest = "";
  return statement;
}

// What a sentence calls a password, if it cannot be the rest of the sentence: "hunter2", but not "too short".
std::string_view StatedPassword(const Statement& statement) {
  const Value value = ReadValue(statement.rest);
  if (!CouldBeSecret(value)) return "";
  const std::string_view following = After(value.text, statement.rest);
  if (value.quoted && statement.stated && !statement.rest.starts_with('`')) {
    const bool secret = IsOneOf(' ', value.text) ? IsPassphrase(value.text) : !IsLabel(value.text);
    return secret ? value.text : "";
  }
  if (following.starts_with(':') || IsQuantity(value.text, following)) return "";
  static const LazyRE2 simple = {R"(\d{4,}|[[:alpha:]]{3,}\d{2,})", kBytes};
  if (statement.stated && FullMatch(value.text, simple) && !IsVariableName(value.text)) return value.text;
  if (!LooksLikePassword(value.text)) return LooksRandom(value.text) && !IsCode(value.text) ? value.text : "";
  return statement.stated || !(IsVariableName(value.text) || IsSlug(value.text)) ? value.text : "";
}

// Where a colon follows the noun itself, the name rule has judged what is on that line, and it knows code.
bool IsAssignment(const SecretMatch& match) {
  static const LazyRE2 assigns = {R"([`*"']* ?[:=][ *]*[^\s*|>])", kBytes};
  return StartsWith(match.after, assigns) && ClassifyName(match.group) != NameKind::kOrdinary;
}

std::string_view PasswordInProse(const SecretMatch& match) {
  if (IsAssignment(match)) return "";
  const Statement statement = ReadStatement(match);
  // After the command `passwd` comes a user, and what follows a longer name is the name rule's.
  const bool word = match.group != "passwd" && !IsLetter(ClassBefore(match.before, match.before.size())) &&
                    !match.before.ends_with('_');
  return statement.stated || word || IsUnspaced(match.group) ? StatedPassword(statement) : "";
}

// Unlike other keys, it is chosen as a password is.
std::string_view WifiKeyInProse(const SecretMatch& match) { return StatedPassword(ReadStatement(match)); }

// "pass" and "clave" have other senses, so they need an owner or a value that is clearly a password.
std::string_view ShortPasswordInProse(const SecretMatch& match) {
  static const LazyRE2 owner = {
      R"((?i)\b(?:my|root|admin|db|database|sudo|ssh|vpn|wi-?fi|smtp|mail|redis|mysql|postgres|la|mi|le|mon|)"
      R"((?:user(?:name)?|login):? \S+(?: and| with| /)?) $)",
      kBytes};
  if (IsAssignment(match)) return "";
  const Statement statement = ReadStatement(match);
  const std::string_view value = StatedPassword(statement);
  if (value.empty()) return "";
  const bool verb = absl::ascii_tolower(match.group[1]) == 'a';  // "pass", which is one too.
  if (PartialMatch(Tail(match.before), owner))
    return statement.stated || LooksLikePassword(value) ? value : "";
  if (verb) return statement.stated && LooksLikeStrongPassword(value) ? value : "";
  return LooksLikePassword(value) && !IsVariableName(value) ? value : "";
}

std::string_view KeyInProse(const SecretMatch& match) {
  if (match.after.empty() || IsOneOf(match.after.front(), ",;.()[]\"\n")) return "";
  const Statement statement = ReadStatement(match);
  const Value value = ReadValue(statement.rest);
  const bool random = LooksRandom(value.text);
  if (!random && !(statement.stated && LooksLikeStrongPassword(value.text))) return "";
  if (!CouldBeSecret(value) || IsCode(value.text)) return "";
  // The word before says which: "the public key", "the API key".
  std::string_view owner = Tail(match.before, 24);
  if (!owner.empty()) owner.remove_prefix(owner.substr(0, owner.size() - 1).find_last_of(" \n") + 1);
  const std::string name = std::string(owner).append(match.group);
  const NameKind kind = ClassifyName(name);
  if (kind == NameKind::kOrdinary && ClassifyName(match.group) != NameKind::kOrdinary) return "";
  if (!random && kind != NameKind::kKey) return "";
  // An assignment to one word is the name rule's.
  if (IsAssignment(match) && (kind != NameKind::kKey || !owner.ends_with(' '))) return "";
  static const LazyRE2 open = {R"((?i)\s?(?:p(?:u|ú)b+li|prim(?:a|á)))", kBytes};  // "clé publique"
  if (StartsWith(match.after, open)) return "";
  static const LazyRE2 of_login = {R"((?i)token|jeton|api|токен|トークン|令牌)", kBytes};
  const bool vague = kind != NameKind::kKey && !PartialMatch(name, of_login);
  return vague && IsDigest(value.text) ? "" : value.text;
}

// "admin / hunter22". Without the spaces it may be a path.
std::string_view PasswordAfterUser(const SecretMatch& match) {
  const Value value = ReadValue(match.after);
  if (IsVariableName(value.text) || IsSlug(value.text) || IsOneOf('/', value.text)) return "";
  static const LazyRE2 commit = {R"([0-9a-f]{7,})", kBytes};
  return LooksLikePassword(value.text) && !FullMatch(value.text, commit) ? value.text : "";
}

// The same with a colon, which needs a clearer password; or the password before its noun, or in a table.
std::string_view StrongPassword(const SecretMatch& match) {
  const std::string_view value = ReadValue(match.group).text;
  return LooksLikeStrongPassword(value) && !IsOneOf('/', value) ? value : "";
}

// "use hunter22 as the password". Without the verb, it may be a variable or an algorithm.
std::string_view PasswordBeforeNoun(const SecretMatch& match) {
  static const LazyRE2 verb = {R"((?i)\b(?:use|using|try|enter|type|with|set) $)", kBytes};
  if (!PartialMatch(Tail(match.before), verb)) return StrongPassword(match);
  const std::string_view value = ReadValue(match.group).text;
  return LooksLikePassword(value) && !IsVariableName(value) && !IsSlug(value) ? value : "";
}

}  // namespace

bool SkipToStatedValue(std::string_view& text) {
  static const LazyRE2 lead = {
      R"((?i)[`*]*(?: \[[^\]\n]*\]| \([^)\n]*\))?)"
      // Whose it is.
      R"((?: (?:for|of|to|on|at|in|i|we|you|für|fuer|von|vom|zum|zur|des|der|pour|de|du|del|della|di|para|per|do|)"
      R"(da|voor|van|dla|för|till|til|pro|для|от|к|api|wi-?fi|admin|root|secr\S+)(?: [^\s:]*[^\s:.,;?!]){0,5}?)?)"
      // The verb, or a sign for it.
      R"((?:(?:'s|’s| (?:is|was|(?:will|should|would|must) be|(?:(?:has|have) been|got) \w+ to|remains|ist|war|)"
      R"(lautet|est|était|c'est|es|era|será|è|é|jest|to jest|je|är|er|это|будет)))"
      R"((?: (?:now|still|just|simply|currently|actually|always|jetzt|nun|maintenant|ahora|ora|agora|nu|)"
      R"((?:re)?set to|changed to))*(?: ?:| |\r?(?m:$))|(?: |\xC2\xA0)?(?::|：)| (?:=|->|=>|-|–|—|→) |)"
      R"( ?(?:は|が|を|(?:就|都|还)?是|(?:已)?(?:修改|改|设置|設置|設定|设|重置)?(?:为|為|成)|는|은)(?:：|:|、)?))"
      // The value may be on the next line, in a block, or in bold.
      R"((?:[ *]*(?:[|>]-?)?\r?\n\s*(?:```\w*\s+|> |\*\*)?|[ \t]*(?:\*\* ?)?))",
      kBytes};
  return Skip(text, lead);
}

std::vector<SecretRule> ProseRules() {
  const std::string user = R"(["'`]?[\w.@+-]+["'`]?)";
  return {
      {absl::StrCat("(?i)", std::string(kPasswordNouns)), As<kPasswordKind, PasswordInProse>},
      {R"((?i)\b(?:(?:wi-?fi|wlan|wpa\d?|wep)[ -](?:key|code|schlüssel)|key (?:for|to) (?:\w+ ){0,2}wi-?fi)\b)",
       As<kPasswordKind, WifiKeyInProse>},
      {R"((?i)\b(?:pass|pwd?|mdp|clave)\b)", As<kPasswordKind, ShortPasswordInProse>},
      {R"((?i)(?:key|token|secret|\bpat|schlüssel|jeton|clave|chave|chiave|sleutel|klucz)\b|clé|ключ|токен|)"
       "キー|トークン|密钥|秘钥|金鑰|令牌",
       As<kTokenKind, KeyInProse>},
      {absl::StrCat(
           R"((?i)\b(?:creds|credentials?|log ?in|logged in|sign ?in|account|pass(?:word)?|zugang\w*|)"
           R"(identifiants|credenciales)(?: (?:for|to|on|für|pour|para)(?: [\w.-]+){1,3})?)"
           R"((?::\*\*|:| (?:is|are|with|as|using|sind|sont|son):?)\s+)",
           user, R"((?: / |[/:]))"),
       As<kPasswordKind, PasswordAfterUser>},
      {R"((?i)(?:\b(?:admin|administrator|root|sa|postgres|guest)|@[\w-]+\.[a-z.]+)["'`]? / )",
       As<kPasswordKind, PasswordAfterUser>},
      {R"((?:^|[\s"'`(])(?:admin|administrator|root):([^\s:@"'`]{8,})(?:$|[\s"'`]))",
       As<kPasswordKind, StrongPassword>},
      {R"((\S+) is (?:the|my|our|your) (?:\w+ )?password\b)", As<kPasswordKind, StrongPassword>},
      {absl::StrCat(
           R"(([!-~]+)(?i: (?:as|for|als|comme|como|come|jako|som|как) (?:[a-z']+ ){0,2}| ?(?:を|作为|作為)))",
           "(?i:", std::string(kPasswordNouns), ")"),
       As<kPasswordKind, PasswordBeforeNoun>},
      {R"(\| *\**(?i:password)\** *\| *([^\s|]+) *\|)", As<kPasswordKind, StrongPassword>},
  };
}

}  // namespace remora::text
