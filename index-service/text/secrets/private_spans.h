#pragma once

#include <string>
#include <string_view>

#include "index-service/text/secrets/secrets.h"

namespace remora::text {

// What stands in place of a secret.
inline constexpr std::string_view kRedacted = "[redacted]";

// The part of RemoveSecrets that removes what the writer has put between `<private>` tags.
void RemovePrivateSpans(std::string& text, SecretCounts& counts);

}  // namespace remora::text
