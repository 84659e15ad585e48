#include "index-service/memory/history/list.h"

#include <algorithm>

#include "index-service/memory/changes/digest_text.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/sources.h"
#include "index-service/memory/history/page_cursor.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::history {
namespace {

using storage::Episode;

bool IsInScope(const Episode& episode, const ListQuery& query) {
  return !query.project || episode.project.empty() || episode.project == *query.project ||
         (episode.is_digest() && std::ranges::count(query.shared, episode.project) > 0);
}

// Rewrites `digest` to tell only of `period`. False if nothing was said then.
absl::StatusOr<bool> CutToPeriod(storage::Connection& snapshot, search::Interval period, Episode& digest) {
  if (period.Contains(digest.time()) && period.Contains(digest.created)) return true;
  storage::RecordFilter rows = memory::RowsOf(digest.agent, digest.conversation);
  rows.project = digest.project;
  if (period.start != kAllTime.start) rows.newer_than = {.created = period.start};
  if (period.end != kAllTime.end) rows.older_than = {.created = period.end};
  ASSIGN_OR_RETURN(const memory::Course course, memory::ReadCourse(snapshot, std::move(rows)));
  if (!course.first || !course.last) return false;
  digest.summary = memory::WriteDigest(digest.title, course, memory::BranchOf(digest), {});
  digest.start_time = course.first->timestamp;
  digest.end_time = course.last->timestamp;
  return true;
}

absl::StatusOr<std::optional<Listed>> Consider(storage::Connection& snapshot, const ListQuery& query,
                                               const WordSearch& search, Episode& episode) {
  if (!IsInScope(episode, query) || episode.time() >= query.period.end) return std::nullopt;
  if (!episode.is_digest()) {
    if (!query.with_written || !query.period.Contains(episode.time())) return std::nullopt;
    return std::optional(Listed{.digest = std::move(episode)});
  }
  if (!query.branch.empty() && memory::BranchOf(episode) != query.branch) return std::nullopt;
  storage::RecordFilter rows = memory::RowsOf(query.agent, episode.conversation);
  if (query.project) rows.project = episode.project;
  ASSIGN_OR_RETURN(std::optional<Match> match, search.In(episode, rows));
  if (!match) return std::nullopt;
  ASSIGN_OR_RETURN(const bool was_active, CutToPeriod(snapshot, query.period, episode));
  if (!was_active) return std::nullopt;
  return std::optional(Listed{.digest = std::move(episode), .match = *std::move(match)});
}

}  // namespace

absl::StatusOr<Listing> List(storage::Connection& snapshot, const ListQuery& query) {
  Listing listing;
  if (query.limit == 0) return listing;
  storage::RecordFilter filter{.agent = query.agent, .order = storage::RecordFilter::Order::kNewestFirst};
  if (query.shared.empty()) filter.project = query.project;
  // A digest is dated by its last turn.
  if (query.period.start != kAllTime.start) filter.newer_than = {.created = query.period.start};
  ASSIGN_OR_RETURN(filter.older_than, ReadCursor(query.cursor));
  ASSIGN_OR_RETURN(const WordSearch search, WordSearch::For(snapshot, query.agent, query.words));
  absl::Status status;
  RETURN_IF_ERROR(storage::EpisodeTable(snapshot).Walk(filter, [&](Episode& episode) {
    absl::StatusOr<std::optional<Listed>> listed = Consider(snapshot, query, search, episode);
    status = listed.status();
    if (!listed.ok() || !listed->has_value()) return listed.ok();
    if (listing.conversations.size() == query.limit) {
      listing.next_cursor = CursorAfter(listing.conversations.back().digest);
      return false;
    }
    listing.conversations.push_back(**std::move(listed));
    return true;
  }));
  RETURN_IF_ERROR(status);
  return listing;
}

absl::StatusOr<Listing> ListAsked(memory::Core& core, ListQuery query, std::string_view since,
                                  std::string_view until, const ClientZone& zone) {
  RETURN_IF_ERROR(memory::RequireAgent(query.agent));
  RETURN_IF_ERROR(memory::CheckProject(query.project.value_or("")));
  ASSIGN_OR_RETURN(query.period, Between(since, until, core.now(), zone));
  const bool may_be_period = since.empty() && until.empty() && query.words.find('"') == std::string::npos;
  if (const auto period = may_be_period ? PeriodIn(query.words, core.now(), zone) : std::nullopt) {
    query.period = *period;
    query.words.clear();
  }
  return core.Read([&](storage::Connection& snapshot) { return List(snapshot, query); });
}

}  // namespace remora::history
