// What a shell's command line runs. Nothing is expanded, so this is what was written, not all that may
// happen.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace remora::shell {

struct SimpleCommand {
  std::vector<std::string> words;   // Unquoted, and without redirections. Never empty.
  std::vector<std::string> writes;  // The files that its output is redirected to.
  std::string joint;                // What stands before it: "&&", "||", "|", ";", or nothing.
};

// In order. The script of `sh -c` is read too, and the text of a here-document is not.
std::vector<SimpleCommand> SplitCommandLine(std::string_view line);

// From the program on: without assignments, and without what only starts it, as `sudo` and `uv run` do.
std::span<const std::string> WithoutWrappers(std::span<const std::string> words);

// "pytest" for ".venv/bin/pytest".
std::string_view ProgramName(std::string_view word);

// Whether it only reads, moves about or keeps git's or Remora's books, so that it tells nothing of the work.
bool IsLookup(const SimpleCommand& command);
// Whether all its commands are.
bool IsLookup(std::string_view line);

}  // namespace remora::shell
