#pragma once

#include <string>

namespace remora {

// The host that ssh would reach for `alias`, by the Host sections of ~/.ssh/config; else `alias` itself.
// Both are in lower case.
std::string SshHostName(const std::string& alias);

}  // namespace remora
