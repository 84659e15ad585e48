// Changing a memory in place. Its earlier texts are kept.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::memory {

// What is unset stays. An empty kind, when, list or time is cleared.
struct Edits {
  std::optional<std::string> content;
  std::optional<std::string> kind;
  std::optional<std::vector<std::string>> tags;
  std::optional<std::vector<std::string>> files;
  std::optional<std::string> when;
  std::optional<bool> pinned;
  std::optional<bool> resolved;
  std::optional<bool> confirmed;
  std::optional<std::string> valid_from;
  std::optional<std::string> valid_until;
  std::optional<std::string> expires_at;

  friend bool operator==(const Edits&, const Edits&) = default;
};

bool WasRetiredAsExpired(Validity validity);

// `memory` as the edits make it. It writes nothing.
absl::StatusOr<storage::Memory> Edited(const Core& core, const Call& call, storage::Memory memory,
                                       const Edits& edits);

// Call before replacing `before` with `after`: it keeps the earlier text.
// FailedPrecondition: it is a captured turn, or locked and more than its pin would change.
// AlreadyExists: another live memory in its project and channel has the new text.
absl::Status PrepareEdit(storage::Connection& connection, const storage::LockedAgent& agent,
                         const storage::Memory& before, const storage::Memory& after);

// Gives `memory` the text that it had at `as_of`, or else its first. Returns whether that is an earlier one.
absl::StatusOr<bool> TakeTextAsOf(storage::Connection& connection, std::optional<absl::Time> as_of,
                                  storage::Memory& memory);
inline absl::StatusOr<bool> TakeTextAsOf(storage::Connection& /*connection*/,
                                         std::optional<absl::Time> /*as_of*/, storage::Episode& /*episode*/) {
  return false;
}

// Makes a candidate curated. What is said about the user comes to hold in every project only if they have
// confirmed it, or have said it in another project too. It writes nothing.
void Promote(storage::Memory& candidate, bool said_elsewhere = false);

}  // namespace remora::memory
