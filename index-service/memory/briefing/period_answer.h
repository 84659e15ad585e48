// The conversations of a period, for a prompt that asks only what happened then.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/changes/digest_text.h"
#include "index-service/memory/core/core.h"

namespace remora::briefing {

// The lines of a digest or a summary, without what is marked wrong, is outdated or may hold a credential.
absl::StatusOr<std::vector<memory::DigestLine>> SafeLines(memory::Core& core, storage::Connection& snapshot,
                                                          const storage::Episode& episode);

// Those lines as one, of about `characters` at most. The title, the requests and the outcomes go in first.
std::string InOneLine(const std::vector<memory::DigestLine>& lines, size_t characters);

// Nullopt for any other prompt.
absl::StatusOr<std::optional<Block>> AnswerAboutPeriod(memory::Core& core, const Audience& audience,
                                                       const Context& context, std::string_view prompt);

}  // namespace remora::briefing
