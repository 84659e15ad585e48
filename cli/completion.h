// Shell completion. The scripts hold no names: on every Tab they ask the program, which asks its own parser.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cli/base/command.h"

namespace remora::cli {

// The first argument of such a question. The words up to the cursor follow it.
inline constexpr std::string_view kCompleteRequest = "__complete";

void AddCompletionCommand(CLI::App& app, std::vector<Command>& commands);

// Prints a line for each way to finish the last of `words`: the word, a tab, and what it means. If there is
// none, the scripts offer files.
void PrintCompletions(const CLI::App& app, std::span<char* const> words);

}  // namespace remora::cli
