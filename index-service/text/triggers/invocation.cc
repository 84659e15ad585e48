#include "index-service/text/triggers/invocation.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "index-service/text/triggers/programs.h"

namespace remora::triggers {
namespace {

// A long line of wrappers or of `-exec` would otherwise take quadratic time.
constexpr size_t kMostStarts = 16;

struct Spelling {
  std::string_view programs;
  std::string_view word;
  std::string_view usual;
};

constexpr auto kFlagSpellings = std::to_array<Spelling>({
    {"git rm cp mv ln npm pnpm docker podman", "-f", "--force"},
    {"rm cp chmod chown", "-r", "--recursive"},
    {"rm cp chmod chown", "-R", "--recursive"},
    {"git docker podman", "-a", "--all"},
    {"git", "-A", "--all"},
    {"git", "-d", "--delete"},
    {"npm pnpm yarn bun", "-g", "--global"},
    {"npm pnpm", "-D", "--save-dev"},
    {"pip", "-U", "--upgrade"},
    {"sed", "-i", "--in-place"},
    {"docker podman", "-v", "--volumes"},
    {"kubectl helm", "-n", "--namespace"},
    {"apt apt-get dnf yum", "-y", "--yes"},
    {"terraform tofu", "--auto-approve", "-auto-approve"},
});

constexpr auto kSubcommandSpellings = std::to_array<Spelling>({
    {"npm pnpm bun", "i", "install"},
    {"npm pnpm", "t", "test"},
    {"npm pnpm yarn", "run", ""},
    {"cargo", "b", "build"},
    {"cargo", "t", "test"},
});

std::string_view Respelt(std::span<const Spelling> spellings, std::string_view program,
                         std::string_view word) {
  for (const Spelling& spelling : spellings) {
    if (spelling.word == word && IsIn(program, spelling.programs)) return spelling.usual;
  }
  return word;
}

// "python" for "/usr/bin/python3.12".
std::string_view UsualName(std::string_view word) {
  std::string_view name = shell::ProgramName(word);
  name = name.substr(0, name.find('@', 1));  // "prisma@latest".
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789.") + 1);
  if (IsIn(stem, "python pip")) return stem;
  return name == "gradlew" ? "gradle" : name;
}

bool IsFlagWord(std::string_view word) { return word.size() > 1 && word.starts_with('-'); }

// As in "-rf", but not in go's "-race".
bool IsCluster(std::string_view program, std::string_view flag) {
  constexpr size_t kLongest = 6;
  return flag.size() <= kLongest && std::ranges::all_of(flag.substr(1), absl::ascii_isalpha) &&
         !IsIn(program, "go find terraform tofu java javac gcc g++ clang cmake mvn");
}

void AddOperand(std::string_view word, bool follows_flag, Invocation& invocation) {
  if (invocation.operands.empty()) word = Respelt(kSubcommandSpellings, invocation.program, word);
  if (word.size() > 2 && word.starts_with("./")) word.remove_prefix(2);
  while (word.size() > 1 && word.ends_with('/')) word.remove_suffix(1);
  if (!word.empty()) invocation.operands.push_back({std::string(word), follows_flag});
}

void AddFlag(std::string_view word, Invocation& invocation) {
  const auto add = [&](std::string_view flag) {
    invocation.flags.emplace_back(Respelt(kFlagSpellings, invocation.program, flag));
  };
  const std::string_view flag = word.substr(0, word.find('='));
  if (invocation.program == "sed" && flag.starts_with("-i")) {
    add("-i");
  } else if (IsCluster(invocation.program, flag)) {
    for (const char letter : flag.substr(1)) add(std::string{'-', letter});
  } else {
    add(flag);
  }
  if (flag != word) AddOperand(word.substr(flag.size() + 1), true, invocation);
}

// What git lets one say in ways that depend on the subcommand.
void RespellGit(Invocation& git) {
  const auto does = [&](std::string_view verb) {
    return std::ranges::count(git.operands, verb, &Invocation::Operand::text) > 0;
  };
  if (does("commit")) std::ranges::replace(git.flags, std::string("-n"), std::string("--no-verify"));
  if (!does("push")) return;
  for (Invocation::Operand& operand : git.operands) {
    if (operand.text.starts_with('+')) git.flags.emplace_back("--force");
    operand.text.erase(0, operand.text.find_last_of("+:") + 1);
  }
}

bool HasOperands(const Invocation& run, const Invocation& rule) {
  const auto place = [&](auto from, const Invocation::Operand& wanted) {
    return std::ranges::find(from, run.operands.end(), wanted.text, &Invocation::Operand::text);
  };
  const bool is_free = rule.program.empty() || TakesOperandsInAnyOrder(rule.program);
  auto next = run.operands.begin();
  for (const Invocation::Operand& wanted : rule.operands) {
    const bool floats = is_free || (wanted.follows_flag && &wanted != rule.operands.data());
    const auto found = place(floats ? run.operands.begin() : next, wanted);
    if (found == run.operands.end()) return false;
    if (floats) continue;
    // `git stash push` is no `git push`, but `git -C api push` is.
    if (next == run.operands.begin() && !std::ranges::all_of(next, found, &Invocation::Operand::follows_flag))
      return false;
    next = found + 1;
  }
  return true;
}

}  // namespace

Invocation Invocation::Of(std::span<const std::string> words) {
  Invocation invocation;
  if (!IsFlagWord(words.front())) {
    invocation.program = UsualName(words.front());
    words = words.subspan(1);
  }
  if (invocation.program == "docker-compose") invocation = {.program = "docker", .operands = {{"compose"}}};
  bool follows_flag = false;
  for (const std::string& word : words) {
    if (IsFlagWord(word)) {
      AddFlag(word, invocation);
    } else {
      AddOperand(word, follows_flag, invocation);
    }
    follows_flag = IsFlagWord(word) && word.find('=') == std::string::npos;
  }
  if (invocation.program == "git") RespellGit(invocation);
  return invocation;
}

bool Invocation::Covers(const Invocation& run) const {
  if ((!program.empty() && program != run.program) || (is_piped && !run.is_piped)) return false;
  const auto is_given = [&](std::string_view flag) { return std::ranges::count(run.flags, flag) > 0; };
  const bool only_asks = is_given("--help") || (is_given("--version") && run.operands.empty());
  return !only_asks && std::ranges::all_of(flags, is_given) && HasOperands(run, *this);
}

std::span<const std::string> WithoutInterpreter(std::span<const std::string> words) {
  if (words.empty() || !IsIn(UsualName(words.front()), "sh bash zsh source . python node tsx ruby perl php"))
    return words;
  const auto script = std::ranges::find_if_not(words.subspan(1), IsFlagWord);
  if (script == words.end() || script->find_first_of("./") == std::string::npos ||
      script->find_first_of(" (\n") != std::string::npos)
    return words;
  return {script, words.end()};
}

std::vector<Invocation> InvocationsOf(const shell::SimpleCommand& command) {
  std::vector<Invocation> started;
  const std::span<const std::string> words = command.words;
  const auto add = [&](std::span<const std::string> from) {
    if (from.empty() || IsFlagWord(from.front()) || started.size() == kMostStarts) return;
    started.push_back(Invocation::Of(from));
    started.back().is_piped = command.joint == "|";
  };
  std::span<const std::string> own = shell::WithoutWrappers(words);
  const size_t wrappers = words.size() - own.size();
  // What looks like the program may be the value of a wrapper's flag, as in `sudo -u postgres psql`.
  const bool may_be_value = wrappers > 0 && !own.empty() && IsFlagWord(words[wrappers - 1]) &&
                            words[wrappers - 1] != "-m" && !IsKnownProgram(own.front());
  add(own);
  if (may_be_value || (!own.empty() && own.front() == "command")) {
    own = shell::WithoutWrappers(own.subspan(1));
    add(own);
  }
  // These also run any program that a package brings.
  if (own.size() > 1 && IsIn(own.front(), "pnpm yarn bun")) {
    const auto exec =
        std::ranges::find_if(own, [](const std::string& word) { return IsIn(word, "exec dlx x"); });
    if (exec != own.end() || !IsIn(own[1], "install add remove run test"))
      add({exec == own.end() ? own.begin() + 1 : exec + 1, own.end()});
  }
  if (const std::span<const std::string> script = WithoutInterpreter(own); script.size() != own.size())
    add(script);
  for (size_t at = 0; at < words.size(); ++at) {
    if (at < wrappers ? words[at].find('=') == std::string::npos && (at == 0 || words[at - 1] != "-m")
                      : at > 0 && IsIn(words[at - 1], "-exec -execdir"))
      add(words.subspan(at));
  }
  return started;
}

std::vector<Invocation> InvocationsOf(std::string_view command_line) {
  std::vector<Invocation> started;
  for (const shell::SimpleCommand& command : shell::SplitCommandLine(command_line))
    std::ranges::move(InvocationsOf(command), std::back_inserter(started));
  return started;
}

}  // namespace remora::triggers
