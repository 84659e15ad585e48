#include "index-service/rpc/messages/trait_messages.h"

#include "index-service/memory/core/input_checks.h"

namespace remora::rpc {

void WriteTraits(const Traits& traits, v1::Traits& out) {
  const Validity& validity = traits.validity;
  if (!traits.kind.empty()) out.set_kind(traits.kind);
  out.mutable_tags()->Assign(traits.tags.begin(), traits.tags.end());
  out.mutable_files()->Assign(traits.files.begin(), traits.files.end());
  if (!traits.when.empty()) out.set_when(traits.when);
  out.set_pinned(traits.pinned);
  out.set_resolved(traits.resolved);
  out.set_guard(traits.guard);
  if (traits.drift != Drift::kNone)
    out.set_drift(std::string(kDriftNames.at(static_cast<size_t>(traits.drift))));
  if (traits.tier != Tier::kCurated) out.set_tier(std::string(NameOf(traits.tier)));
  if (validity.from) out.set_valid_from(FormatInstant(*validity.from));
  if (validity.until) out.set_valid_until(FormatInstant(*validity.until));
  if (validity.expires) out.set_expires_at(FormatInstant(*validity.expires));
  if (validity.successor != 0) out.set_superseded_by(RecordRef{.id = validity.successor}.ToString());
  if (validity.superseded) out.set_superseded_at(FormatInstant(*validity.superseded));
  if (validity.retired) out.set_retired_at(FormatInstant(*validity.retired));
  if (traits.confirmed) out.set_confirmed_at(FormatInstant(*traits.confirmed));
}

absl::StatusOr<Traits> ReadTraits(const v1::Traits& in) {
  const std::optional<Tier> tier = in.has_tier() ? TierNamed(in.tier()) : Tier::kCurated;
  if (!tier) return InvalidArgument("tier must be curated, candidate or turn");
  Traits traits{.kind = in.kind(),
                .tags = {in.tags().begin(), in.tags().end()},
                .files = {in.files().begin(), in.files().end()},
                .when = in.when(),
                .pinned = in.pinned(),
                .resolved = in.resolved(),
                .guard = in.guard(),
                .tier = *tier};
  const auto* const drift = std::ranges::find(kDriftNames, in.drift());
  if (drift == kDriftNames.end()) return InvalidArgument("drift must be gone or rewritten");
  traits.drift = static_cast<Drift>(drift - kDriftNames.begin());
  Validity& validity = traits.validity;
  ASSIGN_OR_RETURN(validity.from, memory::ReadTime("valid_from", in.valid_from()));
  ASSIGN_OR_RETURN(validity.until, memory::ReadTime("valid_until", in.valid_until()));
  ASSIGN_OR_RETURN(validity.expires, memory::ReadTime("expires_at", in.expires_at()));
  ASSIGN_OR_RETURN(validity.superseded, memory::ReadTime("superseded_at", in.superseded_at()));
  ASSIGN_OR_RETURN(validity.retired, memory::ReadTime("retired_at", in.retired_at()));
  ASSIGN_OR_RETURN(traits.confirmed, memory::ReadTime("confirmed_at", in.confirmed_at()));
  if (in.has_superseded_by()) {
    if (!validity.superseded) return InvalidArgument("superseded_by needs superseded_at");
    ASSIGN_OR_RETURN(validity.successor, memory::MemoryIdIn("superseded_by", in.superseded_by()));
  }
  return traits;
}

void WriteProvenance(const Provenance& provenance, v1::Provenance& out) {
  if (provenance.at) out.set_at(FormatInstant(*provenance.at));
  out.set_client(provenance.client);
  out.set_host(provenance.host);
  out.set_conversation(provenance.conversation);
}

Provenance ReadProvenance(const v1::Provenance& in) {
  return {.at = ParseTimestamp(in.at()),
          .client = in.client(),
          .host = in.host(),
          .conversation = in.conversation()};
}

memory::Edits ReadEdits(const v1::Edits& in) {
  memory::Edits edits;
  if (in.has_content()) edits.content = in.content();
  if (in.has_kind()) edits.kind = in.kind();
  if (in.has_tags()) edits.tags.emplace(in.tags().values().begin(), in.tags().values().end());
  if (in.has_files()) edits.files.emplace(in.files().values().begin(), in.files().values().end());
  if (in.has_when()) edits.when = in.when();
  if (in.has_pinned()) edits.pinned = in.pinned();
  if (in.has_resolved()) edits.resolved = in.resolved();
  if (in.has_confirmed()) edits.confirmed = in.confirmed();
  if (in.has_valid_from()) edits.valid_from = in.valid_from();
  if (in.has_valid_until()) edits.valid_until = in.valid_until();
  if (in.has_expires_at()) edits.expires_at = in.expires_at();
  return edits;
}

}  // namespace remora::rpc
