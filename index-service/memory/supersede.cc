#include "index-service/memory/supersede.h"

#include "index-service/memory/owned_record.h"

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
  if (!old.traits.live())
    return FailedPrecondition("{} no longer holds, so there is nothing to supersede", ref);
  return RequireUnlocked(old);
}

void Inherit(const Traits& old, Traits& successor) {
  if (successor.kind.empty() && old.kind != "thread") successor.kind = old.kind;
  if (successor.tags.empty()) successor.tags = old.tags;
  if (successor.files.empty()) successor.files = old.files;
  successor.pinned = successor.pinned || old.pinned;
}

void MarkSuperseded(storage::Memory& old, int64_t successor, absl::Time from) {
  old.traits.validity.successor = successor;
  old.traits.validity.superseded = from;
}

}  // namespace remora::memory
