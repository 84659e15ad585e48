// Passwords that are known by their place among the arguments of a program, a function or an SQL statement.
#include <absl/strings/str_cat.h>

#include <string>

#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secret_rules.h"
#include "index-service/text/secrets/secret_values.h"

namespace remora::text {
namespace {

// For a place where only a password can stand.
std::string_view Argument(const SecretMatch& match) {
  const Value value = ReadValue(match.after);
  return CouldBeSecret(value) && !value.text.starts_with('-') ? value.text : "";
}

std::string_view ArgumentLikePassword(const SecretMatch& match) {
  const std::string_view value = Argument(match);
  return LooksLikePassword(value) || LooksRandom(value) ? value : "";
}

// For a flag that means something else to a program later on the line, as -p does to mkdir and docker run.
std::string_view ArgumentBesideUser(const SecretMatch& match) {
  static const LazyRE2 ports = {R"([\d.]+(?::\d+)+(?:/\w+)?|\d{1,5})", kBytes};
  static const LazyRE2 user = {
      R"( (?:-[uUDh]|--user)[^\n]*$|(?:^|[^/]|bin/)\b(?:mysql\w*|mariadb|login|zip) $)", kBytes};
  const std::string_view value = Argument(match);
  if (FullMatch(value, ports)) return "";
  return PartialMatch(Tail(match.before, kLongestValue), user) ? value : ArgumentLikePassword(match);
}

std::string_view GroupArgument(const SecretMatch& match) {
  return CouldBeSecret({.text = match.group}) ? match.group : "";
}

// From the name of one of `programs` to just before an argument of the same command.
std::string Command(const char* programs) {
  return absl::StrCat(R"(\b(?:)", programs, R"()(?:\.exe)?(?: (?:[^\n|;&`]|\\\r?\n)*?)?? )");
}

}  // namespace

std::vector<SecretRule> CommandRules() {
  constexpr auto kAny = As<kPasswordKind, Argument>;
  constexpr auto kLikePassword = As<kPasswordKind, ArgumentLikePassword>;
  constexpr auto kBesideUser = As<kPasswordKind, ArgumentBesideUser>;
  constexpr auto kGroup = As<kPasswordKind, GroupArgument>;
  const std::string string_argument = R"((?:"[^"\n]*"|'[^'\n]*'|[\w.$]+))";
  return {
      // After "mysql -p" and a space comes the database.
      {Command("mysql[a-z]*|mariadb(?:-[a-z]+)?|7z[az]?|(?:un)?rar") + "(-p)", kBesideUser},
      {Command("login|mongo(?:sh|dump|restore|export|import|stat)?|cqlsh|cypher-shell|twine|rabbitmqadmin|"
               "couchbase-cli|vncviewer|rdesktop|unlock-keychain|create-keychain") +
           "(-p[ =]?)",
       kBesideUser},
      {Command("sqlcmd|bcp|[oit]sql|mosquitto_(?:pub|sub)|ipmitool|(?:un)?zip") + "(-P ?)", kBesideUser},
      {Command("ldap(?:search|add|modify|delete|whoami|passwd)|add-(?:generic|internet)-password") + "(-w ?)",
       kBesideUser},
      {Command("(?:redis|valkey|keydb)-(?:cli|benchmark)") + "((?:-a|--pass|AUTH) )", kAny},
      {Command("ssh-keygen") + "(-[NP] )", kAny},
      {Command("openssl") + R"((-k |-pass\w* ["']?pass:))", kAny},
      {Command("gh secret set") + "((?:-b|--body)[ =])", kAny},
      {Command("curl|https?|xh") +
           R"((?:-[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =])["']?[\w.@\\-]*:([^\s"'`]+))",
       kGroup},
      {Command("smbclient|rpcclient|lftp") + R"(-[uU] ?["']?[\w.@/\\-]+[%,]([^\s"'`]+))", kGroup},
      {R"(\b(?:sshpass -p ?|rabbitmqctl (?:add_user|change_password) \S+ |mysqladmin(?: -\S+(?: \w+)?)* password |)"
       R"(htpasswd(?: -\w+)* -\w*(?:nB?b|bB?n)\w* \S+ |htpasswd(?: -\w+)* -[a-mo-zA-Z]*b[a-mo-zA-Z]* [^\s-]\S* \S+ |)"
       R"((?i:ConvertTo-SecureString(?: -String)?) ))",
       kAny},
      {R"(\b(?:sqlplus|sqlldr|expdp|impdp|rman target)(?: -\w+)* (?:userid=)?["']?\w+/([^\s@"'`]+))", kGroup},
      {R"(\becho (?:-n )?["']?(?:\w+:)?([^\s"'|]+)["']? ?\| ?(?:sudo -S|(?:sudo )?chpasswd|passwd --stdin|)"
       R"((?:\w+ ){1,2}login ))",
       kGroup},
      {R"(\b(?:echo|printf)(?: -n| ["']?%s["']?)? ["']?([^\s"'|]+)["']? ?\| ?(?:\S+ ){1,3}(?:secrets? (?:put|set|create|versions add)|env add) )",
       kGroup},
      {R"(\b(?:sudo -S|chpasswd|--password-stdin)\b[^\n|;&<]*(<<< ?))", kAny},
      {R"(--from-literal[ =]["']?[\w.-]+(=))", kLikePassword},

      {R"((?:IDENTIFIED(?: WITH \w+)? BY|(?i:(?:\buser |@)\S+\s+identified(?: with \w+)? by|)"
       R"(\b(?:with|encrypted|login) password(?: ?=)?))( N?)['"])",
       kAny},
      {R"(\b(?:IDENTIFIED BY|vault login|net use [^\n]*?/(?i:user):\S+) )", kLikePassword},
      {R"(\bjwt\.(?:sign|verify|encode|decode)\((?:[\w.]+|\{[^{}]*\})(, ?)["'])", kLikePassword},

      // A user and a password as a pair of arguments.
      {absl::StrCat(
           R"((?:\bauth ?= ?|(?i:(?:basic|digest)_?auth|(?:network|plain|password)credentials?))\(\s*)",
           string_argument, R"((,\s*)["'])"),
       kAny},
      {absl::StrCat(
           R"((?i:auth(?:enticate)?|credentials?|login|sign_?in\w*)(?:["']? ?(?:=>|[=:]) ?)?[(\[]\s*)",
           string_argument, R"((,\s*)["'])"),
       kLikePassword},
      {absl::StrCat(R"((?:getConnection|mysqli?(?:_connect)?|PDO|\bconnect)\(\s*)", string_argument,
                    R"(,\s*)", string_argument, R"((,\s*)["'])"),
       kLikePassword},
  };
}

}  // namespace remora::text
