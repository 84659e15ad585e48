#pragma once

#include <absl/time/time.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace remora::cli::sources {

// What becomes one memory: a section of `file`, or the message of `commit`. All of it is valid UTF-8.
struct Passage {
  std::string text;
  std::string kind;
  std::string when;
  std::vector<std::string> files;
  std::optional<absl::Time> time;
  std::string file;
  std::string heading;
  std::set<std::string> loaded_by;
  std::string commit;
};

inline constexpr size_t kMostFiles = 64;  // Of one passage.

}  // namespace remora::cli::sources
