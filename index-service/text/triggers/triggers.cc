#include "index-service/text/triggers/triggers.h"

#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include <algorithm>

#include "index-service/text/triggers/mentions.h"
#include "index-service/text/triggers/programs.h"

namespace remora::triggers {
namespace {

// Of one text. It bounds the time that comparing them with each other takes.
constexpr size_t kMostMentions = 200;

bool Forbids(const Mention& mention) { return mention.stance == Mention::Stance::kAvoided; }

Mention::Stance RankOf(const Mention& mention) {
  return std::max(mention.stance, Mention::Stance::kOccasion);
}

// Without what stands for any value: "<name>", "$FILE", "...", "BRANCH", or a quoted message.
std::vector<shell::SimpleCommand> CommandsIn(const Mention& mention) {
  static const LazyRE2 bracketed = {R"(\S*<[\w -]+>\S*| \[[^\]]*\])"};
  static const LazyRE2 placeholder = {R"(\.\.\.|…|\$.*|[A-Z][A-Z_]+|.*\s.*|)"};
  std::string line = mention.text;
  RE2::GlobalReplace(&line, *bracketed, "");
  std::vector<shell::SimpleCommand> commands = shell::SplitCommandLine(line);
  for (shell::SimpleCommand& command : commands)
    std::erase_if(command.words, [](const std::string& word) {
      return word != "HEAD" && RE2::FullMatch(word, *placeholder);
    });
  std::erase_if(commands, [](const shell::SimpleCommand& command) { return command.words.empty(); });
  return commands;
}

// "never use sudo" and "never run sudo pip" are about the wrapper itself.
std::span<const std::string> OwnWordsOf(const shell::SimpleCommand& command, bool is_forbidden) {
  const std::span<const std::string> own = shell::WithoutWrappers(command.words);
  const bool keeps_wrapper = is_forbidden && (own.empty() || command.words.front() == "sudo");
  return keeps_wrapper ? std::span(command.words) : WithoutInterpreter(own);
}

// Nobody needs a reminder at every `git status` or `python`, unless it is forbidden.
bool IsWorthAReminder(const shell::SimpleCommand& command, const Invocation& invocation) {
  return !shell::IsLookup(command) && (invocation.is_piped || !invocation.operands.empty() ||
                                       !IsIn(invocation.program, "python node sh bash"));
}

void AddCommands(const Mention& mention, std::span<const Mention> all, std::vector<CommandTrigger>& found) {
  const std::vector<shell::SimpleCommand> commands = CommandsIn(mention);
  for (size_t at = 0; at < commands.size(); ++at) {
    shell::SimpleCommand command = commands[at];
    // "never git push with --force"
    for (const Mention& flag : all) {
      if (flag.form == Mention::Form::kFlag && flag.clause == mention.clause && Forbids(flag) &&
          Forbids(mention))
        command.words.push_back(flag.text);
    }
    const std::span<const std::string> words = OwnWordsOf(command, Forbids(mention));
    const bool feeds_next =
        at + 1 < commands.size() && commands[at + 1].joint == "|" && !shell::IsLookup(commands[at + 1]);
    if (words.empty() || words.front().starts_with('-') || feeds_next) continue;
    CommandTrigger trigger{.text = absl::StrJoin(words, " "), .wanted = Invocation::Of(words)};
    trigger.wanted.is_piped = command.joint == "|";
    if ((!Forbids(mention) || commands.size() > 1) && !IsWorthAReminder(command, trigger.wanted)) continue;
    if (trigger.wanted.is_piped) trigger.text.insert(0, "| ");
    // Advice to run `pytest -x` is needed most by one who leaves the flag out.
    if (mention.stance == Mention::Stance::kOther) {
      const std::span<const std::string> bare(
          words.begin(),
          std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); }));
      if (bare.size() > 1 || !HasSubcommands(trigger.wanted.program))
        trigger = {.text = absl::StrJoin(bare, " "), .wanted = Invocation::Of(bare)};
    }
    if (std::ranges::count(found, trigger.text, &CommandTrigger::text) == 0)
      found.push_back(std::move(trigger));
  }
}

// "Never run `pytest` directly; use `uv run pytest`."
void Allow(const Mention& advice, std::vector<CommandTrigger>& found) {
  for (const shell::SimpleCommand& command : CommandsIn(advice)) {
    const std::vector<Invocation> started = InvocationsOf(command);
    const Invocation whole = Invocation::Of(command.words);
    for (CommandTrigger& trigger : found) {
      if (trigger.Matches(started) && !whole.Covers(trigger.wanted)) {
        trigger.allowed.push_back(whole);
        trigger.text += ", but not " + absl::StrJoin(command.words, " ");
      }
    }
  }
}

// The text may call a file by its last part, where `files` says which one is meant.
std::vector<std::string> JoinedFiles(std::span<const std::string> files, std::vector<std::string> named) {
  std::vector<std::string> all(files.begin(), files.end());
  for (std::string& file : named) {
    const auto is_it = [&](const std::string& path) { return path == file || path.ends_with("/" + file); };
    if (std::ranges::none_of(all, is_it)) all.push_back(std::move(file));
  }
  return all;
}

}  // namespace

bool CommandTrigger::Matches(std::span<const Invocation> started) const {
  const auto is_started = [&](const Invocation& rule) {
    return std::ranges::any_of(started, [&](const Invocation& run) { return rule.Covers(run); });
  };
  return is_started(wanted) && std::ranges::none_of(allowed, is_started);
}

Triggers FindTriggers(std::string_view text, std::span<const std::string> files) {
  std::vector<Mention> mentions = FindMentions(text);
  if (mentions.size() > kMostMentions) mentions.resize(kMostMentions);
  const auto belongs_to_command = [&](const Mention& flag) {
    return std::ranges::any_of(mentions, [&](const Mention& other) {
      return other.form == Mention::Form::kCommand && other.clause == flag.clause && Forbids(other);
    });
  };
  Triggers found;
  for (const Mention::Stance rank :
       {Mention::Stance::kOccasion, Mention::Stance::kSubject, Mention::Stance::kOther}) {
    for (const Mention& mention : mentions) {
      if (RankOf(mention) != rank) continue;
      if (mention.form == Mention::Form::kCommand) {
        AddCommands(mention, mentions, found.commands);
      } else if (mention.form == Mention::Form::kFile) {
        found.files.push_back(mention.text);
      } else if (Forbids(mention) && mention.text.starts_with("--") && !belongs_to_command(mention)) {
        found.commands.push_back({.text = mention.text, .wanted = Invocation::Of({&mention.text, 1})});
      }
    }
    if (found.empty()) continue;
    for (const Mention& mention : mentions) {
      if (mention.form == Mention::Form::kCommand && RankOf(mention) > rank) Allow(mention, found.commands);
    }
    break;
  }
  found.files = JoinedFiles(files, std::move(found.files));
  return found;
}

}  // namespace remora::triggers
