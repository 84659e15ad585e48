#include "index-service/memory/changes/edits.h"

#include <algorithm>

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/storage/tables/version_table.h"

namespace remora::memory {
namespace {

using storage::Memory;

absl::Status EditTime(std::string_view field, const std::optional<std::string>& text,
                      std::optional<absl::Time>& time) {
  if (!text) return absl::OkStatus();
  ASSIGN_OR_RETURN(time, ReadTime(field, *text));
  return absl::OkStatus();
}

bool OnlyThePinDiffers(const Memory& before, const Memory& after) {
  Traits repinned = before.traits;
  repinned.pinned = after.traits.pinned;
  return repinned.pinned != before.traits.pinned && repinned == after.traits &&
         before.content == after.content && before.project == after.project;
}

bool IsOnlyConfirmed(const Memory& before, const Memory& after) {
  Traits confirmed = before.traits;
  confirmed.confirmed = after.traits.confirmed;
  confirmed.drift = Drift::kNone;
  return before.traits.tier == Tier::kCurated && after.traits.confirmed > before.traits.confirmed &&
         confirmed == after.traits && before.content == after.content && before.project == after.project;
}

}  // namespace

bool WasRetiredAsExpired(Validity validity) {
  const std::optional<absl::Time> retired = std::exchange(validity.retired, std::nullopt);
  return retired && validity.At(*retired) == Currency::kExpired;
}

absl::StatusOr<Memory> Edited(const Core& core, const Call& call, Memory memory, const Edits& edits) {
  bool is_reviewed = edits.confirmed.value_or(false) || (edits.files && edits.files != memory.traits.files);
  if (edits.content) {
    ASSIGN_OR_RETURN(std::string clean,
                     CleanBody("content", *edits.content, core.settings().max_content_length));
    if (clean != memory.content) {
      memory.provenance = call.by;
      is_reviewed = true;
    }
    memory.content = std::move(clean);
  }
  Traits& traits = memory.traits;
  // Upkeep retires what has expired, so a longer life must bring that back, and only that.
  const bool was_retired_as_expired = WasRetiredAsExpired(traits.validity);
  traits.kind = edits.kind.value_or(traits.kind);
  traits.tags = edits.tags.value_or(traits.tags);
  traits.files = edits.files.value_or(traits.files);
  traits.when = edits.when.value_or(traits.when);
  traits.pinned = edits.pinned.value_or(traits.pinned);
  traits.resolved = edits.resolved.value_or(traits.resolved);
  if (edits.confirmed) traits.confirmed = *edits.confirmed ? std::optional(core.now()) : std::nullopt;
  // Its files are judged afresh from now on.
  if (is_reviewed && std::exchange(traits.drift, Drift::kNone) != Drift::kNone) traits.confirmed = core.now();
  RETURN_IF_ERROR(EditTime("valid_from", edits.valid_from, traits.validity.from));
  RETURN_IF_ERROR(EditTime("valid_until", edits.valid_until, traits.validity.until));
  RETURN_IF_ERROR(EditTime("expires_at", edits.expires_at, traits.validity.expires));
  if ((edits.expires_at || edits.valid_until) && was_retired_as_expired) traits.validity.retired.reset();
  RETURN_IF_ERROR(CleanTraits(traits));
  return memory;
}

absl::Status PrepareEdit(storage::Connection& connection, const storage::LockedAgent& agent,
                         const Memory& before, const Memory& after) {
  if (before.traits.tier == Tier::kTurn) {
    return FailedPrecondition("{} is a captured turn, which stays as it was said; store a memory instead",
                              before.ref().ToString());
  }
  if (!OnlyThePinDiffers(before, after) && !IsOnlyConfirmed(before, after))
    RETURN_IF_ERROR(RequireUnlocked(before));
  if (before.content == after.content && before.project == after.project) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Memory> twins,
                   storage::MemoryTable(connection).WithText(agent.id, after.content));
  for (const Memory& twin : twins) {
    if (twin.traits.live() && after.traits.live() && twin.project == after.project &&
        twin.channel == after.channel)
      return AlreadyExists("{} already has this text; delete one of the two instead", twin.ref().ToString());
  }
  if (before.content == after.content) return absl::OkStatus();
  return storage::VersionTable(connection).Add(agent, before.id, {before.content, before.provenance});
}

absl::StatusOr<bool> TakeTextAsOf(storage::Connection& connection, std::optional<absl::Time> as_of,
                                  Memory& memory) {
  if (!as_of || memory.provenance.at <= as_of) return false;
  ASSIGN_OR_RETURN(std::vector<storage::Version> versions,
                   storage::VersionTable(connection).Of(memory.agent, memory.id));
  if (versions.empty()) return false;
  while (versions.size() > 1 && versions.back().provenance.at > as_of) versions.pop_back();
  memory.content = std::move(versions.back().content);
  return true;
}

void Promote(Memory& candidate, bool said_elsewhere) {
  candidate.traits.tier = Tier::kCurated;
  candidate.traits.validity.retired.reset();
  if (candidate.traits.about_user() && (said_elsewhere || candidate.traits.confirmed))
    candidate.project.clear();
}

}  // namespace remora::memory
