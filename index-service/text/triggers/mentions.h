// Where a text names a command or a file, in backticks or plainly, and what it says of each. The cues are
// English; in another language, backticks and paths still count.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace remora::triggers {

struct Mention {
  enum class Form : uint8_t { kCommand, kFile, kFlag };
  enum class Stance : uint8_t {
    kAvoided,   // "never run X"
    kOccasion,  // "before X"
    kSubject,   // "X wipes the database"
    kOther,     // "use X"
  };

  std::string text;  // A command is shell text.
  Form form = Form::kCommand;
  Stance stance = Stance::kOther;
  size_t clause = 0;
};

std::vector<Mention> FindMentions(std::string_view text);

}  // namespace remora::triggers
