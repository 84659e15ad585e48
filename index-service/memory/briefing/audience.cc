#include "index-service/memory/briefing/audience.h"

#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/text/secrets/secrets.h"

namespace remora::briefing {

bool Audience::MayBeGiven(const storage::Memory& memory, absl::Time now) const {
  const Traits& traits = memory.traits;
  if (traits.validity.At(now) != Currency::kCurrent) return false;
  if (traits.tier == Tier::kCandidate && text::MayHoldCredential(memory.content)) return false;
  return editor.empty() || memory.provenance.host != editor || !memory.msg_id.starts_with(editor) ||
         memory::ReadStringMembers(memory.metadata, {"loaded_by"}).values.front() != editor;
}

}  // namespace remora::briefing
