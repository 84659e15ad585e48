#include "cli/sources/commits.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::sources {
namespace {

constexpr absl::Duration kHistoryPatience = absl::Minutes(30);
constexpr size_t kShortestReason = 30;  // In bytes, which suits scripts without spaces too.
constexpr size_t kLongestReason = 4000;

bool SaysWhy(const std::string& text) {
  static const LazyRE2 why = {
      R"((?i)\b(?:because|since (?:it|they|we|the|this|that)|so that|otherwise|due to|in order to|caused?|)"
      R"(to (?:avoid|prevent|work around)|which (?:broke|breaks|made|makes|meant|means)|the reason)\b|, so\s)"};
  return RE2::PartialMatch(text, *why);
}

// "Add a test. Update the docs."
bool OnlyListsChanges(const std::string& paragraph) {
  static const LazyRE2 changes = {
      R"((?i)(?:\s*(?:also |this (?:commit|pr|patch|change) )?)"
      R"((?:add|updat|remov|renam|mov|bump|fix|implement|refactor|delet|clean|improv|chang|creat|upgrad|tweak))"
      R"((?:e|es|s|ed|ing)?\s(?:[^.\n]|\.\S|\n[a-z])*\.?)+\s*)"};
  return RE2::FullMatch(paragraph, *changes) && !SaysWhy(paragraph);
}

bool IsBookkeeping(const std::string& line) {
  static const LazyRE2 bookkeeping = {
      R"(^(?:[A-Z][A-Za-z]*(?:-[A-Za-z]+)+|git-svn-id|Cc|CC|Link|Bug|Refs?|See|Issue|Reviewers?|Differential Revision):\s|)"
      R"((?i:^(?:fix(?:es|ed)?|close[sd]?|resolve[sd]?|refs?|see|related to|part of):?\s+(?:\S*#\d|https?:|[a-z]+-\d|[0-9a-f]{7}))|)"
      R"(^\(?cherry picked from|^This reverts commit \w+\.?$|^\W*Generated (?:with|by) |^\s*https?://\S+$|)"
      R"(^#\s|^#$|^[-=]{3,}$|^Conflicts:|\|\s+\d+ [+-]+$|^\s*\d+ files? changed)"};
  return RE2::PartialMatch(line, *bookkeeping);
}

// The paragraph without its bookkeeping, and without the items of a list that say only what was done.
std::string Explanation(const std::string& paragraph) {
  static const LazyRE2 bullet = {R"(^\s*(?:[-*+•]|\d+[.)])\s)"};
  std::vector<std::string> runs = {""};  // The words before the first item, and then each item.
  const std::vector<std::string> lines = absl::StrSplit(paragraph, '\n', absl::SkipWhitespace());
  for (const std::string& line : lines) {
    if (IsBookkeeping(line)) continue;
    if (RE2::PartialMatch(line, *bullet)) runs.emplace_back();
    runs.back().append(runs.back().empty() ? "" : "\n").append(line);
  }
  if (OnlyListsChanges(runs.front()) ||
      (runs.front().ends_with(':') && runs.front().size() < kShortestReason))
    runs.front().clear();
  // A list that a sentence leads to is a part of it.
  if (!runs.front().ends_with(':'))
    runs.erase(std::remove_if(runs.begin() + 1, runs.end(), std::not_fn(SaysWhy)), runs.end());
  return std::string(utf8::Trim(absl::StrJoin(runs, "\n")));
}

// `header` has the hash, the time and the author on a line each, and then the message.
std::optional<Passage> CommitIn(std::string_view header) {
  static const LazyRE2 bot = {
      R"((?i)\[bot\]|\bbot\b|dependabot|renovate|github-actions|greenkeeper|semantic-release|release-please|weblate)"};
  const std::vector<std::string> fields = absl::StrSplit(utf8::Repair(header), absl::MaxSplits('\n', 3));
  int64_t seconds = 0;
  if (fields.size() < 4 || !absl::SimpleAtoi(fields[1], &seconds) || RE2::PartialMatch(fields[2], *bot))
    return std::nullopt;
  std::string reason = ReasonIn(fields[3]);
  if (reason.empty()) return std::nullopt;
  return Passage{.text = std::move(reason),
                 .time = std::min(absl::FromUnixSeconds(seconds), absl::Now()),
                 .commit = fields[0]};
}

std::vector<std::string> WithRange(std::vector<std::string> arguments, const Git& git,
                                   const std::string& after) {
  arguments.insert(arguments.end(), {"--no-merges", "--ignore-missing", git.head()});
  if (!after.empty()) arguments.push_back("^" + after);
  arguments.emplace_back("--");
  return arguments;
}

}  // namespace

std::string ReasonIn(std::string_view message) {
  static const LazyRE2 passing = {R"((?i)^(?:fixup!|squash!|amend!|wip\b|merge (?:branch|pull|remote|tag)))"};
  const std::string text = absl::StrReplaceAll(std::string(utf8::Trim(message)), {{"\r\n", "\n"}});
  const std::pair<std::string, std::string> halves = absl::StrSplit(text, absl::MaxSplits('\n', 1));
  const std::string& subject = halves.first;
  if (RE2::PartialMatch(subject, *passing)) return "";
  std::string body;
  const std::vector<std::string> paragraphs = absl::StrSplit(halves.second, "\n\n");
  for (const std::string& paragraph : paragraphs) {
    const std::string kept = Explanation(paragraph);
    if (!kept.empty() && (body.empty() || body.size() + kept.size() <= kLongestReason)) body += "\n\n" + kept;
  }
  const std::string reason = subject + body;
  return body.size() >= kShortestReason || SaysWhy(reason) ? std::string(utf8::Prefix(reason, kLongestReason))
                                                           : "";
}

absl::StatusOr<uint64_t> CountCommits(const Git& git, const std::string& after) {
  ASSIGN_OR_RETURN(
      const std::string printed,
      git.Read({.arguments = WithRange({"rev-list", "--count"}, git, after), .patience = kHistoryPatience}));
  uint64_t count = 0;
  if (!absl::SimpleAtoi(printed, &count)) return FailedPrecondition("git did not count the commits");
  return count;
}

absl::Status ForEachCommit(const Git& git, const std::string& after,
                           absl::FunctionRef<absl::Status(std::optional<Passage>)> take) {
  bool has_commit = false;
  std::optional<Passage> commit;
  absl::Status status;
  const auto finish = [&] {
    // A sweeping change is about none of its files.
    if (commit && commit->files.size() > kMostFiles) commit->files.clear();
    if (std::exchange(has_commit, true)) status = take(std::move(commit));
  };
  // No path starts with a slash, so that tells a commit from the files of the one before.
  const GitCall log{.arguments = WithRange({"log", "-z", "--name-only", "--no-renames", "--encoding=UTF-8",
                                            "--format=/%H%n%at%n%an <%ae>%n%B"},
                                           git, after),
                    .patience = kHistoryPatience};
  const absl::Status read = git.Stream(log, '\0', [&](std::string_view piece) {
    if (piece.starts_with('\n')) piece.remove_prefix(1);
    if (piece.starts_with('/')) {
      finish();
      commit = CommitIn(piece.substr(1));
    } else if (commit && commit->files.size() <= kMostFiles && piece.size() < 1000 && utf8::IsValid(piece) &&
               piece.find('\n') == std::string_view::npos) {
      commit->files.emplace_back(piece);
    }
    return status.ok();
  });
  RETURN_IF_ERROR(status);
  RETURN_IF_ERROR(read);
  finish();
  return status;
}

}  // namespace remora::cli::sources
