#include "client/project/remotes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "client/project/git_config.h"
#include "client/project/ssh_config.h"
#include "common/hash.h"
#include "common/os/process.h"
#include "common/utf8.h"

namespace remora {
namespace {

namespace fs = std::filesystem;

struct RemoteUrl {
  std::string host;
  std::string path;
  bool over_ssh = false;
};

std::optional<RemoteUrl> ParseRemoteUrl(std::string_view remote) {
  const std::string lower = absl::AsciiStrToLower(std::string(remote));
  std::string_view url = utf8::Trim(lower);
  const size_t scheme = url.find("://");
  const bool has_scheme = scheme != std::string_view::npos;
  if (url.starts_with("file:") || (!has_scheme && url.find(':') >= url.find('/'))) return std::nullopt;
  const bool over_ssh = !has_scheme || url.substr(0, scheme).find("ssh") != std::string_view::npos;
  if (has_scheme) url.remove_prefix(scheme + 3);
  if (const size_t at = url.substr(0, url.find('/')).rfind('@'); at != std::string_view::npos)
    url.remove_prefix(at + 1);

  const size_t host_end = url.find_first_of(":/", url.starts_with('[') ? url.find(']') : 0);
  const size_t path_start = has_scheme ? url.find('/') : host_end;
  if (path_start == std::string_view::npos) return std::nullopt;
  std::string_view path = url.substr(path_start + 1);
  path = path.substr(0, path.find('?'));
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  if (path.ends_with(".git")) path.remove_suffix(4);
  if (path.ends_with('/')) path.remove_suffix(1);
  return RemoteUrl{std::string(url.substr(0, host_end)), std::string(path), over_ssh};
}

// Stores hold memories under this form, so it must not change.
std::string PlainName(const RemoteUrl& url) {
  std::string_view host = url.host;
  std::string_view path = url.path;
  for (const std::string_view door : {"www.", "ssh.", "altssh."}) {
    if (host.starts_with(door) && host.find('.', door.size()) != std::string_view::npos)
      host.remove_prefix(door.size());
  }
  if (host != "dev.azure.com") return AsProjectId(fmt::format("{}/{}", host, path));
  if (path.starts_with("v3/")) path.remove_prefix(3);
  return AsProjectId(absl::StrReplaceAll(fmt::format("{}/{}", host, path), {{"/_git/", "/"}}));
}

// Some forges serve one repository under several hosts and paths.
std::string UsualName(RemoteUrl url) {
  constexpr std::string_view kOldAzure = ".visualstudio.com";
  if (url.host.ends_with(kOldAzure)) {
    const std::string organisation = url.host.substr(0, url.host.size() - kOldAzure.size());
    if (organisation != "vs-ssh")
      url.path = absl::StrReplaceAll(organisation + "/" + url.path, {{"/defaultcollection/", "/"}});
    url.host = "dev.azure.com";
  }
  const std::vector<std::string> parts = absl::StrSplit(url.path, '/');
  const size_t count = parts.size();
  if (url.host == "dev.azure.com") {
    // A repository that is named after its project may leave the project out.
    if (count == 3 && parts[1] == "_git") url.path = fmt::format("{0}/{1}/{1}", parts[0], parts[2]);
  } else if (!url.over_ssh && (count == 3 || count == 4) && parts[count - 3] == "scm") {
    url.path = fmt::format("{}/{}", parts[count - 2], parts[count - 1]);  // Bitbucket Server.
  }
  return PlainName(url);
}

// The longest `insteadOf` that fits holds.
std::string Rewritten(const std::string& url, const std::vector<GitSetting>& settings) {
  const GitSetting* best = nullptr;
  for (const GitSetting& setting : settings) {
    if (setting.section == "url" && setting.key == "insteadof" && url.starts_with(setting.value) &&
        (best == nullptr || setting.value.size() > best->value.size())) {
      best = &setting;
    }
  }
  return best == nullptr ? url : best->subsection + url.substr(best->value.size());
}

// The best one first. None for a remote on the local disk.
std::vector<std::string> NamesOfUrl(const std::string& written, const std::vector<GitSetting>& settings) {
  std::vector<std::string> names;
  if (std::optional<RemoteUrl> url = ParseRemoteUrl(Rewritten(written, settings))) {
    if (url->over_ssh) url->host = SshHostName(url->host);
    AddName(names, UsualName(*url));
  }
  if (const std::optional<RemoteUrl> url = ParseRemoteUrl(written)) {
    AddName(names, UsualName(*url));
    AddName(names, PlainName(*url));
  }
  return names;
}

std::vector<fs::path> UsersGitConfigs() {
  Environment environment = CurrentEnvironment();
  const std::string& chosen = environment["XDG_CONFIG_HOME"];
  return {"/etc/gitconfig", ExpandHome(chosen.empty() ? "~/.config" : chosen, environment) / "git/config",
          ExpandHome("~/.gitconfig", environment)};
}

}  // namespace

RemoteNames ReadRemoteNames(const fs::path& git_folder) {
  std::vector<GitSetting> settings = ReadGitConfig(git_folder / "config", git_folder);
  std::map<std::string, std::string> urls;
  for (const GitSetting& setting : settings) {
    if (setting.section == "remote" && setting.key == "url")
      urls.try_emplace(setting.subsection, setting.value);
  }
  if (urls.empty()) return {};
  for (const fs::path& file : UsersGitConfigs())
    std::ranges::move(ReadGitConfig(file, git_folder), std::back_inserter(settings));

  const std::string origin =
      urls.extract(urls.contains("origin") ? urls.find("origin") : urls.begin()).mapped();
  const std::vector<std::string> own = NamesOfUrl(origin, settings);
  if (own.empty()) return {.local_origin = origin};
  RemoteNames names{.id = own.front(), .spellings = {own.begin() + 1, own.end()}};
  for (const auto& [remote, url] : urls) {
    for (const std::string& name : NamesOfUrl(url, settings)) {
      if (std::ranges::count(own, name) == 0)
        AddName(RepositoryName(name) == RepositoryName(names.id) ? names.namesakes : names.others, name);
    }
  }
  return names;
}

std::string NormaliseRemote(std::string_view remote) {
  const std::optional<RemoteUrl> url = ParseRemoteUrl(remote);
  return url ? UsualName(*url) : "";
}

std::string_view RepositoryName(std::string_view id) { return id.substr(id.rfind('/') + 1); }

std::string AsProjectId(std::string_view name) {
  constexpr size_t kLongestId = 256;
  std::string text = utf8::Repair(name);
  if (text == name && text.size() <= kLongestId) return text;
  return fmt::format("{}~{}", utf8::Prefix(text, kLongestId / 2), HexHash(name));
}

void AddName(std::vector<std::string>& names, const std::string& name) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
}

}  // namespace remora
