// What a host says on standard input, in one form for all of them.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <vector>

#include "cli/editors/hook_host.h"
#include "common/os/file.h"

namespace remora::cli::hooks {

enum class Moment : uint8_t {
  kOther,
  kStart,   // The context is empty, or has just been compacted.
  kResume,  // It holds what it did before.
  kPrompt,
  kTool,  // The one event of a tool call at which the host takes context.
  kStop,
  kCompacting,
  kCheckpoint,  // The host may compact now, but seldom does.
  kEnd,
};

// Text is valid UTF-8, and empty where the host gave none.
struct Event {
  Host host = Host::kClaudeCode;  // Who sent it, which need not be the host whose hook this is.
  std::string name;               // As the host spells it.
  Moment moment = Moment::kOther;
  std::string conversation;
  std::string subagent;
  std::filesystem::path transcript;
  std::filesystem::path folder;    // Where the agent works.
  std::string prompt;              // What a person wrote; not what a machine did.
  std::vector<std::string> files;  // That the tool touches: absolute, or relative to `folder`.
  bool may_go_on = false;          // At a stop: the turn ended well, and no hook has extended it yet.
};

// Reads one JSON object, without waiting for `input` to close after it.
absl::StatusOr<Event> ReadEvent(Host host, const File& input);

}  // namespace remora::cli::hooks
