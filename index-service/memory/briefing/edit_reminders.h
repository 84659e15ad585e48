// The memories that are tied to a file, when it is edited.
#pragma once

#include <span>
#include <string>

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/core/core.h"

namespace remora::briefing {

absl::StatusOr<Block> RemindOnEdit(memory::Core& core, const Audience& audience, const Context& context,
                                   std::span<const std::string> files, const std::string& root);

// Whether a memory's `pattern` is `file`, a folder above it, its last parts, or a glob of one of those. A
// relative `file` is in the folder `root`.
bool NamesFile(std::string_view pattern, const std::string& file, const std::string& root);

}  // namespace remora::briefing
