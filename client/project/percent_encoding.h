#pragma once

#include <string>
#include <string_view>

namespace remora::client {

// Escapes all but the unreserved characters of RFC 3986. libcurl does too, but a client does not load it.
std::string PercentEncoded(std::string_view text);

// Empty unless `uri` names a file. Besides file: URIs, editors give bare paths, and VS Code its own scheme
// for WSL and SSH.
std::string PathOfUri(std::string_view uri);

}  // namespace remora::client
