// What each editor or agent wants, and where. docs/setup.md has the same as a table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/editors/entry.h"
#include "common/os/process.h"

namespace remora::cli::setup {

// One host's user-level files on this machine. What it does not have is empty.
struct Layout {
  fs::path folder;
  fs::path server_file;
  KeyPath servers;  // The object in it that holds them by name.
  fs::path hook_file;
  fs::path policy_file;       // Gets a block,
  std::string policy_header;  // unless it is ours alone and starts with this.
  fs::path skill_file;
};

struct HookEvent {
  std::string_view name;
  std::string_view matcher;
  int seconds = 10;
};

struct Host {
  // How the shim learns the project.
  enum class Workspace : uint8_t { kStartsThere, kVariable, kNone };
  enum class HookShape : uint8_t { kGroups, kGroupsInMilliseconds, kFlat, kFlatVersioned };

  std::string_view name;
  std::string_view title;
  std::string_view program;
  // `planned` are the entries of the hosts before it.
  Layout (*layout)(const Environment& environment, const std::vector<Entry>& planned);
  std::string_view server_type;  // "local" takes its command line as one list.
  Workspace workspace = Workspace::kStartsThere;
  HookShape hook_shape = HookShape::kGroups;
  std::vector<HookEvent> events;
  std::string_view after_hooks;  // What the user must do once its hooks have changed.
};

std::span<const Host> Hosts();
const Host* FindHost(std::string_view name);

// By its folder, its file of servers or its program.
bool IsInstalled(const Host& host, const Environment& environment);

// What hosts are pointed at.
struct Wiring {
  fs::path remora;
  fs::path shim;
  fs::path home;  // Empty if it is the default.
  std::string tools;
  std::string agent;
};

// The server is called `server_name`, and `own_arguments` follow ours.
std::vector<Entry> EntriesFor(const Host& host, const Layout& layout, const Wiring& wiring,
                              const std::string& server_name, const std::vector<std::string>& own_arguments);

// As one word of a POSIX shell.
std::string ShellWord(std::string_view text);

}  // namespace remora::cli::setup
