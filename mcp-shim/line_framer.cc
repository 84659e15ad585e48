#include "mcp-shim/line_framer.h"

#include <utility>

namespace remora::shim {

void LineFramer::Feed(std::string_view bytes) {
  for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1)) {
    Append(bytes.substr(0, end));
    EndLine();
  }
  Append(bytes);
}

void LineFramer::Append(std::string_view piece) {
  constexpr size_t kLongestOutline = 65536;
  if (!outline_ && line_.size() + piece.size() > max_line_bytes_)
    outline_.emplace(1).Feed(std::exchange(line_, {}));
  if (!outline_) {
    line_ += piece;
  } else if (outline_->text().size() < kLongestOutline) {
    outline_->Feed(piece);
  }
}

void LineFramer::EndLine() {
  const std::string line = std::exchange(line_, {});
  if (outline_) {
    sink_(outline_->text(), true);
    outline_.reset();
  } else if (line.find_first_not_of(" \t\r") != std::string::npos) {
    sink_(line, false);
  }
}

}  // namespace remora::shim
