// What the name of a variable, a setting or a flag says of its value.
#pragma once

#include <cstdint>
#include <string_view>

namespace remora::text {

enum class NameKind : uint8_t {
  kOrdinary,
  kMaybeKey,       // "token", "STRIPE_KEY": the value must look random.
  kMaybePassword,  // "pass", "auth", "password_replica": the value must look like a password.
  kKey,            // "api_key": made by a machine.
  kPassword,       // "password": made by a person, so it may be any word.
};

NameKind ClassifyName(std::string_view name);

// A pattern that finds a part of every name that is not ordinary, in either case.
inline constexpr std::string_view kNameHints =
    R"(pass|pwd|pw|psk|secret|token|key|auth|cred|salt|pepper|cookie|sessid|jsessionid|kennwort|senha|)"
    R"(contrasena|wachtwoord|[_-]pat\b|[_-]pat_|(?-i:[a-z]Pat\b))";

}  // namespace remora::text
