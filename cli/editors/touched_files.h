#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/editors/hook_host.h"
#include "client/json/json.h"

namespace remora::cli::hooks {

// The files that a call of one of `host`'s own tools edits, as `input` spells them, each once. Cursor and
// Gemini CLI take context only after a tool has run, so there a read counts too: it comes before the edit.
std::vector<std::string> TouchedFiles(Host host, std::string_view tool, const client::Json& input);

}  // namespace remora::cli::hooks
