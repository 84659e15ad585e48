// Finding secrets in text. docs/secrets.md lists what is recognised.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace remora::text {

// How many secrets there were of each kind, such as "token" or "private".
using SecretCounts = std::map<std::string, int64_t, std::less<>>;

// A `<private>` that is never closed removes the rest of the text, and leaves "[redacted]" in its place.
inline constexpr std::string_view kUnclosedPrivate = "unclosed_private";

// Puts "[redacted]" in place of each secret in `text`, removes `<private>` spans whole, and counts both in
// `counts`. It takes linear time, and is idempotent. Thread-safe.
void RemoveSecrets(std::string& text, SecretCounts& counts);

// Whether the value of a member or variable called `name` is a secret, whatever it looks like.
bool NamesSecret(std::string_view name);

}  // namespace remora::text
