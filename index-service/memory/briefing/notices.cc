#include "index-service/memory/briefing/notices.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/core/previews.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::briefing {
namespace {

std::string Told(const storage::Memory& memory) {
  constexpr size_t kCharacters = 160;
  return fmt::format("\"{}\"", Inert(memory::Glimpse(memory.content, kCharacters)));
}

}  // namespace

absl::StatusOr<std::optional<std::string>> NewsFor(memory::Core& core, const Audience& audience) {
  constexpr size_t kMostTold = 3;
  const std::string project = audience.project.value_or("");
  if (core.injections().HasJustShown(audience.agent, project)) return std::nullopt;
  return core.Read([&](storage::Connection& snapshot) -> absl::StatusOr<std::optional<std::string>> {
    ASSIGN_OR_RETURN(const auto since,
                     storage::MarkTable(snapshot, audience.agent).Find(storage::Mark::kUnshown, project));
    if (!since) return std::nullopt;
    std::vector<storage::Memory> told;
    size_t learnt = 0;
    // A curated memory counts if it came from a conversation: it has replaced or confirmed a candidate.
    for (const Tier tier : {Tier::kCurated, Tier::kCandidate}) {
      RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(
          {.agent = audience.agent,
           .project = project,
           .order = storage::RecordFilter::Order::kNewestFirst,
           .newer_than = storage::Cursor{*since},
           .tier = tier},
          [&](const storage::Memory& memory) {
            if (!memory.sources.empty() && memory.traits.kind != "thread" &&
                audience.MayBeGiven(memory, core.now()) && ++learnt <= kMostTold)
              told.push_back(memory);
            return true;
          }));
    }
    std::vector<std::string> lines;
    for (const storage::Memory& memory : told) {
      ASSIGN_OR_RETURN(const auto earlier, storage::PredecessorsOf(snapshot, audience.agent, memory.id));
      lines.push_back(fmt::format("Remora learnt: {}{} (to undo: remora wrong {})", Told(memory),
                                  earlier.empty() ? "" : ", in place of " + Told(earlier.back()),
                                  memory.ref().ToString()));
    }
    if (learnt > kMostTold)
      lines.push_back(fmt::format("And {} more: remora list --tier candidate", learnt - kMostTold));
    return fmt::format("{}", fmt::join(lines, "\n"));
  });
}

std::string NoticeOfOmittedRules(int64_t omitted) {
  return fmt::format(
      "Remora: {} standing {} not fit in the briefing. Give some a when (remora edit REF --when TEXT), or "
      "raise BRIEF_TOKENS.",
      omitted, omitted == 1 ? "rule does" : "rules do");
}

}  // namespace remora::briefing
