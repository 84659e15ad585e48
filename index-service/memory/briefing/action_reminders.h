// The memories that name a file or a command, when the agent is about to edit or run it.
#pragma once

#include <string>
#include <vector>

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/briefing/trigger_index.h"

namespace remora::briefing {

struct Action {
  std::string command;
  std::vector<std::string> files;  // That it changes. One that ends in a slash is a folder, with all in it.
  std::string root;                // The folder that relative ones are in.

  bool empty() const { return command.empty() && files.empty(); }
};

struct Reminders : Block {
  std::string guards;  // For the user, whatever the context holds.
};

// `context` is what earlier actions have brought. What came another way is given again.
absl::StatusOr<Reminders> RemindOnAction(memory::Core& core, TriggerIndex& index, const Audience& audience,
                                         const Context& context, const Action& action);

}  // namespace remora::briefing
