// Reopens a conversation in its editor, or hands it to one with a summary.
#pragma once

#include <string>

#include "cli/base/command.h"

namespace remora::cli::conversations {

struct ResumeOptions {
  std::string with;  // The editor to hand it to. Empty: its own reopens it.
  bool dry_run = false;
};

// Runs the editor in place of this process. With a dry run or --json, it only says what it would run.
// `summary` is the service's, of the conversation.
absl::Status Resume(const Context& context, const client::Json& summary, const ResumeOptions& options);

}  // namespace remora::cli::conversations
