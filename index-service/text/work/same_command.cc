#include "index-service/text/work/same_command.h"

#include <algorithm>
#include <set>

#include "common/shell/command_line.h"
#include "index-service/text/patterns.h"

namespace remora::work {
namespace {

std::string BareOperand(std::string_view word) {
  if (word.starts_with("./")) word.remove_prefix(2);
  if (word.size() > 1 && word.ends_with('/')) word.remove_suffix(1);
  return std::string(word);
}

bool Prepares(const Job& job) {
  static const LazyRE2 program = {
      R"(source|\.|export|unset|mkdir|rm|cp|mv|ln|chmod|touch|sed|cat|echo|p?kill)"};
  static const LazyRE2 verb = {"install|i|ci|add|get|mod|sync|clean|update|use|stash|checkout"};
  return text::FullMatch(job.words.front(), program) ||
         (job.words.size() > 1 && text::FullMatch(job.words[1], verb));
}

std::set<std::string> TellingWords(std::string_view line) {
  static const LazyRE2 verbosity = {
      R"(-[qvxs]+|--(?:quiet|verbose|tb=\w+|no-header|nocapture)|--|timeout|\d+|…)"};
  std::set<std::string> words;
  for (const shell::SimpleCommand& command : shell::SplitCommandLine(line)) {
    if (shell::IsLookup(command) && command.words.front() != "cd") continue;
    for (const std::string& word : command.words) {
      if (word.starts_with('-') || word.find('=') != std::string::npos || &word == &command.words.front()) {
        if (!text::FullMatch(word, verbosity)) words.insert(word);
      }
    }
  }
  return words;
}

}  // namespace

bool Job::Covers(const Job& other) const {
  if (!folder.empty() && !other.folder.empty() && folder != other.folder) return false;
  if (words == other.words) return true;
  std::span<const std::string> all = words;
  if (all.size() > 1 && (all.back() == "..." || all.back() == "tests")) all = all.first(all.size() - 1);
  return all.back().ends_with("est") && all.size() <= other.words.size() &&
         std::ranges::equal(all, std::span(other.words).first(all.size()));
}

std::vector<Job> JobsOf(std::string_view line) {
  // With these it does less than it did.
  static const LazyRE2 dry = {
      "--collect-only|--co|--dry-run|--no-run|--list|--(?:ignore|deselect|skip|exclude)(?:=.*)?"};
  static const LazyRE2 interpreter = {"python|node|deno|ruby|perl|php|(?:ba|z)?sh|psql|sqlite3|mysql"};
  std::vector<Job> jobs;
  std::string folder;
  for (const shell::SimpleCommand& command : shell::SplitCommandLine(line)) {
    const std::span<const std::string> words = shell::WithoutWrappers(command.words);
    if (words.size() == 2 && words[0] == "cd") folder = shell::ProgramName(BareOperand(words[1]));
    if (shell::IsLookup(command)) continue;
    const std::string_view program = shell::ProgramName(words.front());
    Job& job =
        jobs.emplace_back(Job{{std::string(program.starts_with("python") ? "python" : program)}, folder});
    for (const std::string& word : words.subspan(1)) {
      if (!word.starts_with('-') || text::FullMatch(word, dry)) job.words.push_back(BareOperand(word));
    }
  }
  // The script that it was given has been cut off, so it may be any.
  if (line.ends_with("…") && !jobs.empty() && text::FullMatch(jobs.back().words.front(), interpreter))
    return {};
  if (!std::ranges::all_of(jobs, Prepares)) std::erase_if(jobs, Prepares);
  return jobs;
}

bool AddsTo(std::string_view later, std::string_view earlier) {
  return !std::ranges::includes(TellingWords(earlier), TellingWords(later));
}

bool Forces(std::string_view later, std::string_view earlier) {
  static const LazyRE2 force = {
      R"(\s(?:-f|--force\S*|--no-verify|--insecure|--break-system-packages|--admin)(?:\s|$))"};
  return text::PartialMatch(later, force) && !text::PartialMatch(earlier, force);
}

Stashing StashingOf(std::string_view line) {
  static const LazyRE2 brings_back = {R"(\bgit stash (?:pop|apply))"};
  static const LazyRE2 puts_away = {R"(\bgit stash(?: push| save| -|\s*(?:[;&|>]|2>|$)))"};
  if (text::PartialMatch(line, brings_back)) return Stashing::kBringsBack;
  return text::PartialMatch(line, puts_away) ? Stashing::kPutsAway : Stashing::kNone;
}

}  // namespace remora::work
