// Dates as people mean them: in the zone of the machine that they sit at. What is stored stays UTC.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace remora {

// Which instant of its day a date stands for. The end is the day's last millisecond, so it shows as that day.
enum class DayEdge : uint8_t { kStart, kEnd };

// As ParseTimestamp, but a text that names no zone is in this process's.
std::optional<absl::Time> ParseLocalTime(std::string_view text, DayEdge edge = DayEdge::kStart);

// Whether a timestamp is only a date. That is the same day in every zone.
inline bool IsBareDate(std::string_view stamp) {
  return stamp.size() == std::string_view("2025-03-01").size();
}

// A stored time in this process's zone, as "2025-03-01 09:00:00 +09:00", of which the first ten characters
// are the day. A bare date, and what is no time, come back as they are.
std::string ShownLocally(std::string_view stamp);

// A client's zone, as it travels to a service. It is a list of offsets and not a name, which the service
// might not know, and would have to look up as a path. By default it is UTC.
class ClientZone {
 public:
  // The metadata key of a call's zone.
  static constexpr const char* kKey = "x-remora-zone";

  // This process's zone, exact for some years around `now`: "OFFSET,SINCE:OFFSET,...", in seconds.
  static std::string Describe(absl::Time now);
  // What cannot be read gives UTC.
  static ClientZone Parse(const std::string& description);

  // The time whose UTC reading is what the client's clock shows at `time`. `stamp` is its text, if it has
  // one.
  absl::Time OnWall(absl::Time time, std::string_view stamp = "") const;

 private:
  std::map<absl::Time, absl::Duration> offsets_;  // By when they begin.
};

}  // namespace remora
