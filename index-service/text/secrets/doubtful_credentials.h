// What may be a credential, but is too doubtful to destroy.
#pragma once

#include <string_view>

namespace remora::text {

// The first in `text`, or nothing. It takes linear time. Thread-safe.
std::string_view FindDoubtfulCredential(std::string_view text);

}  // namespace remora::text
