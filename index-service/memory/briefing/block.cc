#include "index-service/memory/briefing/block.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "common/store/injected_block.h"
#include "common/utf8.h"
#include "index-service/memory/core/previews.h"

namespace remora::briefing {

std::string Inert(std::string_view text, Lines lines) {
  static const LazyRE2 tag = {R"((?i)<(\s*/?\s*(?:remora-memory|system-reminder|user-prompt-submit-hook)))"};
  static const LazyRE2 gaps = {R"([\pZ\p{Cc}\x{202A}-\x{202E}\x{2066}-\x{2069}]+)"};
  static const LazyRE2 controls = {R"([\x00-\x08\x0B-\x1F\x7F-\x{9F}\x{202A}-\x{202E}\x{2066}-\x{2069}])"};
  std::string inert = utf8::Repair(text);
  RE2::GlobalReplace(&inert, lines == Lines::kJoined ? *gaps : *controls, " ");
  RE2::GlobalReplace(&inert, *tag, R"(&lt;\1)");
  return std::string(utf8::Trim(inert));
}

std::string ItemLine(std::string_view text, size_t characters, std::string_view note, RecordRef ref,
                     absl::Time time) {
  return fmt::format("- {} ({}{}{}, {})\n", Inert(memory::Glimpse(text, characters)), Inert(note),
                     note.empty() ? "" : ", ", ref.ToString(), FormatDay(time));
}

std::string Enclose(std::string_view body) {
  return fmt::format("{}\n{}{}", kBlockOpening, body, kBlockClosing);
}

}  // namespace remora::briefing
