// What qualifies for a briefing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/local_time.h"
#include "index-service/memory/core/core.h"
#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"

namespace remora::briefing {

struct Audience {
  std::string agent;
  std::optional<std::string> project;  // Unset: all.
  std::string conversation;            // Its own digest is left out.
  std::string persona;
  ClientZone zone;           // Days are shown in it.
  bool is_subagent = false;  // It has a task, and needs only what governs the work.
  std::string editor;
  std::vector<std::string> superprojects;  // That hold the project as a submodule.

  // Whether `memory` is, word for word, a note that the editor loads from its own folder.
  bool LoadsItself(const storage::Memory& memory) const;
};

struct Section {
  struct Item {
    std::string text;  // Ends in a newline.
    std::optional<RecordRef> ref;
    absl::Time changed = absl::InfinitePast();  // When its text was last rewritten.
  };

  std::string title;
  double share = 0;         // Its guaranteed share of the budget.
  bool prose = false;       // Its one item is a text that may be cut anywhere.
  std::vector<Item> items;  // Most important first.
  int64_t unread = 0;       // Further items, more than any briefing has room for.
};

// Most important first. Only curated memories that hold at `now`, and episodes, qualify.
absl::StatusOr<std::vector<Section>> GatherSections(memory::Core& core, storage::Connection& snapshot,
                                                    const Audience& audience);

}  // namespace remora::briefing
