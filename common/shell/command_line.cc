#include "common/shell/command_line.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "common/utf8.h"

namespace remora::shell {
namespace {

constexpr int kDeepestScript = 4;

bool IsAmong(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool IsNameCharacter(char symbol) { return absl::ascii_isalnum(symbol) || symbol == '_'; }

// The word that ends the here-document which `line` opens; empty if it opens none.
std::string_view DelimiterIn(std::string_view line) {
  const size_t arrows = line.rfind("<<");
  if (arrows == std::string_view::npos || (arrows > 0 && line[arrows - 1] == '<')) return "";
  line.remove_prefix(std::min(line.find_first_not_of("<- '\"\\", arrows), line.size()));
  return {line.begin(), std::ranges::find_if_not(line, IsNameCharacter)};
}

// A shift, as in "1 << n", has no line that would end it.
std::string WithoutHereDocuments(std::string_view text) {
  std::string kept;
  std::string held;
  std::string_view delimiter;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    if (delimiter.empty()) {
      kept += line;
      delimiter = DelimiterIn(line);
    } else if (utf8::Trim(line) == delimiter) {
      held.clear();
      delimiter = "";
    } else {
      held += line;
    }
  }
  return kept + held;
}

class Splitter {
 public:
  explicit Splitter(std::string_view text) : rest_(text) {}

  std::vector<SimpleCommand> Run() && {
    while (!rest_.empty()) Read(Take());
    EndCommand("");
    return std::move(commands_);
  }

 private:
  enum class Use : uint8_t { kWord, kWritten, kIgnored };

  char Take() {
    const char symbol = rest_.front();
    rest_.remove_prefix(1);
    return symbol;
  }
  bool TakeIf(char symbol) { return rest_.starts_with(symbol) && Take() == symbol; }

  void Read(char symbol) {
    if (symbol == '\\') {
      if (!rest_.empty() && !TakeIf('\n')) Append(Take());
    } else if (symbol == '\'' || symbol == '"') {
      ReadQuoted(symbol);
    } else if (symbol == '#' && !in_word_) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (symbol == '<' || symbol == '>' || (symbol == '&' && TakeIf('>'))) {
      ReadRedirection(symbol != '<');
    } else if (symbol == '&') {
      EndCommand(TakeIf('&') ? "&&" : ";");
    } else if (symbol == '|') {
      const bool is_or = TakeIf('|');
      TakeIf('&');
      EndCommand(is_or ? "||" : "|");
    } else if (std::string_view(";\n()`").find(symbol) != std::string_view::npos ||
               (symbol == '$' && TakeIf('('))) {
      EndCommand(symbol == ')' ? "" : ";");
    } else if (absl::ascii_isspace(symbol)) {
      EndWord();
    } else {
      Append(symbol);
    }
  }

  void ReadQuoted(char quote) {
    in_word_ = true;
    while (!rest_.empty() && !TakeIf(quote)) {
      if (quote == '"' && (rest_.starts_with("\\\"") || rest_.starts_with("\\\\"))) Take();
      word_ += Take();
    }
  }

  void ReadRedirection(bool writes) {
    if (std::ranges::all_of(word_, absl::ascii_isdigit)) in_word_ = false;  // The descriptor in "2>".
    EndWord();
    rest_.remove_prefix(std::min(rest_.find_first_not_of("<>"), rest_.size()));
    use_ = !TakeIf('&') && writes ? Use::kWritten : Use::kIgnored;
  }

  void Append(char symbol) {
    word_ += symbol;
    in_word_ = true;
  }

  void EndWord() {
    std::string word = std::exchange(word_, "");
    if (!std::exchange(in_word_, false)) return;
    const Use use = std::exchange(use_, Use::kWord);
    if (use == Use::kWritten && !word.starts_with("/dev/"))
      command_.writes.push_back(std::move(word));
    else if (use == Use::kWord && !(command_.words.empty() && IsKeyword(word)))
      command_.words.push_back(std::move(word));
  }

  static bool IsKeyword(std::string_view word) {
    return IsAmong(word, {"if", "then", "else", "elif", "fi", "while", "until", "do", "done", "{", "}", "!"});
  }

  void EndCommand(const char* next_joint) {
    EndWord();
    if (!command_.words.empty()) commands_.push_back(std::exchange(command_, {}));
    if (command_.joint.empty() && !commands_.empty()) command_.joint = next_joint;
  }

  std::string_view rest_;
  std::vector<SimpleCommand> commands_;
  SimpleCommand command_;
  std::string word_;
  bool in_word_ = false;
  Use use_ = Use::kWord;
};

std::vector<SimpleCommand> Split(std::string_view line, int depth) {
  const std::string text = WithoutHereDocuments(line);
  std::vector<SimpleCommand> commands;
  for (SimpleCommand& command : Splitter(text).Run()) {
    const std::span<const std::string> words = WithoutWrappers(command.words);
    const bool runs_script = words.size() >= 3 &&
                             IsAmong(ProgramName(words[0]), {"sh", "bash", "zsh", "dash"}) &&
                             words[1].starts_with('-') && words[1].ends_with('c');
    if (!runs_script || depth == kDeepestScript) {
      commands.push_back(std::move(command));
      continue;
    }
    std::vector<SimpleCommand> script = Split(words[2], depth + 1);
    if (!script.empty()) script.front().joint = command.joint;
    std::ranges::move(script, std::back_inserter(commands));
  }
  return commands;
}

bool IsAssignment(std::string_view word) {
  const auto* const end = std::ranges::find_if_not(word, IsNameCharacter);
  return end != word.begin() && end != word.end() && *end == '=';
}

bool TakesValue(std::string_view wrapper, std::string_view flag) {
  if (wrapper == "sudo" || wrapper == "env") return IsAmong(flag, {"-u", "-g", "-C", "--user", "--group"});
  if (wrapper == "xargs") return IsAmong(flag, {"-I", "-d"});
  if (wrapper == "timeout") return flag == "-s";
  return IsAmong(flag, {"--with", "--from", "--project", "--directory", "--package", "--extra", "--group",
                        "--env-file"});
}

// How many of the first words only start another program.
size_t WrapperLength(std::span<const std::string> words) {
  const std::string_view program = ProgramName(words.front());
  const std::string_view second = words.size() > 1 ? std::string_view(words[1]) : "";
  size_t length = 0;
  if (IsAssignment(words.front())) return 1;
  if (program.starts_with("python") && second == "-m") return 2;
  if (IsAmong(program,
              {"sudo", "env", "time", "timeout", "nice", "nohup", "exec", "xargs", "npx", "uvx", "bunx"}))
    length = 1;
  if ((IsAmong(program, {"uv", "poetry", "pipenv", "pdm", "hatch"}) && second == "run") ||
      (IsAmong(program, {"bundle", "pnpm", "npm", "yarn"}) && IsAmong(second, {"exec", "dlx"})))
    length = 2;
  while (length > 0 && length < words.size() &&
         (words[length].starts_with('-') || absl::ascii_isdigit(words[length][0])))
    length += TakesValue(program, words[length]) ? 2 : 1;
  return std::min(length, words.size());
}

bool IsGitLookup(std::span<const std::string> words) {
  size_t verb = 1;
  while (verb < words.size() && words[verb].starts_with('-'))
    verb += IsAmong(words[verb], {"-C", "-c"}) ? 2 : 1;
  return verb >= words.size() ||
         IsAmong(words[verb],
                 {"status", "diff", "log", "show", "blame", "grep", "add", "branch", "ls-files", "ls-tree",
                  "rev-parse", "rev-list", "describe", "cat-file", "reflog", "merge-base"});
}

}  // namespace

std::vector<SimpleCommand> SplitCommandLine(std::string_view line) { return Split(line, 0); }

std::span<const std::string> WithoutWrappers(std::span<const std::string> words) {
  for (size_t length = 0; !words.empty() && (length = WrapperLength(words)) > 0;)
    words = words.subspan(length);
  return words;
}

std::string_view ProgramName(std::string_view word) { return word.substr(word.rfind('/') + 1); }

bool IsLookup(const SimpleCommand& command) {
  const std::span<const std::string> words = WithoutWrappers(command.words);
  if (words.empty()) return true;
  const std::string_view program = ProgramName(words.front());
  const auto has = [&](std::initializer_list<std::string_view> flags) {
    return std::ranges::any_of(words, [&](const std::string& word) { return IsAmong(word, flags); });
  };
  if (program == "remora") return true;
  // The errors that these print are somebody else's.
  const std::span<const std::string> verbs = words.subspan(1, std::min<size_t>(words.size() - 1, 2));
  if (IsAmong(program, {"journalctl", "dmesg"}) ||
      (IsAmong(program,
               {"docker", "docker-compose", "podman", "kubectl", "fly", "heroku", "vercel", "pm2", "aws"}) &&
       std::ranges::count(verbs, "logs") > 0) ||
      (program == "gh" && verbs.size() == 2 &&
       IsAmong(verbs[1], {"view", "list", "checks", "diff", "watch"})))
    return true;
  if (has({"--help", "--version"})) return true;
  if (program == "git") return IsGitLookup(words);
  if (!command.writes.empty()) return false;
  if (program == "sed")
    return std::ranges::none_of(words, [](const std::string& word) { return word.starts_with("-i"); });
  if (program == "find") return !has({"-delete", "-exec"});
  return IsAmong(program,
                 {"ls",   "cat",  "head",  "tail",   "grep",    "egrep",    "rg",       "ag",      "fd",
                  "wc",   "pwd",  "cd",    "echo",   "printf",  "which",    "type",     "tree",    "stat",
                  "file", "sort", "uniq",  "cut",    "tr",      "awk",      "jq",       "less",    "nl",
                  "diff", "du",   "df",    "ps",     "date",    "sleep",    "true",     "tee",     "test",
                  "[",    "[[",   "pushd", "popd",   "command", "for",      "printenv", "whoami",  "set",
                  "read", "lsof", "pgrep", "column", "dirname", "basename", "realpath", "readlink"});
}

bool IsLookup(std::string_view line) {
  return std::ranges::all_of(SplitCommandLine(line), [](const SimpleCommand& one) { return IsLookup(one); });
}

}  // namespace remora::shell
