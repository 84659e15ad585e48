// What one Markdown file says, as memories.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/editors/instruction_files.h"
#include "cli/sources/passage.h"

namespace remora::cli::sources {

struct Document {
  std::vector<Passage> passages;        // Without their file and its loaders.
  std::vector<std::string> includes;    // Paths, from the file's folder.
  std::vector<std::string> code_spans;  // Of a decision. Some may be the files that it is about.
  bool is_void = false;                 // A decision that was never taken, or no longer holds.
};

// `text` is valid UTF-8, and Remora's own policy block is left out of it.

// An editor's instructions. Its sections are rules, unless they only describe.
Document ReadInstructions(const std::string& text, const InstructionFile& file);

// Any other Markdown. Its sections are facts, unless their heading says that they are rules or warnings.
Document ReadNotes(const std::string& text);

// A decision record, in Nygard's or MADR's form or one like them. It is one memory, with the decision first.
Document ReadDecision(const std::string& text);

// By its path.
bool IsDecisionRecord(std::string_view path);

}  // namespace remora::cli::sources
