#include "client/project/git.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>

#include "client/project/repository.h"
#include "common/os/streamed_run.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora {
namespace {

constexpr auto kGitOverrides = std::to_array<const char*>(
    {// These would run a program.
     "core.hooksPath=/dev/null", "core.fsmonitor=false", "core.alternateRefsCommand=true",
     "gpg.program=false", "gpg.x509.program=false", "gpg.ssh.program=false", "log.showSignature=false",
     "protocol.allow=never",
     // These would change the output, or write.
     "color.ui=never", "core.quotePath=false", "diff.algorithm=myers", "diff.autoRefreshIndex=false",
     "diff.orderFile=/dev/null", "diff.relative=false", "diff.renames=false", "diff.renameLimit=5000",
     "format.pretty=medium", "grep.patternType=basic", "i18n.logOutputEncoding=UTF-8",
     "log.abbrevCommit=false", "log.date=default", "log.decorate=false", "log.follow=false",
     "log.mailmap=false", "log.showRoot=true"});

// The user's configuration is read, since it says which repositories to trust. GIT_DIR and its like are not
// passed on: they are set inside git's own hooks, and would name another repository.
Environment GitEnvironment() {
  Environment environment = CurrentEnvironment();
  std::erase_if(environment, [](const auto& variable) {
    const std::string& name = variable.first;
    return name != "PATH" && name != "HOME" && name != "XDG_CONFIG_HOME" && name != "SUDO_UID" &&
           !name.starts_with("GIT_CONFIG_");
  });
  // Some editors give their servers no PATH of use.
  if (std::string& path = environment["PATH"]; !FindProgram("git", environment).ok())
    path = "/usr/local/bin:/usr/bin";
  environment.insert({{"LC_ALL", "C"},
                      {"GIT_ALLOW_PROTOCOL", ""},
                      {"GIT_NO_LAZY_FETCH", "1"},
                      {"GIT_OPTIONAL_LOCKS", "0"},
                      {"GIT_TERMINAL_PROMPT", "0"},
                      {"GIT_LITERAL_PATHSPECS", "1"}});
  return environment;
}

// What only an option turns off.
std::vector<std::string> OptionsOfGitCommand(std::string_view command) {
  const bool logs = command == "log" || command == "show";
  if (!logs && !command.starts_with("diff")) return {};
  std::vector<std::string> options = {"--no-ext-diff", "--no-textconv", "--no-color",
                                      "--ignore-submodules=dirty"};
  if (logs) options.emplace_back("--no-notes");
  return options;
}

std::string_view TakeGitLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace

struct Git::Outcome : StreamedRun {
  absl::Status ToStatus(const GitCall& call) const {
    if (exit_status == 0) return absl::OkStatus();
    const std::string repaired = utf8::Repair(errors);
    std::string_view words = repaired;
    if (const size_t fatal = words.find("fatal: "); fatal != std::string_view::npos)
      words.remove_prefix(fatal + 7);
    return FailedPrecondition(
        "git {} failed: {}", call.arguments.front(),
        words.empty() ? fmt::format("exit status {}", exit_status) : std::string(TakeGitLine(words)));
  }
};

absl::StatusOr<Git> Git::Locate(std::vector<std::string> where) {
  Git git;
  git.environment_ = GitEnvironment();
  const absl::StatusOr<std::filesystem::path> program = FindProgram("git", git.environment_);
  if (!program.ok()) return NotFound("git is not installed, or not on PATH, so the history cannot be read");
  git.command_ = {*program, "--no-pager", "--no-replace-objects"};
  std::ranges::move(where, std::back_inserter(git.command_));
  for (const char* setting : kGitOverrides) git.command_.insert(git.command_.end(), {"-c", setting});
  return git;
}

absl::StatusOr<Git> Git::ForHistory(const std::filesystem::path& git_folder) {
  return Locate({"--git-dir=" + git_folder.native()});
}

absl::StatusOr<Git> Git::Open(const std::filesystem::path& folder) {
  const Site site = SiteOf(folder);
  if (site.git_folder.empty()) return FailedPrecondition("{} is not in a git repository", site.root.native());
  if (site.root == site.git_folder)
    return FailedPrecondition("{} is a bare repository; name one of its worktrees", site.root.native());
  // The worktree is named, since the configuration could put it anywhere.
  ASSIGN_OR_RETURN(Git git, Locate({"-C", site.root, "--work-tree=."}));
  git.root_ = site.root;

  const GitCall call{
      .arguments = {"rev-parse", "--is-shallow-repository", "--quiet", "--verify", "HEAD^{commit}"}};
  std::string output;
  ASSIGN_OR_RETURN(const Outcome outcome, git.Run(call, [&](std::string_view piece) {
    output += piece;
    return true;
  }));
  if (outcome.errors.find("safe.directory") != std::string::npos)
    return PermissionDenied(
        "git will not read {}, because another user owns it; if you trust it, add it to git's safe.directory",
        site.root.native());
  if (outcome.exit_status != 1) RETURN_IF_ERROR(Annotate(outcome.ToStatus(call), site.root.native()));
  std::string_view lines = output;
  git.is_shallow_ = TakeGitLine(lines) == "true";
  git.head_ = TakeGitLine(lines);
  RETURN_IF_ERROR(git.DisarmFilters());
  return git;
}

// Comparing a worktree's file runs its filter, and filters can only be turned off by name. The environment
// takes any name, which -c does not.
absl::Status Git::DisarmFilters() {
  std::vector<std::string> keys;
  RETURN_IF_ERROR(
      Stream({.arguments = {"config", "-z", "--name-only", "--list"}}, '\0', [&](std::string_view key) {
        if (key.starts_with("filter.")) keys.emplace_back(key);
        return true;
      }));
  int count = 0;
  if (!absl::SimpleAtoi(environment_["GIT_CONFIG_COUNT"], &count)) count = 0;
  for (const std::string& key : keys) {
    environment_[fmt::format("GIT_CONFIG_KEY_{}", count)] = key;
    environment_[fmt::format("GIT_CONFIG_VALUE_{}", count++)] = "";
  }
  environment_["GIT_CONFIG_COUNT"] = std::to_string(count);
  return absl::OkStatus();
}

std::string Git::MissingHistory() const {
  if (head_.empty()) return "the repository has no commits yet";
  return is_shallow_
             ? "this is a shallow clone, so older commits are missing; `git fetch --unshallow` gets them"
             : "";
}

absl::StatusOr<Git::Outcome> Git::Run(const GitCall& call,
                                      absl::FunctionRef<bool(std::string_view)> read) const {
  const std::string& name = call.arguments.front();
  std::vector<std::string> command = command_;
  command.push_back(name);
  std::ranges::move(OptionsOfGitCommand(name), std::back_inserter(command));
  command.insert(command.end(), call.arguments.begin() + 1, call.arguments.end());
  absl::StatusOr<StreamedRun> run = RunStreamed(command, environment_, call.input, call.patience, read);
  RETURN_IF_ERROR(Annotate(run.status(), "git " + name));
  return Outcome{*std::move(run)};
}

absl::Status Git::Stream(const GitCall& call, char separator,
                         absl::FunctionRef<bool(std::string_view)> take) const {
  std::string piece;
  bool wanted = true;
  ASSIGN_OR_RETURN(const Outcome outcome, Run(call, [&](std::string_view bytes) {
                     for (size_t end = 0;
                          wanted && (end = bytes.find(separator)) != std::string_view::npos;) {
                       wanted = take(piece.append(bytes.substr(0, end)));
                       piece.clear();
                       bytes.remove_prefix(end + 1);
                     }
                     piece += bytes;
                     return wanted;
                   }));
  RETURN_IF_ERROR(outcome.ToStatus(call));
  if (wanted && !piece.empty()) take(piece);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Git::Read(const GitCall& call) const {
  std::string output;
  ASSIGN_OR_RETURN(const Outcome outcome, Run(call, [&](std::string_view piece) {
                     output += piece;
                     return true;
                   }));
  RETURN_IF_ERROR(outcome.ToStatus(call));
  return output;
}

absl::StatusOr<int> Git::ExitStatus(const GitCall& call) const {
  ASSIGN_OR_RETURN(const Outcome outcome, Run(call, [](std::string_view) { return true; }));
  return outcome.exit_status;
}

}  // namespace remora
