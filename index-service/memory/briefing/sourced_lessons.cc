#include "index-service/memory/briefing/sourced_lessons.h"

#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/store/sourced.h"
#include "common/utf8.h"
#include "index-service/memory/core/source_and_metadata.h"

namespace remora::briefing {
namespace {

constexpr size_t kSectionBytesInBriefing = 1200;

// Whether a section is for the whole project, or for all of a folder that the audience works in.
bool HoldsThroughout(const Traits& traits, const Audience& audience) {
  constexpr std::string_view kAllBelow = "**";
  const std::string folder = fmt::format("/{}/", audience.folder);
  return traits.files.empty() || std::ranges::any_of(traits.files, [&](std::string_view glob) {
           return glob.ends_with(kAllBelow) &&
                  folder.starts_with(glob.substr(0, glob.size() - kAllBelow.size()));
         });
}

}  // namespace

std::string WithSource(std::string_view note, const storage::Memory& memory) {
  const bool is_section = IsSection(memory.msg_id);
  if (!is_section && !memory.msg_id.starts_with(kCommitPrefix)) return std::string(note);
  const std::string source =
      memory::ReadStringMembers(memory.metadata, {is_section ? "source" : "commit"}).values.front();
  std::vector<std::string> parts;
  if (!note.empty()) parts.emplace_back(note);
  const std::vector<std::string>& files = memory.traits.files;
  if (memory.traits.kind == "rule" && !files.empty() && note.find("for ") == std::string_view::npos)
    parts.push_back(fmt::format("for {}{}", files.front(), files.size() > 1 ? " and more" : ""));
  parts.push_back(is_section ? "from " + source : "commit " + source.substr(0, 8));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string TextForOneLine(const storage::Memory& memory) {
  if (!IsSection(memory.msg_id)) return memory.content;
  std::string text;
  bool in_code = false;
  const std::vector<std::string> lines = absl::StrSplit(memory.content, '\n', absl::SkipWhitespace());
  for (const std::string& line : lines) {
    const std::string_view words = utf8::Trim(line);
    if ((words.starts_with("```") && words.find_last_of('`') < words.find_first_not_of('`')) ||
        words.starts_with("~~~")) {
      in_code = !in_code;
    } else {
      text += in_code ? fmt::format("`{}`\n", words) : line + "\n";
    }
  }
  return text;
}

void RationSections(const Audience& audience, std::vector<storage::Memory>& lessons) {
  size_t left = kSectionBytesInBriefing;
  std::vector<storage::Memory> kept;
  for (storage::Memory& lesson : lessons) {
    if (IsSection(lesson.msg_id)) {
      if (lesson.content.size() > left || !HoldsThroughout(lesson.traits, audience)) continue;
      left -= lesson.content.size();
    }
    kept.push_back(std::move(lesson));
  }
  lessons = std::move(kept);
}

}  // namespace remora::briefing
