#include "client/project.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <map>
#include <optional>
#include <vector>

#include "common/hash.h"
#include "common/os/file.h"
#include "common/os/text_file.h"
#include "common/utf8.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestId = 256;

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
  const auto is_bare = [&] {
    return fs::exists(root / "HEAD", error) && fs::is_directory(root / "objects", error);
  };
  if (!own) return is_bare() ? std::optional(root) : std::nullopt;
  if (std::optional<fs::path> common = FollowPointer(*own / "commondir", "")) return common;
  // A worktree that git has pruned still says where it belonged.
  return own->parent_path().filename() == "worktrees" ? own->parent_path().parent_path() : *own;
}

// A value of git's configuration, without its quotes and its comment.
std::string Unquoted(std::string_view text) {
  std::string value;
  bool quoted = false;
  for (const char symbol : text) {
    if (!quoted && (symbol == '#' || symbol == ';')) break;
    if (symbol == '"') {
      quoted = !quoted;
    } else {
      value += symbol;
    }
  }
  return value;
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
    urls.try_emplace(*remote, Unquoted(entry.second));
  }
  if (urls.empty()) return "";
  return urls.contains("origin") ? urls["origin"] : urls.begin()->second;
}

// An id is UTF-8 and of bounded length, whatever the path is.
std::string AsId(std::string_view name) {
  std::string text = utf8::Repair(name);
  if (text == name && text.size() <= kLongestId) return text;
  return fmt::format("{}~{:016x}", utf8::Prefix(text, kLongestId / 2), StableHash(name));
}

// Some forges serve one repository under several hosts and paths.
std::string UsualName(std::string_view host, std::string_view path) {
  for (const std::string_view door : {"www.", "ssh.", "altssh."}) {
    if (host.starts_with(door) && host.find('.', door.size()) != std::string_view::npos)
      host.remove_prefix(door.size());
  }
  if (host != "dev.azure.com") return fmt::format("{}/{}", host, path);
  if (path.starts_with("v3/")) path.remove_prefix(3);
  return absl::StrReplaceAll(fmt::format("{}/{}", host, path), {{"/_git/", "/"}});
}

// `path` from `root`, if it is inside.
std::optional<fs::path> Inside(const fs::path& path, const fs::path& root) {
  fs::path relative = path.lexically_relative(root);
  if (relative.empty() || *relative.begin() == "..") return std::nullopt;
  return relative;
}

}  // namespace

std::string NormaliseRemote(std::string_view remote) {
  const std::string lower = absl::AsciiStrToLower(std::string(remote));
  std::string_view url = utf8::Trim(lower);
  const size_t scheme = url.find("://");
  const bool has_scheme = scheme != std::string_view::npos;
  if (url.starts_with("file:") || (!has_scheme && url.find(':') >= url.find('/'))) return "";
  if (has_scheme) url.remove_prefix(scheme + 3);
  if (const size_t at = url.substr(0, url.find('/')).rfind('@'); at != std::string_view::npos)
    url.remove_prefix(at + 1);

  const size_t host_end = url.find_first_of(":/", url.starts_with('[') ? url.find(']') : 0);
  const size_t path_start = has_scheme ? url.find('/') : host_end;
  if (path_start == std::string_view::npos) return "";
  std::string_view path = url.substr(path_start + 1);
  path = path.substr(0, path.find('?'));
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  if (path.ends_with(".git")) path.remove_suffix(4);
  if (path.ends_with('/')) path.remove_suffix(1);
  return AsId(UsualName(url.substr(0, host_end), path));
}

Project ProjectOf(const fs::path& folder) {
  const fs::path start = RealPath(folder);
  const fs::path home = RealPath(ExpandHome("~", CurrentEnvironment()));
  // A repository of dotfiles in the home does not make everything under it one project.
  const auto is_top = [&](const fs::path& path) { return path == home || path == path.parent_path(); };
  for (fs::path root = start; !is_top(root); root = root.parent_path()) {
    const std::optional<fs::path> common = CommonFolder(root);
    if (!common) continue;
    std::string path = AsId((common->filename() == ".git" ? common->parent_path() : *common).native());
    std::string remote = NormaliseRemote(RemoteIn(*common / "config"));
    if (remote.empty()) return {.id = std::move(path), .root = root};
    return {.id = std::move(remote), .root = root, .former_id = std::move(path)};
  }
  return {.id = AsId(start.native()), .root = start};
}

Project ProjectOf(const fs::path& folder, const Settings& settings) {
  Project project = ProjectOf(folder);
  if (!settings.project.empty() && settings.project != "auto" && settings.project != "*")
    return {.id = settings.project, .root = std::move(project.root)};
  return project;
}

fs::path NamedWorkspace(const Settings& settings) {
  // An editor with no folder open leaves its "${workspaceFolder}" as it is.
  if (settings.workspace.find("${") != std::string::npos) return {};
  return ExpandHome(settings.workspace, CurrentEnvironment());
}

Project WorkingProject(const Settings& settings) {
  const fs::path workspace = NamedWorkspace(settings);
  return ProjectOf(workspace.empty() ? "." : workspace, settings);
}

std::string Project::Relative(const fs::path& file, const fs::path& folder) const {
  // A link inside the project goes by its own name, wherever it leads.
  const fs::path given = (folder / file).lexically_normal();
  const fs::path parent = RealPath(given.parent_path());
  const fs::path real = parent / given.filename();
  const Project holder = ProjectOf(parent);
  const bool in_a_sibling = holder.root != root && holder.id == ProjectOf(root).id;
  const std::optional<fs::path> relative = Inside(real, in_a_sibling ? holder.root : root);
  return utf8::Repair((relative ? *relative : Inside(given, root).value_or(real)).native());
}

}  // namespace remora
