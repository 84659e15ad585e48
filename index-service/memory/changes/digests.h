// A captured conversation's digest: an episode that says what was asked, what came of it, and which files
// were edited. It is made of the turns' own words, so the same turns always give the same digest.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::memory {

// Whether `episode` is the digest of no more than "hi" and its answer.
bool IsSmallTalk(const storage::Episode& episode);

// Whether it is the digest of a conversation in which only a program spoke to the agent.
bool IsScriptedRun(const storage::Episode& episode);

// The summary of `digest`, without what it quotes from these turns and candidates.
std::string DigestWithout(const storage::Episode& digest, std::span<const storage::Memory> rows);

// Creates, rewrites or erases the digest, to match the turns that are stored, and returns it. An empty
// `title` leaves the title as it is, and `files` join those that it has. One that the user has deleted stays
// so.
absl::StatusOr<std::optional<RecordRef>> RenewDigest(Core& core, storage::Connection& connection,
                                                     const storage::LockedAgent& agent,
                                                     const std::string& conversation,
                                                     std::string_view title = "",
                                                     std::span<const std::string> files = {});

}  // namespace remora::memory
