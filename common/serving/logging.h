#pragma once

#include <filesystem>

#include "common/settings/settings.h"

namespace remora {

// Sends the log to a rotating file in the home and, if `also_stderr`, to standard error. Returns the file's
// path; empty if it cannot be opened, which is no reason to withhold memory. Nothing logs a memory's text.
std::filesystem::path StartLogging(std::string_view program, const Settings& settings, bool also_stderr);

}  // namespace remora
