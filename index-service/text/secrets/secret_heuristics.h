// Tests of a value alone, without its context, for the rules that find secrets.
#pragma once

#include <string_view>

namespace remora::text {

// A pattern for "password" in the languages that are read.
inline constexpr std::string_view kPasswordNouns =
    "passw(?:or)?d|pass ?phrase|passcode|passwort|kennwort|mot de passe|contraseña|contrasena|senha|"
    "palavra-passe|parola d'ordine|wachtwoord|hasło|haslo|heslo|lösenord(?:et)?|passord(?:et)?|"
    "adgangskoden?|salasana(?: "
    "on)?|jelszó|(?:ş|Ş)ifre(?:si|m)?|(?:п|П)арол(?:ь|ем)|パスワード|暗証番号|密码|密碼|口令|"
    "비밀번호";

// What people write where a secret would go.
bool IsPlaceholder(std::string_view value);

// Not a secret itself, but its location or its type: a URL, a file's name, "bcrypt".
bool IsReference(std::string_view value);

// An expression: a call, a member, a generic type.
bool IsCode(std::string_view value);

// "hashed_pw2" or "secretV2", but not "hunter2" or "secret123".
bool IsVariableName(std::string_view value);

// Words and numbers with punctuation between, as resources are named: "web-tls-2024".
bool IsSlug(std::string_view value);

// The caption or the name of a field: "Passwort", "confirmPassword".
bool IsLabel(std::string_view value);

// A hash or an id, by its length and its alphabet.
bool IsDigest(std::string_view value);

// Has characters that a plain word or an identifier would not.
bool IsMixed(std::string_view value);

// Letters with digits or symbols, and not a measure, a version, a host or a term such as "sha256".
bool LooksLikePassword(std::string_view value);

// The same, and unlike a name even when nothing says that it is a password.
bool LooksLikeStrongPassword(std::string_view value);

// Long, with characters side by side that seldom are in words.
bool LooksRandom(std::string_view value);

}  // namespace remora::text
