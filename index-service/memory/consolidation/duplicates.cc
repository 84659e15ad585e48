#include <algorithm>

#include "index-service/memory/changes/supersede.h"
#include "index-service/memory/consolidation/stages.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/text/claims/claim.h"

namespace remora::consolidation {
namespace {

using claims::DuplicateKey;
using storage::Memory;

bool AreDuplicates(const Memory& a, const Memory& b) {
  const bool kinds_agree = a.traits.kind == b.traits.kind || a.traits.kind.empty() || b.traits.kind.empty();
  return a.project == b.project && a.channel == b.channel && a.source_id == b.source_id && kinds_agree &&
         a.traits.resolved == b.traits.resolved && DuplicateKey(a.content) == DuplicateKey(b.content);
}

// The keeper's start is unchanged, since the copy still covers the time before it.
void Absorb(const Traits& copy, Traits& keeper) {
  if (keeper.kind.empty()) keeper.kind = copy.kind;
  memory::AddTagsAndFiles(copy, keeper);
  Validity& validity = keeper.validity;
  const auto end_of = [](const Validity& v) {
    return std::min(v.until.value_or(absl::InfiniteFuture()), v.expires.value_or(absl::InfiniteFuture()));
  };
  if (end_of(copy.validity) > end_of(validity)) {
    validity.until = copy.validity.until;
    validity.expires = copy.validity.expires;
  }
}

absl::Status Merge(Draft& draft, const Memory& copy, const Memory& keeper) {
  if (IsProtected(copy) || !AreDuplicates(copy, keeper)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool keeps_both, draft.KeepsBoth(copy.id, keeper.id));
  ASSIGN_OR_RETURN(const bool has_declarations, draft.HasDeclarations(copy.id));
  Change kept = ChangeOf(keeper);
  Absorb(copy.traits, kept.after.traits);
  // With more tags or files than can be stored, the keeper could be neither edited nor imported whole.
  if (!memory::CleanLabels(kept.after.traits).ok()) return absl::OkStatus();
  if (keeps_both || (IsProtected(keeper) && (has_declarations || kept.after != kept.before)))
    return absl::OkStatus();

  Step step = draft.Retirement(copy, "duplicate", keeper.id);
  // The copy ends where the keeper starts, so it stays ended even if the keeper is later ended retroactively.
  Validity& ended = step.changes.front().after.traits.validity;
  ended.successor = keeper.id;
  ended.superseded = std::max(memory::StartOf(keeper, draft.now()),
                              memory::StartOf(copy, draft.now()) + absl::Microseconds(1));
  step.changes.push_back(std::move(kept));
  step.kept_id = keeper.id;
  // A query for what the copy superseded must still lead to something that holds.
  ASSIGN_OR_RETURN(const std::vector<Memory> predecessors, draft.Predecessors(copy.id));
  for (const Memory& predecessor : predecessors) {
    if (IsProtected(predecessor)) return absl::OkStatus();
    step.changes.emplace_back(ChangeOf(predecessor)).after.traits.validity.successor = keeper.id;
  }
  return draft.Propose(std::move(step)).status();
}

}  // namespace

absl::Status RetireDuplicates(Draft& draft, const Survey& survey) {
  for (const std::vector<int64_t>& copies : survey.copies) {
    // The most recently stated copy is kept, so that a value that went from 4 to 9 and back still ends at 4.
    std::pair<absl::Time, int64_t> last(absl::InfinitePast(), 0);
    for (const int64_t id : copies) {
      ASSIGN_OR_RETURN(const Memory memory, draft.Load(id));
      last = std::max(last, {StatedAt(memory), id});
    }
    for (const int64_t id : copies) {
      if (id == last.second) continue;
      ASSIGN_OR_RETURN(const Memory copy, draft.Load(id));
      ASSIGN_OR_RETURN(const Memory keeper, draft.Load(last.second));
      RETURN_IF_ERROR(Merge(draft, copy, keeper));
    }
  }
  return absl::OkStatus();
}

}  // namespace remora::consolidation
