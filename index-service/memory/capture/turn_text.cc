#include "index-service/memory/capture/turn_text.h"

#include "common/store/injected_block.h"
#include "common/utf8.h"

namespace remora::capture {

std::string WithoutOwnText(std::string_view text) {
  std::string kept;
  for (size_t end = 0; (end = text.find(kBlockClosing)) != std::string_view::npos;) {
    // From the nearest opening, so that a user who merely names the tag loses nothing.
    const size_t start = text.rfind(kBlockOpening, end);
    end += kBlockClosing.size();
    kept += text.substr(0, start == std::string_view::npos ? end : start);
    text.remove_prefix(end);
  }
  kept += text;
  return std::string(utf8::Trim(kept));
}

std::vector<std::string_view> SplitIntoPieces(std::string_view text, size_t characters) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::string_view piece = utf8::Prefix(text, characters);
    for (const char gap : {'\n', ' '}) {
      const size_t last = piece.rfind(gap);
      if (piece.size() == text.size() || last == std::string_view::npos || last < piece.size() / 2) continue;
      piece = piece.substr(0, last + 1);
      break;
    }
    if (!utf8::Trim(piece).empty()) pieces.push_back(piece);
    text.remove_prefix(piece.size());
  }
  return pieces;
}

}  // namespace remora::capture
