#include "index-service/memory/recall/time_cue.h"

#include <algorithm>
#include <array>
#include <span>

#include "common/clock.h"
#include "common/status.h"

namespace remora::memory {
namespace {

constexpr std::array<std::string_view, 3> kCertainties = {"sure", "likely", "vague"};
constexpr absl::Duration kDay = absl::Hours(24);
constexpr absl::Duration kLongestAgo = absl::Hours(24 * 365 * 200);
constexpr size_t kDateLength = std::string_view("2025-03-01").size();

absl::StatusOr<std::optional<absl::Time>> ParseBound(std::string_view key, std::string_view text) {
  const std::optional<absl::Time> time = ParseTimestamp(text);
  if (time || text.empty()) return time;
  return InvalidArgument("time_cue.{} must be a date such as 2025-03-01, or an ISO 8601 time", key);
}

absl::Status ParseBounds(const WrittenCue& written, TimeCue& cue) {
  ASSIGN_OR_RETURN(cue.after, ParseBound("after", written.after));
  ASSIGN_OR_RETURN(cue.before, ParseBound("before", written.before));
  if (cue.before && written.before.size() == kDateLength) *cue.before += kDay;  // The day itself counts.
  if (cue.after && cue.before && *cue.after >= *cue.before) {
    return InvalidArgument("time_cue.after must be earlier than time_cue.before");
  }
  return absl::OkStatus();
}

absl::Status ParseAgo(const WrittenCue& written, TimeCue& cue) {
  if (written.unit == "long_ago") return absl::OkStatus();
  if (written.unit == "days") cue.unit = kDay;
  if (written.unit == "weeks") cue.unit = 7 * kDay;
  if (written.unit == "months") cue.unit = 30 * kDay;
  if (cue.unit == absl::ZeroDuration() || !written.value || *written.value < 0) {
    return InvalidArgument("time_cue.ago must be long_ago, or a value with the unit days, weeks or months");
  }
  cue.ago = std::min(*written.value * cue.unit, kLongestAgo);
  return absl::OkStatus();
}

// The period that the cue names, among rows that date from `span`.
search::Interval NamedPeriod(const TimeCue& cue, search::Interval span, absl::Time now) {
  if (cue.ago) {
    const absl::Time end = std::min(now - *cue.ago + cue.unit / 2, now);
    return {end - cue.unit, end};
  }
  // At least a day, so that it holds the oldest row even when all rows share one time.
  if (!cue.after && !cue.before) return {span.start, span.start + std::max(span.length() / 3, kDay)};
  const absl::Time end = cue.before.value_or(now);
  const absl::Time start = cue.after.value_or(std::min(span.start, end));
  return {start, std::max(start, end)};
}

// The less certain the caller, the further the period reaches on each side.
search::Interval Widened(search::Interval period, Certainty certainty) {
  const absl::Duration margin = period.length() * static_cast<int>(certainty) / 2;
  return {period.start - margin, period.end + margin};
}

void Raise(std::span<Recalled> rows, size_t from, size_t to) {
  const std::span<Recalled> passed = rows.subspan(to, from - to + 1);
  std::ranges::rotate(passed, passed.end() - 1);
}

}  // namespace

std::string_view NameOf(Certainty certainty) { return kCertainties.at(static_cast<size_t>(certainty)); }

absl::StatusOr<std::optional<TimeCue>> ParseTimeCue(const WrittenCue& written) {
  const bool has_bounds = !written.after.empty() || !written.before.empty();
  const bool has_ago = !written.unit.empty() || written.value.has_value();
  if (written.confidence.empty() && !has_bounds && !has_ago) return std::nullopt;
  const auto* const name = std::ranges::find(kCertainties, written.confidence);
  if (name == kCertainties.end()) return InvalidArgument("time_cue.confidence must be sure, likely or vague");
  if (has_bounds == has_ago) return InvalidArgument("time_cue needs either after or before, or else ago");
  TimeCue cue{.certainty = static_cast<Certainty>(name - kCertainties.begin())};
  RETURN_IF_ERROR(has_bounds ? ParseBounds(written, cue) : ParseAgo(written, cue));
  return cue;
}

absl::StatusOr<search::Ranking> SearchWithCue(const TimeCue& cue, search::Interval span, absl::Time now,
                                              PeriodSearch run_search, CueReport& report) {
  const search::Interval named = NamedPeriod(cue, span, now);
  report = {.period = named, .certainty = cue.certainty};
  // Rows from the last day are found without a cue's help.
  if (named.start >= now - kDay) {
    report.ignored = "recent_only";
    return run_search(std::nullopt, "all rows");
  }
  const search::Interval period = Widened(named, cue.certainty);
  report.period = period;
  ASSIGN_OR_RETURN(search::Ranking ranking, run_search(period, "all rows, and the cued period"));
  const auto is_cued = [&](const search::Hit& hit) { return period.Contains(hit.time); };
  if (cue.certainty == Certainty::kVague || std::ranges::any_of(ranking.hits, is_cued)) return ranking;

  report.revised = true;
  report.certainty = cue.certainty == Certainty::kSure ? Certainty::kLikely : Certainty::kVague;
  report.period = Widened(named, report.certainty);
  return run_search(report.period, "all rows, and a wider period");
}

void MarkCued(const CueReport& report, std::vector<Recalled>& rows) {
  if (!report.period || !report.ignored.empty()) return;
  size_t marked = 0;
  for (Recalled& row : rows) {
    if (report.period->Contains(MatchOf(row).time)) row.scoring.cue_rank = marked++;
  }
}

std::vector<RecordRef> RaiseCued(size_t limit, std::vector<Recalled>& rows, CueReport& report) {
  const auto doubt = static_cast<size_t>(report.certainty);
  std::vector<RecordRef> seated;
  size_t place = std::min(doubt, limit - 1);
  for (size_t from = 0; from < rows.size(); ++from) {
    if (!rows[from].scoring.cue_rank) continue;
    // A cued row does not displace a literal match from first place.
    if (place == 0 && MatchOf(rows.front()).literal && !MatchOf(rows[from]).literal) place = 1;
    if (place >= limit) break;
    if (from >= limit) seated.push_back(MatchOf(rows[from]).ref);
    if (from < limit && place < from) ++report.moved;
    if (place < from) Raise(rows, from, place);
    place += doubt + 2;
  }
  report.seated = seated.size();
  return seated;
}

}  // namespace remora::memory
