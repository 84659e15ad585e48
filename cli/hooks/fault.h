// A hook never fails aloud, so it leaves its last fault in `hook-fault` in the home, for `remora status` and
// `remora doctor`. That is one line: the time, the editor and the cause, with tabs between.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <string_view>

namespace remora::cli::hooks {

absl::Status NoteFault(const std::filesystem::path& home, std::string_view editor, std::string_view cause);

void ClearFault(const std::filesystem::path& home);

}  // namespace remora::cli::hooks
