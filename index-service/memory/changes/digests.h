// A captured conversation's digest: an episode that says what was asked, what came of it, and where the
// work stands. It is made of the turns' own words, so the same turns always give the same digest.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::memory {

// What a transcript says of a conversation besides its turns.
struct DigestNews {
  std::string_view title;              // Empty: as it was.
  std::string_view branch;             // Likewise.
  std::span<const std::string> files;  // They join those that it has.
};

// Creates, rewrites or erases the digest, to match the turns that are stored, and returns it. One that the
// user has deleted stays so.
absl::StatusOr<std::optional<RecordRef>> RenewDigest(Core& core, storage::Connection& connection,
                                                     const storage::LockedAgent& agent,
                                                     const std::string& conversation,
                                                     const DigestNews& news = {});

}  // namespace remora::memory
