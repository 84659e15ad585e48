#include "index-service/memory/changes/supersede.h"

#include <algorithm>

#include "index-service/memory/core/owned_record.h"

namespace remora::memory {

absl::Time StartOf(const storage::Memory& memory, absl::Time now) {
  return memory.traits.validity.from.value_or(std::min(memory.time(), now));
}

absl::Status CheckSupersedable(const storage::Memory& old) {
  const std::string ref = old.ref().ToString();
  const Validity& validity = old.traits.validity;
  if (old.traits.tier != Tier::kCurated)
    return FailedPrecondition("{} is a {}, and only a curated memory can be superseded", ref,
                              NameOf(old.traits.tier));
  if (validity.successor != 0) {
    return FailedPrecondition("{} has been superseded by {} already; supersede that instead", ref,
                              RecordRef{.id = validity.successor}.ToString());
  }
  if (validity.superseded) return FailedPrecondition("{} has been superseded already; leave it out", ref);
  return RequireUnlocked(old);
}

bool Covers(const storage::Record& wide, const storage::Record& narrow) {
  return (wide.project.empty() || wide.project == narrow.project) &&
         (wide.channel.empty() || wide.channel == narrow.channel);
}

absl::Status CheckCovers(const storage::Memory& successor, const storage::Memory& old) {
  if (Covers(successor, old)) return absl::OkStatus();
  return FailedPrecondition(
      "{} holds where its successor would not; give project_id \"{}\" and channel \"{}\" to replace it, or "
      "leave it out of supersedes to make an exception to it",
      old.ref().ToString(), old.project, old.channel);
}

void Inherit(const Traits& old, Traits& successor) {
  if (successor.kind.empty() && old.kind != "thread") successor.kind = old.kind;
  if (successor.tags.empty()) successor.tags = old.tags;
  if (successor.files.empty()) successor.files = old.files;
  if (successor.when.empty() && RequestIn(old.when).empty()) successor.when = old.when;
  successor.pinned = successor.pinned || old.pinned;
}

void AddTagsAndFiles(const Traits& repeat, Traits& keeper) {
  for (const std::string& tag : repeat.tags) {
    if (!HasTags(keeper.tags, {&tag, 1})) keeper.tags.push_back(tag);
  }
  for (const std::string& file : repeat.files) {
    if (std::ranges::find(keeper.files, file) == keeper.files.end()) keeper.files.push_back(file);
  }
}

absl::Status Supersede(storage::Connection& connection, storage::Memory old, int64_t successor,
                       absl::Time from, Rewrite rewrite) {
  old.traits.validity.successor = successor;
  for (std::vector<storage::Memory> ending = {std::move(old)}; !ending.empty();) {
    storage::Memory memory = std::move(ending.back());
    ending.pop_back();
    Validity& validity = memory.traits.validity;
    validity.superseded = from;
    ASSIGN_OR_RETURN(std::vector<storage::Memory> earlier,
                     storage::PredecessorsOf(connection, memory.agent, memory.id));
    // A successor that is itself superseded before its start was never valid, so give it an empty period.
    if (!earlier.empty() && !validity.from && from <= memory.time()) validity.from = memory.time();
    RETURN_IF_ERROR(rewrite(memory));
    for (storage::Memory& predecessor : earlier) {
      if (predecessor.traits.validity.superseded > from) ending.push_back(std::move(predecessor));
    }
  }
  return absl::OkStatus();
}

absl::Status MoveHandover(storage::Connection& connection, const storage::Memory& memory, absl::Time now,
                          Rewrite rewrite) {
  ASSIGN_OR_RETURN(std::vector<storage::Memory> earlier,
                   storage::PredecessorsOf(connection, memory.agent, memory.id));
  const absl::Time start =
      std::min(StartOf(memory, now), memory.traits.validity.superseded.value_or(absl::InfiniteFuture()));
  for (storage::Memory& old : earlier)
    RETURN_IF_ERROR(Supersede(connection, std::move(old), memory.id, start, rewrite));
  return absl::OkStatus();
}

absl::Status CancelHandover(storage::Connection& connection, const storage::Memory& memory, absl::Time now,
                            Rewrite rewrite) {
  const Validity& own = memory.traits.validity;
  if (own.At(now) != Currency::kUpcoming) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::vector<storage::Memory> earlier,
                   storage::PredecessorsOf(connection, memory.agent, memory.id));
  for (storage::Memory& old : earlier) {
    old.traits.validity.successor = own.successor;
    old.traits.validity.superseded = own.superseded;
    RETURN_IF_ERROR(rewrite(old));
  }
  return absl::OkStatus();
}

}  // namespace remora::memory
