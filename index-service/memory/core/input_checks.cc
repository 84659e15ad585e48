#include "index-service/memory/core/input_checks.h"

#include "common/clock.h"
#include "common/status.h"
#include "common/utf8.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include "common/store/record_ref.h"

namespace remora::memory {
namespace {

absl::Status CleanNames(std::string_view field, size_t most, size_t longest,
                        std::vector<std::string>& names) {
  if (names.size() > most)
    return InvalidArgument("{} has {} items; the limit is {}", field, names.size(), most);
  std::vector<std::string> kept;
  for (const std::string& given : names) {
    const std::string_view name = utf8::Trim(given);
    if (name.find('\n') != std::string_view::npos || utf8::Length(name) > longest)
      return InvalidArgument("each of {} must be one line of at most {} characters", field, longest);
    if (!name.empty() && std::ranges::find(kept, name) == kept.end()) kept.emplace_back(name);
  }
  names = std::move(kept);
  return absl::OkStatus();
}

// A date, a channel or an agent: a few words, and no sentence.
bool IsLabelName(std::string_view name) {
  constexpr int kMostSpaces = 3;
  return !name.empty() && name.find_first_of("[\n") == std::string_view::npos &&
         name.find(". ") == std::string_view::npos && std::ranges::count(name, ' ') <= kMostSpaces;
}

}  // namespace

std::string Sanitise(std::string_view text) {
  constexpr std::string_view kOpening = "[Memory from ";
  constexpr size_t kLongestName = 64;
  std::string kept;
  for (size_t start = 0; (start = text.find(kOpening)) != std::string_view::npos;) {
    const size_t name = start + kOpening.size();
    const size_t length = text.substr(name, kLongestName + 1).find(']');
    const size_t closing = name + length;
    const bool is_label = length != std::string_view::npos && IsLabelName(text.substr(name, length));
    kept += text.substr(0, is_label ? start : name);
    text = is_label ? utf8::TrimStart(text.substr(closing + 1)) : text.substr(name);
  }
  kept += text;
  return std::string(utf8::Trim(kept));
}

absl::Status CheckLength(std::string_view field, std::string_view text, int64_t limit,
                         std::string_view setting) {
  const size_t length = utf8::Length(text);
  if (std::cmp_less_equal(length, limit)) return absl::OkStatus();
  return InvalidArgument("{} has {} characters, and the limit is {}; shorten or split it, or raise REMORA_{}",
                         field, length, limit, setting);
}

absl::StatusOr<std::string> CleanBody(std::string_view field, std::string_view text, int64_t limit) {
  std::string clean = Sanitise(text);
  if (clean.empty()) return InvalidArgument("{} is empty; give the text to remember", field);
  RETURN_IF_ERROR(CheckLength(field, clean, limit, "MAX_CONTENT_LENGTH"));
  return clean;
}

absl::Status RequireAgent(std::string_view agent) {
  return utf8::Trim(agent).empty() ? InvalidArgument("agent_id is empty; name the agent whose memory this is")
                                   : absl::OkStatus();
}

absl::Status CheckProject(std::string_view project) {
  return project == "@auto"
             ? InvalidArgument("project_id @auto needs an operating context to resolve it; name the project")
             : absl::OkStatus();
}

absl::Status CheckTimestamp(std::string_view field, std::string_view timestamp) {
  return ParseTimestamp(timestamp)
             ? absl::OkStatus()
             : InvalidArgument("{} must be ISO 8601, such as 2025-03-01T09:00:00Z", field);
}

absl::StatusOr<std::optional<absl::Time>> ReadTime(std::string_view field, std::string_view text) {
  if (text.empty()) return std::nullopt;
  RETURN_IF_ERROR(CheckTimestamp(field, text));
  return ParseTimestamp(text);
}

absl::Status CheckKind(std::string_view kind) {
  return kind.empty() || std::ranges::find(kMemoryKinds, kind) != kMemoryKinds.end()
             ? absl::OkStatus()
             : InvalidArgument("kind must be one of {}", fmt::join(kMemoryKinds, ", "));
}

absl::Status CleanLabels(Traits& traits) {
  RETURN_IF_ERROR(CheckKind(traits.kind));
  RETURN_IF_ERROR(CleanNames("tags", 64, 128, traits.tags));
  traits.when =
      absl::StrReplaceAll(std::string(utf8::Trim(traits.when)),
                          {{";\r\n", "; "}, {";\n", "; "}, {"\r\n", "; "}, {"\n", "; "}, {"\r", "; "}});
  if (const size_t length = utf8::Length(traits.when); length > kLongestWhen)
    return InvalidArgument("when has {} characters; the limit is {}", length, kLongestWhen);
  return CleanNames("files", 128, 1024, traits.files);
}

absl::Status CheckValidity(const Validity& validity) {
  return validity.from && validity.until && *validity.until <= *validity.from
             ? InvalidArgument("valid_until must be later than valid_from")
             : absl::OkStatus();
}

absl::Status CleanTraits(Traits& traits) {
  RETURN_IF_ERROR(CleanLabels(traits));
  return CheckValidity(traits.validity);
}

absl::StatusOr<int64_t> MemoryIdIn(std::string_view field, std::string_view ref) {
  const std::optional<RecordRef> parsed = RecordRef::Parse(ref);
  if (!parsed || parsed->kind != RecordKind::kMemory)
    return InvalidArgument("{} must name a memory, as mem:12 does", field);
  return parsed->id;
}

}  // namespace remora::memory
