// A persona is a Markdown file that the user edits, and that opens the briefing.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "common/settings/settings.h"

namespace remora {

// profiles/NAME/personality.md in the home. InvalidArgument: `name` cannot be a folder's.
absl::StatusOr<std::filesystem::path> PersonaPath(const Settings& settings, std::string_view name);

// The text of the persona in use, without its comments and the headings that have nothing under them. So an
// untouched template is empty, as is a missing file.
absl::StatusOr<std::string> ReadPersona(const Settings& settings);

}  // namespace remora
