// What a name, or a value, looks like to the rules for secrets, whatever stands around it.
#pragma once

#include <cstdint>
#include <string_view>

namespace remora::text {

enum class NameSort : uint8_t {
  kOrdinary,
  kAmbiguous,  // "token", "STRIPE_KEY": the value decides.
  kKey,        // "api_key": made by a machine.
  kPassword,   // "password": made by a person, so it may be any word.
};

NameSort SortOfName(std::string_view name);

// What people write where a secret would go.
bool IsPlaceholder(std::string_view value);

// Says where a secret is kept, or what sort of thing it is.
bool IsReference(std::string_view value);

bool IsCode(std::string_view value);

// A label, or the name of a variable: "Enter your password", "new_password2".
bool SpeaksOfSecrets(std::string_view value);

// Has more than the letters of a word or an identifier.
bool IsMixed(std::string_view value);

// Changes between digits, capitals and small letters more often than names do.
bool LooksRandom(std::string_view value);

}  // namespace remora::text
