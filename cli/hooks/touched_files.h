#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/editors/editor.h"
#include "client/json/json.h"

namespace remora::cli::hooks {

// The files that a call of `tool` touches, as `input` spells them, each once.
std::vector<std::string> TouchedFiles(const HookSupport& hooks, std::string_view tool,
                                      const client::Json& input);

}  // namespace remora::cli::hooks
