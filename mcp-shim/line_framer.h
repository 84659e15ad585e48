#pragma once

#include <functional>
#include <optional>
#include <string>

#include "client/json/json.h"

namespace remora::shim {

// Cuts a byte stream into lines of JSON. A line over the limit is never held in memory: only its top level
// is kept, so that it can be refused under its own id. Blank lines are dropped.
class LineFramer {
 public:
  // `oversized` says that `text` is only such an outline.
  using Sink = std::function<void(std::string_view text, bool oversized)>;

  LineFramer(size_t max_line_bytes, Sink sink) : max_line_bytes_(max_line_bytes), sink_(std::move(sink)) {}

  void Feed(std::string_view bytes);
  // Ends the current line, which the stream's last need not do itself.
  void EndLine();

 private:
  void Append(std::string_view piece);

  const size_t max_line_bytes_;
  const Sink sink_;
  std::string line_;
  std::optional<client::JsonPruner> outline_;
};

}  // namespace remora::shim
