#include "common/local_time.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <ctime>
#include <numeric>

#include "common/clock.h"

namespace remora {
namespace {

constexpr int64_t kSecondsInDay = int64_t{24} * 60 * 60;

// In seconds. It asks the C library, since Abseil reads no TZ such as "EST5EDT,M3.2.0,M11.1.0".
int64_t LocalOffsetAt(time_t time) {
  tm parts{};
  return localtime_r(&time, &parts) != nullptr ? parts.tm_gmtoff : 0;
}

// The first instant at which the local clock shows `wall`, or has jumped past it.
absl::Time FromWall(absl::Time wall) {
  const time_t seconds = absl::ToTimeT(wall);
  const int64_t before = LocalOffsetAt(seconds - kSecondsInDay);
  const int64_t after = LocalOffsetAt(seconds + kSecondsInDay);
  const bool has_changed =
      LocalOffsetAt(seconds - before) != before && LocalOffsetAt(seconds - after) == after;
  return wall - absl::Seconds(has_changed ? after : before);
}

}  // namespace

std::optional<absl::Time> ParseLocalTime(std::string_view text, DayEdge edge) {
  const std::optional<absl::Time> wall = ParseTimestamp(text);
  if (!wall) return std::nullopt;
  if (!IsBareDate(text) && text.substr(text.find(':') + 1).find_first_of("Zz+-") != std::string_view::npos)
    return wall;
  const absl::Time time = IsBareDate(text) && edge == DayEdge::kEnd
                              ? FromWall(*wall + absl::Hours(24)) - absl::Milliseconds(1)
                              : FromWall(*wall);
  // A stored year has four digits.
  const auto start_of = [](int year) { return absl::FromCivil(absl::CivilYear(year), absl::UTCTimeZone()); };
  return std::clamp(time, start_of(0), start_of(10'000) - absl::Milliseconds(1));
}

std::string ShownLocally(std::string_view stamp) {
  const std::optional<absl::Time> time = ParseTimestamp(stamp);
  if (!time || IsBareDate(stamp)) return std::string(stamp);
  return absl::FormatTime("%E4Y-%m-%d %H:%M:%S %Ez", *time,
                          absl::FixedTimeZone(static_cast<int>(LocalOffsetAt(absl::ToTimeT(*time)))));
}

std::string ClientZone::Describe(absl::Time now) {
  constexpr int64_t kReach = kSecondsInDay * 366 * 5;
  constexpr int64_t kStep = kSecondsInDay * 21;  // No zone changes its clocks twice in that time.
  time_t at = absl::ToTimeT(now) - kReach;
  int64_t offset = LocalOffsetAt(at);
  std::string description = absl::StrCat(offset);
  for (const time_t end = at + 2 * kReach; at < end;) {
    time_t later = at + kStep;
    if (LocalOffsetAt(later) != offset) {
      while (later - at > 1) {
        const time_t middle = std::midpoint(at, later);
        (LocalOffsetAt(middle) == offset ? at : later) = middle;
      }
      offset = LocalOffsetAt(later);
      absl::StrAppend(&description, ",", later, ":", offset);
    }
    at = later;
  }
  return description;
}

ClientZone ClientZone::Parse(const std::string& description) {
  ClientZone zone;
  for (absl::string_view item : absl::StrSplit(description, ',')) {
    absl::Time since = absl::InfinitePast();
    int64_t number = 0;
    if (const size_t colon = item.find(':'); colon != absl::string_view::npos) {
      if (!absl::SimpleAtoi(item.substr(0, colon), &number)) return {};
      since = absl::FromUnixSeconds(number);
      item.remove_prefix(colon + 1);
    }
    if (!absl::SimpleAtoi(item, &number) || number < -kSecondsInDay || number > kSecondsInDay) return {};
    zone.offsets_[since] = absl::Seconds(number);
  }
  return zone;
}

absl::Time ClientZone::OnWall(absl::Time time, std::string_view stamp) const {
  const auto next = offsets_.upper_bound(time);
  return IsBareDate(stamp) || next == offsets_.begin() ? time : time + std::prev(next)->second;
}

}  // namespace remora
