#include "common/project.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <map>
#include <optional>
#include <vector>

#include "common/hash.h"
#include "common/text_file.h"
#include "common/utf8.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestId = 256;

fs::path RealPath(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) real = path.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

// The path that one of git's small files names after `prefix`.
std::optional<fs::path> FollowPointer(const fs::path& file, std::string_view prefix) {
  const std::string text = ReadTextFile(file).value_or("");
  if (text.empty() || !text.starts_with(prefix)) return std::nullopt;
  return RealPath(file.parent_path() / utf8::Trim(std::string_view(text).substr(prefix.size())));
}

// The folder that all worktrees of `root`'s repository share.
std::optional<fs::path> CommonFolder(const fs::path& root) {
  std::error_code error;
  const fs::path marker = root / ".git";
  if (fs::is_directory(marker, error))
    return fs::exists(marker / "HEAD", error) ? std::optional(marker) : std::nullopt;
  const std::optional<fs::path> own = FollowPointer(marker, "gitdir:");
  if (!own) return std::nullopt;
  if (std::optional<fs::path> common = FollowPointer(*own / "commondir", "")) return common;
  // A worktree that git has pruned still says where it belonged.
  return own->parent_path().filename() == "worktrees" ? own->parent_path().parent_path() : *own;
}

// The first URL of "origin", else of the first remote by name.
std::string RemoteIn(const fs::path& config) {
  std::map<std::string, std::string> urls;
  std::optional<std::string> remote;
  const std::vector<std::string> lines = absl::StrSplit(ReadTextFile(config).value_or(""), '\n');
  for (const std::string& whole : lines) {
    const std::string line(utf8::Trim(whole));
    if (line.starts_with('[')) {
      const std::vector<std::string> parts = absl::StrSplit(line, '"');
      remote = absl::StartsWithIgnoreCase(line, "[remote ") && parts.size() >= 3 ? std::optional(parts[1])
                                                                                 : std::nullopt;
      continue;
    }
    const std::pair<std::string, std::string> entry = absl::StrSplit(line, absl::MaxSplits('=', 1));
    if (!remote || !absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(entry.first), "url")) continue;
    const std::string value = entry.second.substr(0, entry.second.find_first_of("#;"));
    urls.try_emplace(*remote, absl::StrReplaceAll(value, {{"\"", ""}}));
  }
  if (urls.empty()) return "";
  return urls.contains("origin") ? urls["origin"] : urls.begin()->second;
}

// An id is UTF-8 and of bounded length, whatever the path is.
std::string AsId(std::string_view name) {
  const std::string text = utf8::Repair(name);
  if (text == name && text.size() <= kLongestId) return text;
  return fmt::format("{}~{:016x}", utf8::Prefix(text, kLongestId / 2), StableHash(name));
}

}  // namespace

std::string NormaliseRemote(std::string_view url) {
  url = utf8::Trim(url);
  const size_t scheme = url.find("://");
  const bool has_scheme = scheme != std::string_view::npos;
  if (url.starts_with("file:") || (!has_scheme && url.find(':') >= url.find('/'))) return "";
  if (has_scheme) url.remove_prefix(scheme + 3);
  if (const size_t at = url.substr(0, url.find('/')).rfind('@'); at != std::string_view::npos)
    url.remove_prefix(at + 1);

  const size_t host_end = url.find_first_of(":/");
  const size_t path_start = has_scheme ? url.find('/') : host_end;
  if (path_start == std::string_view::npos) return "";
  std::string_view path = url.substr(path_start + 1);
  path = path.substr(0, path.find('?'));
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  if (path.ends_with(".git")) path.remove_suffix(4);
  return AsId(absl::AsciiStrToLower(fmt::format("{}/{}", url.substr(0, host_end), path)));
}

Project ProjectOf(const fs::path& folder) {
  const fs::path start = RealPath(folder);
  const fs::path home = RealPath(ExpandHome("~", CurrentEnvironment()));
  // A repository of dotfiles in the home does not make everything under it one project.
  const auto is_top = [&](const fs::path& path) { return path == home || path == path.parent_path(); };
  for (fs::path root = start; !is_top(root); root = root.parent_path()) {
    const std::optional<fs::path> common = CommonFolder(root);
    if (!common) continue;
    if (std::string remote = NormaliseRemote(RemoteIn(*common / "config")); !remote.empty())
      return {.id = std::move(remote), .root = root};
    return {.id = AsId((common->filename() == ".git" ? common->parent_path() : *common).native()),
            .root = root};
  }
  return {.id = is_top(start) ? "" : AsId(start.native()), .root = start};
}

Project ProjectOf(const fs::path& folder, const Settings& settings) {
  Project project = ProjectOf(folder);
  if (!settings.project.empty() && settings.project != "auto") project.id = settings.project;
  return project;
}

Project WorkingProject(const Settings& settings) {
  // An editor with no folder open leaves its "${workspaceFolder}" as it is.
  const bool named = settings.workspace.starts_with('/') || settings.workspace.starts_with('~');
  return ProjectOf(named ? ExpandHome(settings.workspace, CurrentEnvironment()) : ".", settings);
}

std::string Project::Relative(const fs::path& file, const fs::path& folder) const {
  const fs::path real = RealPath(folder / file);
  const fs::path relative = real.lexically_relative(root);
  return utf8::Repair((relative.empty() || *relative.begin() == ".." ? real : relative).native());
}

}  // namespace remora
