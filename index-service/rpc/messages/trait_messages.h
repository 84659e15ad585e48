// The messages of traits.proto.
#pragma once

#include "index-service/memory/changes/edits.h"
#include "remora/v1/traits.pb.h"

namespace remora::rpc {

void WriteTraits(const Traits& traits, v1::Traits& out);
// InvalidArgument: a time or the tier cannot be read.
absl::StatusOr<Traits> ReadTraits(const v1::Traits& in);

void WriteProvenance(const Provenance& provenance, v1::Provenance& out);
Provenance ReadProvenance(const v1::Provenance& in);

memory::Edits ReadEdits(const v1::Edits& in);

// Marks a listed or exported episode, if it is a digest.
template <typename Message>
void WriteDigest(const storage::Episode& episode, Message& out) {
  if (!episode.is_digest()) return;
  out.mutable_digest()->set_conversation(episode.conversation);
  out.mutable_digest()->set_host(episode.host);
  out.mutable_digest()->set_title(episode.title);
}

}  // namespace remora::rpc
