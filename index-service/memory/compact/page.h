// Lays rows out as text, within a budget. Stored text never starts a line, so it cannot pass for a row or a
// heading.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/memory/compact/entry.h"

namespace remora::compact {

// Errs high in every script, and is never below a quarter of the characters.
int64_t TokensOf(std::string_view text);

// A whole text keeps its lines, which a command or a list needs, each behind a bar.
std::string Quoted(std::string_view text, bool cut);

class Page {
 public:
  explicit Page(int64_t tokens) : left_(tokens) {}

  // Shows `entry` as `text`, which is all of it or an excerpt. False if there is no room, and then nothing
  // has changed. Add the best first. `entry` must outlive this.
  bool Show(const Entry& entry, std::string_view text);

  bool HasCutRows() const;

  // Each conversation stands where its best row would, with its rows in the order in which they were said.
  std::string Text() const;

 private:
  struct Line {
    const Entry* entry = nullptr;
    std::string text;
    bool cut = false;
  };

  int64_t left_;
  std::vector<Line> lines_;
};

}  // namespace remora::compact
