// How a passage is laid out as a memory.
#pragma once

#include <string>
#include <string_view>

#include "index-service/memory/sourced/sync.h"
#include "index-service/storage/records.h"

namespace remora::sourced {

// Starts the message ids of the origin's sections or commits. `kind` is kSectionPrefix or kCommitPrefix.
std::string PrefixOf(std::string_view kind, const Origin& origin);

// InvalidArgument if it cannot be stored. It is as old as its source, so that it ranks behind what the user
// has said since.
absl::StatusOr<storage::Memory> MemoryOf(const memory::Core& core, const memory::Call& call,
                                         const Reading& reading, const Passage& passage);

// What a section's metadata says.
struct Place {
  std::string file;
  std::string heading;
  bool is_named = false;  // No search of the repository finds its file.
  std::string labels;     // A hash of the kind, `when` and files that the source gave.
};
Place PlaceOf(const storage::Memory& section);

// For a section that has left its file. Its text may then come back as a new memory.
void MarkAsFormer(storage::Memory& section, const Origin& origin);
bool IsFormer(const storage::Memory& section);

// The subject of a Mark::kSourced. With a heading, the mark says that the section has a memory. Without, it
// says when the import of the file, or with no file the origin's, was last undone.
std::string MarkSubject(const Origin& origin, std::string_view file = "",
                        std::optional<std::string_view> heading = std::nullopt);

}  // namespace remora::sourced
