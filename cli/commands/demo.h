#pragma once

#include "cli/base/command.h"

namespace remora::cli {

// Stores facts through one MCP client, stops everything, and recalls them through another in other words.
// It uses a temporary store and the user's models folder. It fails if a question misses its fact.
absl::Status RunDemo(const Context& context);

}  // namespace remora::cli
