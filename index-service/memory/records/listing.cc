#include "index-service/memory/records/listing.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/store/sourced.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/previews.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {
namespace {

using storage::Episode;
using storage::Memory;

struct PageLimits {
  int64_t rows;
  int64_t characters;
};

std::string CursorAfter(const storage::Record& record) {
  return fmt::format("{}.{}", absl::ToUnixMicros(record.created), record.id);
}

absl::StatusOr<storage::RecordFilter> FilterFor(const ListQuery& query) {
  RETURN_IF_ERROR(CheckProject(query.project.value_or("")));
  storage::RecordFilter filter{.project = query.project, .order = storage::RecordFilter::Order::kNewestFirst};
  if (!query.agent.empty()) filter.agent = query.agent;
  if (query.before) filter.older_than = {.created = *query.before};
  if (query.cursor.empty()) return filter;
  const std::pair<std::string, std::string> parts = absl::StrSplit(query.cursor, absl::MaxSplits('.', 1));
  int64_t micros = 0;
  int64_t id = 0;
  if (!absl::SimpleAtoi(parts.first, &micros) || !absl::SimpleAtoi(parts.second, &id)) {
    return InvalidArgument("cursor must be the next_cursor of an earlier page");
  }
  filter.older_than = {.created = absl::FromUnixMicros(micros), .id = id};
  return filter;
}

bool IsWanted(const Memory& memory, const ListQuery& query, absl::Time now) {
  if (IsCommit(memory.traits) && query.tags.empty() && !memory.traits.pinned) return false;
  const Currency currency = memory.traits.validity.At(now);
  return (query.currency ? currency == query.currency : query.retired || currency != Currency::kRetired) &&
         (memory.traits.pinned || !query.pinned) && HasTags(memory.traits.tags, query.tags);
}

bool IsWanted(const Episode& episode, const ListQuery& query, absl::Time /*now*/) {
  return episode.is_digest() || !query.digests;
}

// Both return whether they cut anything.
bool Fit(Page<Memory>::Row& row, Budget& budget, int64_t preview_chars) {
  if (budget.Spend(utf8::Length(row.record.content))) return false;
  row.body_length = CutToPreview(row.record.content, preview_chars);
  return row.body_length.has_value();
}

bool Fit(Page<Episode>::Row& row, Budget& budget, int64_t preview_chars) {
  if (budget.Spend(utf8::Length(row.record.summary) + utf8::Length(row.record.keywords))) return false;
  row.body_length = CutToPreview(row.record.summary, preview_chars);
  row.keywords_length = CutToPreview(row.record.keywords, preview_chars);
  return row.body_length || row.keywords_length;
}

template <typename Kind>
absl::StatusOr<Page<Kind>> List(Core& core, const ListQuery& query, PageLimits limits) {
  ASSIGN_OR_RETURN(storage::RecordFilter filter, FilterFor(query));
  if constexpr (Kind::kKind == RecordKind::kMemory) {
    RETURN_IF_ERROR(CheckKind(query.kind));
    filter.tier = query.conversation.empty() ? query.tier : Tier::kTurn;
    filter.work = false;
    filter.kind = query.kind;
    filter.conversation = query.conversation;
  }
  const absl::Time now = core.now();
  const int64_t size = std::clamp<int64_t>(query.limit, 0, limits.rows);
  Page<Kind> page;
  if (size == 0) return page;
  Budget budget(limits.characters);
  const auto add = [&](Kind& record) {
    if (!IsWanted(record, query, now)) return true;
    if (std::ssize(page.rows) == size) {
      page.next_cursor = CursorAfter(page.rows.back().record);
      if (query.limit > size) page.budget_rows = size;
      return false;
    }
    page.rows.push_back({.record = std::move(record)});
    if (Fit(page.rows.back(), budget, core.settings().recall_preview_chars))
      page.budget_chars = limits.characters;
    return true;
  };
  RETURN_IF_ERROR(core.Read([&](storage::Connection& connection) {
    return storage::RecordTable<Kind>(connection).Walk(filter, add);
  }));
  return page;
}

}  // namespace

absl::StatusOr<Page<Memory>> ListMemories(Core& core, const ListQuery& query) {
  return List<Memory>(core, query, {.rows = 500, .characters = 1'000'000});
}

absl::StatusOr<Page<Episode>> ListEpisodes(Core& core, const ListQuery& query) {
  return List<Episode>(core, query, {.rows = 200, .characters = 800'000});
}

}  // namespace remora::memory
