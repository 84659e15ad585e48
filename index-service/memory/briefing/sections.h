// What qualifies for a briefing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/briefing/audience.h"
#include "index-service/memory/core/core.h"
#include "index-service/storage/connection.h"
#include "index-service/storage/records.h"

namespace remora::briefing {

struct Section {
  struct Item {
    std::string text;  // Ends in a newline.
    std::optional<RecordRef> ref;
    absl::Time changed = absl::InfinitePast();  // When its text was last rewritten.
  };

  std::string title;
  double share = 0;         // Its guaranteed share of the budget.
  double most = 1;          // And the most that it may take.
  bool standing = false;    // Its items hold for every task, so the user is told if they do not fit.
  bool prose = false;       // Its one item is a text that may be cut anywhere.
  bool is_counted = true;   // The last line tells of the items that do not fit.
  std::vector<Item> items;  // Most important first.
  int64_t unread = 0;       // Further items, more than any briefing has room for.
};

// Most important first. Only episodes, and curated memories and candidates that hold now, qualify.
absl::StatusOr<std::vector<Section>> GatherSections(memory::Core& core, storage::Connection& snapshot,
                                                    const Audience& audience);

}  // namespace remora::briefing
