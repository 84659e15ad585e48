// The shapes in which secrets appear in text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index-service/text/secrets/scanner.h"

namespace remora::text {

inline constexpr std::string_view kTokenKind = "token";
inline constexpr std::string_view kPasswordKind = "password";
inline constexpr std::string_view kPrivateKeyKind = "private_key";

struct SecretMatch {
  std::string_view before;  // All the text before the pattern's group.
  std::string_view group;
  std::string_view after;  // All the text after it.
};

struct SecretRule {
  // Matches bytes. It has one group, or none, and then the whole match serves as one. The search goes on from
  // the group's end, so little of the pattern may follow that.
  std::string pattern;
  // Given a match of the pattern, adds the secrets there, in order.
  void (*find)(const SecretMatch&, std::vector<Secret>&);
};

// Makes a rule's `find` of a function that answers with one secret, or nothing.
template <const std::string_view& kKind, std::string_view (*kFind)(const SecretMatch&)>
void As(const SecretMatch& match, std::vector<Secret>& secrets) {
  if (const std::string_view text = kFind(match); !text.empty()) secrets.push_back({text, kKind});
}

std::vector<SecretRule> VendorRules();   // Tokens that say who issued them.
std::vector<SecretRule> FormatRules();   // Key blocks, URLs, headers and files with a place for a secret.
std::vector<SecretRule> CommandRules();  // Arguments of programs and functions.
std::vector<SecretRule> NameRules();     // Values beside a name such as DB_PASSWORD.
std::vector<SecretRule> ProseRules();    // Sentences.
std::vector<SecretRule> TableRules();    // Columns under a heading such as "Password".

}  // namespace remora::text
