// The few memories that are relevant to a prompt or an edit. Nobody asked for them, so doubtful matches are
// left out.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <span>
#include <string>

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/briefing/sections.h"
#include "index-service/memory/core/core.h"

namespace remora::briefing {

// What a conversation's context holds already.
struct Context {
  absl::flat_hash_set<RecordRef> records;
  absl::Time since = absl::InfinitePast();  // And its own turns, from this time on.
};

// The part of a prompt that is searched for. A long one is mostly a paste, with the request before or after
// it.
std::string EndsOf(std::string_view prompt);

absl::StatusOr<Block> RemindOnPrompt(memory::Core& core, const memory::Call& call, const Audience& audience,
                                     const Context& context, std::string_view prompt, size_t limit);

absl::StatusOr<Block> RemindOnEdit(memory::Core& core, const Audience& audience, const Context& context,
                                   std::span<const std::string> files, const std::string& root);

// Whether a memory's `pattern` is `file`, a folder above it, its last parts, or a glob of one of those. A
// relative `file` is in the folder `root`.
bool NamesFile(std::string_view pattern, const std::string& file, const std::string& root);

}  // namespace remora::briefing
