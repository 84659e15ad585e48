#include "index-service/memory/briefing/edit_reminders.h"

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>

#include "index-service/memory/core/previews.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::briefing {

absl::StatusOr<Block> RemindOnEdit(memory::Core& core, const Audience& audience, const Context& context,
                                   std::span<const std::string> files, const std::string& root) {
  constexpr size_t kMostWarnings = 8;
  List list(context);
  const absl::Time now = core.now();
  const auto add = [&](const storage::Memory& memory) {
    const Traits& traits = memory.traits;
    const bool warns = traits.kind == "warning" || traits.kind == "rule" || !traits.when.empty();
    if (!warns || traits.validity.At(now) != Currency::kCurrent) return true;
    for (const std::string& pattern : traits.files) {
      if (std::ranges::none_of(files,
                               [&](const std::string& file) { return NamesFile(pattern, file, root); }))
        continue;
      const std::string note = fmt::format("{} for {}", traits.kind, memory::Glimpse(pattern, 100));
      list.Add(memory.ref(), MemoryLine(memory, SIZE_MAX, note, audience.zone));
      break;
    }
    return list.size() < kMostWarnings;
  };
  RETURN_IF_ERROR(core.Read([&](storage::Connection& snapshot) {
    for (const std::string_view shelf : {storage::kPinnedShelf, std::string_view("warning"),
                                         std::string_view("rule"), storage::kLessonShelf}) {
      if (list.size() == kMostWarnings) break;
      RETURN_IF_ERROR(
          storage::MemoryTable(snapshot).Walk({.agent = audience.agent,
                                               .project = audience.project,
                                               .order = storage::RecordFilter::Order::kNewestFirst,
                                               .tier = Tier::kCurated,
                                               .shelf = std::string(shelf)},
                                              add));
    }
    return absl::OkStatus();
  }));
  return std::move(list).Under(fmt::format("What Remora remembers about editing {}:",
                                           files.size() == 1 ? "this file" : "these files"));
}

bool NamesFile(std::string_view pattern, const std::string& file, const std::string& root) {
  if (pattern.starts_with("./")) pattern.remove_prefix(2);
  while (pattern.ends_with('/')) pattern.remove_suffix(1);
  if (pattern.empty() || file.empty()) return false;
  const std::string glob = absl::StrReplaceAll(
      RE2::QuoteMeta({pattern.data(), pattern.size()}),
      {{R"(\*\*\/)", "(?:.*/)?"}, {R"(\*\*)", ".*"}, {R"(\*)", "[^/]*"}, {R"(\?)", "[^/]"}});
  if (!pattern.starts_with('/')) {
    if (pattern.find_first_of("*?") == std::string_view::npos)
      return fmt::format("/{}/", file).find(fmt::format("/{}/", pattern)) != std::string::npos;
    return RE2::PartialMatch(file, RE2(fmt::format("(?:^|/){}(?:/|$)", glob), RE2::Quiet));
  }
  // A whole path, or one from the project's root.
  const RE2 whole(fmt::format("^{}(?:/|$)", glob), RE2::Quiet);
  if (file.starts_with('/')) return RE2::PartialMatch(file, whole);
  return RE2::PartialMatch("/" + file, whole) || RE2::PartialMatch(root + "/" + file, whole);
}

}  // namespace remora::briefing
