#include "client/project/git_config.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "client/project/path_patterns.h"
#include "common/os/encoding.h"
#include "common/os/process.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

class GitConfigParser {
 public:
  explicit GitConfigParser(std::string_view text) : rest_(text) {}

  std::vector<GitSetting> Parse() && {
    if (rest_.starts_with(kUtf8Mark)) rest_.remove_prefix(kUtf8Mark.size());
    for (Skip(" \t\r\n"); !rest_.empty(); Skip(" \t\r\n")) {
      if (Take('[')) {
        Header();
        continue;
      }
      std::string key = Word();
      Skip(" \t");
      if (!key.empty() && Take('=')) {
        settings_.push_back({section_, subsection_, std::move(key), Value()});
      } else {
        SkipLine();
      }
    }
    return std::move(settings_);
  }

 private:
  void Advance(size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }
  void Skip(std::string_view symbols) { Advance(rest_.find_first_not_of(symbols)); }
  void SkipLine() { Advance(rest_.find('\n')); }
  bool AtLineEnd() const { return rest_.empty() || rest_.front() == '\n'; }

  bool Take(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    Advance(1);
    return true;
  }

  char Next() {
    const char symbol = rest_.front();
    Advance(1);
    return symbol;
  }

  std::string Word() {
    std::string word;
    while (!rest_.empty() && (absl::ascii_isalnum(rest_.front()) || rest_.front() == '-'))
      word += absl::ascii_tolower(Next());
    return word;
  }

  void Header() {
    section_ = Word();
    subsection_ = Take('.') ? Word() : "";
    Skip(" \t");
    if (Take('"')) {
      while (!AtLineEnd() && !Take('"')) {
        Take('\\');
        if (!AtLineEnd()) subsection_ += Next();
      }
    }
    if (!Take(']')) section_.clear();
  }

  std::string Value() {
    std::string value;
    size_t length = 0;  // Without the blanks at its end.
    bool quoted = false;
    for (Skip(" \t"); !AtLineEnd();) {
      char symbol = Next();
      if (symbol == '"') {
        quoted = !quoted;
      } else if (!quoted && (symbol == '#' || symbol == ';')) {
        SkipLine();
      } else {
        if (symbol == '\\') {
          Take('\r');
          if (rest_.empty() || Take('\n')) continue;
          symbol = Next();
        }
        value += symbol;
        if (quoted || !absl::ascii_isspace(symbol)) length = value.size();
      }
    }
    value.resize(length);
    return value;
  }

  std::string_view rest_;
  std::string section_;
  std::string subsection_;
  std::vector<GitSetting> settings_;
};

// Of the conditions, only "gitdir" says something lasting about a repository.
bool IsIncluded(const GitSetting& setting, const fs::path& git_folder) {
  if (setting.key != "path") return false;
  if (setting.section == "include") return true;
  const std::string& condition = setting.subsection;
  const bool any_case = condition.starts_with("gitdir/i:");
  if (setting.section != "includeif" || !(any_case || condition.starts_with("gitdir:"))) return false;
  std::string pattern = ExpandHome(condition.substr(condition.find(':') + 1), CurrentEnvironment());
  if (!pattern.starts_with('/')) pattern.insert(0, "*/");
  if (pattern.ends_with('/')) pattern += '*';
  return any_case ? MatchesGlob(absl::AsciiStrToLower(pattern), absl::AsciiStrToLower(git_folder.native()))
                  : MatchesGlob(pattern, git_folder.native());
}

void AddGitConfig(const fs::path& file, const fs::path& git_folder, int& files_left,
                  std::vector<GitSetting>& settings) {
  if (--files_left < 0) return;
  for (GitSetting& setting : ParseGitConfig(ReadBytes(file).value_or(""))) {
    if (IsIncluded(setting, git_folder)) {
      AddGitConfig(file.parent_path() / ExpandHome(setting.value, CurrentEnvironment()), git_folder,
                   files_left, settings);
    } else {
      settings.push_back(std::move(setting));
    }
  }
}

}  // namespace

std::vector<GitSetting> ParseGitConfig(std::string_view text) { return GitConfigParser(text).Parse(); }

std::vector<GitSetting> ReadGitConfig(const fs::path& file, const fs::path& git_folder) {
  std::vector<GitSetting> settings;
  int files_left = 32;  // Files may include each other.
  AddGitConfig(file, git_folder, files_left, settings);
  return settings;
}

std::optional<std::string> ReadBytes(const fs::path& file) {
  const absl::StatusOr<File> opened = OpenRegularFile(file);
  if (!opened.ok()) return std::nullopt;
  absl::StatusOr<std::string> bytes = opened->ReadToEnd();
  return bytes.ok() ? std::optional(*std::move(bytes)) : std::nullopt;
}

}  // namespace remora
