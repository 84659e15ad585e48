// The commits whose messages say why.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "cli/sources/passage.h"
#include "client/project/git.h"

namespace remora::cli::sources {

// The subject and the paragraphs that explain, without trailers and lists of changes. Empty if `message`,
// which is valid UTF-8, gives no reason.
std::string ReasonIn(std::string_view message);

// These are about the commits up to the head, without merges, and without those up to `after`, if that is a
// commit.
absl::StatusOr<uint64_t> CountCommits(const Git& git, const std::string& after);
// Newest first. `take` gets nullopt for a commit that gives no reason, or is a bot's.
absl::Status ForEachCommit(const Git& git, const std::string& after,
                           absl::FunctionRef<absl::Status(std::optional<Passage>)> take);

}  // namespace remora::cli::sources
