#include "index-service/memory/history/days.h"

#include <fmt/format.h>

#include "common/clock.h"
#include "common/status.h"

namespace remora::history {
namespace {

// The first instant at which the zone's clock shows that day.
absl::Time StartOfDay(text::Day day, const ClientZone& zone) {
  const absl::Time wall = absl::UnixEpoch() + absl::Hours(24) * day.time_since_epoch().count();
  const auto by_offset_at = [&](absl::Time time) { return wall - (zone.OnWall(time) - time); };
  const absl::Time before = by_offset_at(wall - absl::Hours(24));
  const absl::Time after = by_offset_at(wall + absl::Hours(24));
  return zone.OnWall(before) != wall && zone.OnWall(after) == wall ? after : before;
}

absl::StatusOr<search::Interval> ReadBound(std::string_view name, std::string_view text, absl::Time now,
                                           const ClientZone& zone) {
  if (text.empty()) return kAllTime;
  if (const std::optional<search::Interval> period = PeriodIn(fmt::format("in {}", text), now, zone))
    return *period;
  // Clients give the end of a day as its last millisecond.
  if (const std::optional<absl::Time> time = ParseTimestamp(text))
    return search::Interval{*time, *time + absl::Milliseconds(1)};
  return InvalidArgument(
      R"({} is no date; give one such as 2026-03-01, "1 March", yesterday, "last Tuesday" or "last week")",
      name);
}

}  // namespace

search::Interval IntervalOf(const AskedPeriod& period, const ClientZone& zone) {
  return {StartOfDay(period.first, zone), StartOfDay(period.last + std::chrono::days(1), zone)};
}

std::optional<search::Interval> PeriodIn(std::string_view text, absl::Time now, const ClientZone& zone) {
  const std::optional<AskedPeriod> period = PeriodAskedFor(text, zone.OnWall(now));
  return period ? std::optional(IntervalOf(*period, zone)) : std::nullopt;
}

absl::StatusOr<search::Interval> Between(std::string_view since, std::string_view until, absl::Time now,
                                         const ClientZone& zone) {
  ASSIGN_OR_RETURN(const search::Interval first,
                   ReadBound(since == until ? "the day" : "since", since, now, zone));
  ASSIGN_OR_RETURN(const search::Interval last, ReadBound("until", until, now, zone));
  if (first.start >= last.end) return InvalidArgument("since must not be later than until");
  return search::Interval{first.start, last.end};
}

std::string DaysInWords(search::Interval days, const ClientZone& zone) {
  const absl::Time start = zone.OnWall(days.start);
  const std::string last = FormatDay(zone.OnWall(days.end - absl::Seconds(1)));
  if (FormatDay(start) != last) return fmt::format("from {} to {}", FormatDay(start), last);
  return fmt::format("on {} {}", absl::FormatTime("%A", start, absl::UTCTimeZone()), last);
}

}  // namespace remora::history
