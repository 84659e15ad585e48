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

// The lookups after the last command that does something.
std::span<const SimpleCommand> Aftermath(std::span<const SimpleCommand> commands) {
  size_t start = commands.size();
  while (start > 0 && IsLookup(commands[start - 1])) --start;
  return commands.subspan(start);
}

// Whether the last command that does something gives the line its exit status. There must be one.
bool ShowsStatus(std::span<const SimpleCommand> commands) {
  const std::span<const SimpleCommand> after = Aftermath(commands);
  const size_t last = commands.size() - after.size() - 1;
  const bool is_fed = commands[last].joint == "|" && last > 0 && !IsLookup(commands[last - 1]);
  return !is_fed && commands[last].joint != "||" &&
         std::ranges::all_of(after, [](const SimpleCommand& one) { return one.joint == "&&"; });
}

// Whether an error would have shown: the output was not sent away, and kept its end or the lines that matter.
bool ShowsErrors(std::span<const SimpleCommand> commands, std::string_view output) {
  static const LazyRE2 sought = {"(?i)error|fail"};
  const std::span<const SimpleCommand> after = Aftermath(commands);
  const auto keeps_errors = [&](const SimpleCommand& filter) {
    const std::string_view program = ProgramName(filter.words.front());
    if (filter.joint != "|" || program == "tail" || program == "cat" || program == "tee") return true;
    if (program == "head") return utf8::Trim(output).empty();
    return std::ranges::any_of(filter.words,
                               [](const std::string& word) { return RE2::PartialMatch(word, *sought); });
  };
  return commands[commands.size() - after.size() - 1].writes.empty() &&
         std::ranges::all_of(after, keeps_errors);
}

bool SaysPassed(const std::string& output) {
  static const LazyRE2 verdict = {
      R"((?m)^(?:=+ )?\d+ passed\b|^test result: ok|^ *Finished |^Found 0 errors|^Tests?:? +\d+ passed)"};
  return RE2::PartialMatch(output, *verdict);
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

// With --quiet git names no commit, so the subject comes from the command.
std::vector<std::string> QuietCommits(std::span<const SimpleCommand> commands) {
  static const LazyRE2 message_flag = {"-[a-z]*m|--message"};
  static const LazyRE2 quiet_flag = {"-[a-z]*q[a-z]*|--quiet"};
  std::vector<std::string> subjects;
  for (const SimpleCommand& command : commands) {
    const auto find = [&](const LazyRE2& flag) {
      return std::ranges::find_if(command.words,
                                  [&](const std::string& word) { return RE2::FullMatch(word, *flag); });
    };
    const auto flag = find(message_flag);
    if (IsCommit(command) && find(quiet_flag) != command.words.end() && command.words.end() - flag > 1 &&
        !flag[1].starts_with('$'))
      subjects.push_back(flag[1].substr(0, flag[1].find('\n')));
  }
  return subjects;
}

}  // namespace

Outcome ReadOutcome(std::string_view command, std::string_view output, std::optional<bool> exited_badly) {
  const std::vector<SimpleCommand> commands = SplitCommandLine(command);
  if (std::ranges::all_of(commands, [](const SimpleCommand& one) { return IsLookup(one); })) return {};
  Outcome outcome;
  if (std::ranges::any_of(commands, IsCommit)) outcome.commits = CommitsIn(utf8::Repair(OutputEnds(output)));
  const bool is_told = exited_badly && ShowsStatus(commands);
  outcome.passed = is_told && !*exited_badly;
  if (outcome.passed && outcome.commits.empty()) outcome.commits = QuietCommits(commands);
  if (outcome.passed) return outcome;
  const std::string ends = OutputEnds(output);
  ErrorLines lines = FindErrorLines(ends);
  // A pipe into `grep error` fails when all is well.
  outcome.failed = is_told || lines.has_verdict || !lines.definite.empty() ||
                   (exited_badly.value_or(false) && !lines.likely.empty());
  if (outcome.failed) outcome.errors = std::move(lines.definite.empty() ? lines.likely : lines.definite);
  outcome.passed =
      !outcome.failed && (SaysPassed(ends) || (lines.likely.empty() && ShowsErrors(commands, ends)));
  return outcome;
}

}  // namespace remora::shell
