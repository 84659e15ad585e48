// The days that a query names. All days are UTC.
#pragma once

#include <absl/time/time.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace remora::text {

using Day = std::chrono::sys_days;

Day DayOf(absl::Time time);

struct Period {
  Day first;
  Day last;
  bool yearly = false;  // Named without a year, so it stands for those days of any year.

  bool Contains(Day day) const;
};

// Reads days ("2026-03-05", "5 March", "March 5th, 2026", "3月5日"), months ("in March", "March 2026"), years
// ("in 2026") and, counting from `now`, "today", "yesterday", "last week" and "3 days ago".
std::vector<Period> NamedPeriods(std::string_view query, absl::Time now);

// One of those, if it is the whole of `folded`.
std::optional<Period> ExactPeriod(std::string folded, absl::Time now);

}  // namespace remora::text
