#include "client/project/ssh_config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include <set>
#include <span>

#include "client/project/git_config.h"
#include "common/os/process.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

bool NamesHost(std::span<const std::string> patterns, const std::string& alias) {
  bool named = false;
  for (const std::string& pattern : patterns) {
    if (pattern.starts_with('#')) break;
    const bool negated = pattern.starts_with('!');
    if (fnmatch(absl::AsciiStrToLower(pattern.substr(negated ? 1 : 0)).c_str(), alias.c_str(), 0) != 0)
      continue;
    if (negated) return false;
    named = true;
  }
  return named;
}

std::set<fs::path> SshIncludes(const std::string& word) {
  const Environment environment = CurrentEnvironment();
  const fs::path pattern = ExpandHome("~/.ssh", environment) / ExpandHome(word, environment);
  std::set<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(pattern.parent_path(), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    if (fnmatch(pattern.filename().c_str(), entry->path().filename().c_str(), FNM_PERIOD) == 0)
      files.insert(entry->path());
  }
  return files;
}

// As in ssh, the first value that applies holds.
std::optional<std::string> HostNameIn(const fs::path& file, const std::string& alias, int& files_left) {
  if (--files_left < 0) return std::nullopt;
  const std::vector<std::string> lines = absl::StrSplit(ReadBytes(file).value_or(""), '\n');
  bool applies = true;
  for (const std::string& line : lines) {
    const std::vector<std::string> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t\r=\""), absl::SkipEmpty());
    if (words.size() < 2) continue;
    const std::string keyword = absl::AsciiStrToLower(words.front());
    const std::span<const std::string> values = std::span(words).subspan(1);
    if (keyword == "host" || keyword == "match") applies = keyword == "host" && NamesHost(values, alias);
    if (applies && keyword == "hostname")
      return absl::AsciiStrToLower(absl::StrReplaceAll(values.front(), {{"%h", alias}}));
    if (!applies || keyword != "include") continue;
    for (const std::string& value : values) {
      for (const fs::path& included : SshIncludes(value)) {
        if (std::optional<std::string> name = HostNameIn(included, alias, files_left)) return name;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::string SshHostName(const std::string& alias) {
  int files_left = 64;  // Files may include each other.
  return HostNameIn(ExpandHome("~/.ssh/config", CurrentEnvironment()), alias, files_left).value_or(alias);
}

}  // namespace remora
