// The changes that an owner makes in the dashboard or in Markdown files. Unlike a tool's, they can be undone.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "index-service/memory/changes/edits.h"

namespace remora::memory {

// proto/remora/v1/curation.proto says what each does.
struct Change {
  enum class Action : uint8_t { kAdd, kEdit, kSupersede, kRetire, kRestore, kAccept, kKeepBoth };
  static constexpr std::array<std::string_view, 7> kActionNames = {"add",     "edit",   "supersede", "retire",
                                                                   "restore", "accept", "keep_both"};

  Action action = Action::kEdit;
  int64_t id = 0;
  int64_t other = 0;
  Edits edits;
  std::optional<std::string> project;
  std::optional<std::string> expected_content;
  bool imported = false;
};

struct Revised {
  int64_t run = 0;           // 0 if it has nothing to undo.
  std::vector<int64_t> ids;  // One for each change.

  auto ReceiptFields() { return std::tie(run, ids); }
};

// All or nothing. An error names the change by its place, from 0. Aborted: a text is not the expected one.
// The changes continue `earlier_run`, unless that is 0 or has been undone.
absl::StatusOr<Revised> Revise(Core& core, const Call& call, const std::string& agent,
                               std::string_view reason, std::span<const Change> changes,
                               int64_t earlier_run = 0);

}  // namespace remora::memory
