// The text that is injected into a model's context. It is worded as a record of facts, because editors treat
// injected instructions with suspicion.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index-service/storage/records.h"

namespace remora::briefing {

// Editors replace longer hook output with the name of a file.
inline constexpr size_t kMostInjectedBytes = 7900;

struct Block {
  std::string text;  // Empty if there is nothing to say.
  std::vector<RecordRef> refs;
};

enum class Lines : uint8_t { kJoined, kKept };

// Stored text must stay inside its line and its block: control characters become spaces, and tags that could
// end the block are escaped.
std::string Inert(std::string_view text, Lines lines = Lines::kJoined);

// "- text (note, mem:7, 2026-03-01)", with the text cut to `characters`.
std::string ItemLine(std::string_view text, size_t characters, std::string_view note, RecordRef ref,
                     absl::Time time);

// `body` between the block's tags.
std::string Enclose(std::string_view body);

}  // namespace remora::briefing
