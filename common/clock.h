// The clock, and the time formats of requests and files. Everything is UTC.
#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>

namespace remora {

// The source of stored timestamps, which tests replace. Waiting and deadlines use the real time.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual absl::Time Now() const = 0;

  static const Clock& System();
};

// Reads an ISO 8601 date, or a date and a time with "T" or a space between. No zone means UTC.
std::optional<absl::Time> ParseTimestamp(std::string_view text);

// "2025-03-01T09:00:00.123456+00:00": a memory's timestamp, when the caller gives none.
std::string FormatTimestamp(absl::Time time);

// "2025-03-01 09:00:00": when a row was created or updated.
std::string FormatRowTime(absl::Time time);

// "2025-03-01T09:00:00Z", with a fraction only if there is one.
std::string FormatInstant(absl::Time time);

// "2025-03-01".
std::string FormatDay(absl::Time time);

}  // namespace remora
