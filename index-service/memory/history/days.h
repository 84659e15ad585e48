// A caller's days, as the instants between which they lie.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "common/local_time.h"
#include "index-service/memory/history/asked_period.h"
#include "index-service/search/index/scope.h"

namespace remora::history {

inline constexpr search::Interval kAllTime = {absl::InfinitePast(), absl::InfiniteFuture()};

search::Interval IntervalOf(const AskedPeriod& period, const ClientZone& zone);

// Nullopt unless `text` is only a period.
std::optional<search::Interval> PeriodIn(std::string_view text, absl::Time now, const ClientZone& zone);

// From the start of `since` to the end of `until`. Each is empty, a timestamp or a period.
absl::StatusOr<search::Interval> Between(std::string_view since, std::string_view until, absl::Time now,
                                         const ClientZone& zone);

// "on Tuesday 2026-12-22", or "from 2026-12-21 to 2026-12-27".
std::string DaysInWords(search::Interval days, const ClientZone& zone);

}  // namespace remora::history
