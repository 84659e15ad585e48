#pragma once

#include <string>

#include "index-service/text/secrets/secrets.h"

namespace remora::text {

// The part of RemoveSecrets that removes what the writer has put between `<private>` tags. Returns whether
// there was any. `learnt` may be null.
bool RemovePrivateSpans(std::string& text, SecretCounts& counts, KnownSecrets* learnt);

}  // namespace remora::text
