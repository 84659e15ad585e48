// How memories that follow a file or a commit are injected.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index-service/memory/briefing/audience.h"

namespace remora::briefing {

// `note`, with "from CLAUDE.md" or "commit 3f2a1c9d" after it if `memory` has such a source.
std::string WithSource(std::string_view note, const storage::Memory& memory);

// Its text. In a section, each line of a block of code gets backticks of its own: joined into one line, a
// comment would swallow the commands after it.
std::string TextForOneLine(const storage::Memory& memory);

// Leaves the briefing only as many sections as earn their place beside the user's own lessons, in their
// order. Prompts and edits bring the rest.
void RationSections(const Audience& audience, std::vector<storage::Memory>& lessons);

}  // namespace remora::briefing
