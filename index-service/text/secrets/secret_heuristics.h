// Tests of a name or a value alone, without its context, for the rules that find secrets.
#pragma once

#include <cstdint>
#include <string_view>

namespace remora::text {

enum class NameKind : uint8_t {
  kOrdinary,
  kAmbiguous,  // "token", "STRIPE_KEY": the value decides.
  kKey,        // "api_key": made by a machine.
  kPassword,   // "password": made by a person, so it may be any word.
};

NameKind ClassifyName(std::string_view name);

// What people write where a secret would go.
bool IsPlaceholder(std::string_view value);

// Not a secret itself, but its location or its type: a URL, a file's name.
bool IsReference(std::string_view value);

bool IsCode(std::string_view value);

// A label, or the name of a variable: "Enter your password", "new_password2".
bool MentionsSecrets(std::string_view value);

// Has characters that a plain word or an identifier would not.
bool IsMixed(std::string_view value);

// Changes between digits, capitals and small letters more often than names do.
bool LooksRandom(std::string_view value);

}  // namespace remora::text
