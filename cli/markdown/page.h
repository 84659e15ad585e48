// One Markdown file: a title, a bullet for each memory, whatever else its owner wrote, and an end line.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "cli/markdown/memory.h"

namespace remora::cli::files {

struct Block {
  size_t line = 0;  // Its first, from 1.
  bool is_bullet = false;
  std::string text;  // Of a bullet, unescaped. Anything else is kept as it was typed.
  // From the bullet's marker, if it has one.
  int64_t id = 0;
  Stamp stamp;
  Marks marks;
  bool refused = false;  // The text was typed over a locked memory.
};

struct Page {
  std::vector<Block> blocks;
  bool has_title = false;
  // From the end line: names the memories that the file was written with. Without it the file may be cut
  // short.
  std::optional<std::string> edition;
};

// InvalidArgument starts with the number of the line, and a colon.
absl::StatusOr<Page> ParsePage(const std::vector<std::string>& lines);

// Whether `block`, the last of a file without an end line, is the start of a title or of an end line.
bool IsScrap(const Block& block, const Place& place);

std::string Bullet(const Memory& memory, const Stamp& stamp);

class PageWriter {
 public:
  void AddMemory(const Memory& memory, const Stamp& stamp);
  void AddProse(std::string_view text);
  bool empty() const { return body_.empty(); }

  // With LF endings.
  std::string Finish(const Place& place, std::string_view edition) const;

 private:
  std::string body_;
  bool ends_in_bullet_ = false;
};

// Prose that keeps what was typed over a locked memory.
std::string QuoteRefused(int64_t id, std::string_view text);

}  // namespace remora::cli::files
