#include "common/shell/outcome.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "common/shell/command_line.h"
#include "common/shell/error_lines.h"
#include "common/utf8.h"

namespace remora::shell {
namespace {

// Whole lines only: half of one could be half of a secret, which would not be recognised.
std::string OutputEnds(std::string_view output) {
  if (output.size() <= 2 * kOutputEndBytes) return std::string(output);
  const std::string_view head = output.substr(0, kOutputEndBytes);
  const std::string_view tail = output.substr(output.size() - kOutputEndBytes);
  return fmt::format("{}{}", head.substr(0, head.rfind('\n') + 1),
                     tail.substr(std::min(tail.find('\n'), tail.size())));
}

// Whether the last command that does something gives the line its exit status.
bool ShowsStatus(std::span<const SimpleCommand> commands) {
  for (; !commands.empty() && IsLookup(commands.back()); commands = commands.first(commands.size() - 1)) {
    if (commands.back().joint != "&&") return false;
  }
  return !commands.empty() && commands.back().joint != "|" && commands.back().joint != "||";
}

bool IsCommit(const SimpleCommand& command) {
  const std::span<const std::string> words = WithoutWrappers(command.words);
  return !words.empty() && ProgramName(words.front()) == "git" && std::ranges::count(words, "commit") > 0;
}

std::vector<std::string> CommitsIn(const std::string& output) {
  static const LazyRE2 made = {R"((?m)^\[[^\]\n]+ ([0-9a-f]{7})[0-9a-f]*\] ([^\r\n]+))"};
  std::vector<std::string> commits;
  re2::StringPiece rest(output);
  for (std::string id, subject; RE2::FindAndConsume(&rest, *made, &id, &subject);)
    commits.push_back(fmt::format("{} {}", id, subject));
  return commits;
}

}  // namespace

Outcome ReadOutcome(std::string_view command, std::string_view output, std::optional<bool> exited_badly) {
  const std::vector<SimpleCommand> commands = SplitCommandLine(command);
  if (std::ranges::all_of(commands, [](const SimpleCommand& one) { return IsLookup(one); })) return {};
  Outcome outcome;
  if (std::ranges::any_of(commands, IsCommit)) outcome.commits = CommitsIn(utf8::Repair(OutputEnds(output)));
  const bool is_told = exited_badly && ShowsStatus(commands);
  if (is_told && !*exited_badly) return outcome;
  ErrorLines lines = FindErrorLines(OutputEnds(output));
  // A pipe into `grep error` fails when all is well.
  outcome.failed = is_told || lines.has_verdict || !lines.definite.empty() ||
                   (exited_badly.value_or(false) && !lines.likely.empty());
  if (outcome.failed) outcome.errors = std::move(lines.definite.empty() ? lines.likely : lines.definite);
  return outcome;
}

}  // namespace remora::shell
