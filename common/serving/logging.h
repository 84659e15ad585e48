#pragma once

#include <filesystem>
#include <string_view>

#include "common/settings/settings.h"

namespace remora {

// Sends the log to a rotating file in the home and, if `also_stderr`, to standard error. Returns the file's
// path, or an empty one if it cannot be opened; the server runs regardless. Never log a memory's text.
std::filesystem::path StartLogging(std::string_view program, const Settings& settings, bool also_stderr);

}  // namespace remora
