#pragma once

#include <string>
#include <string_view>

namespace remora::client {

// Escapes all but the unreserved characters of RFC 3986. libcurl does too, but a client does not load it.
std::string PercentEncoded(std::string_view text);

}  // namespace remora::client
