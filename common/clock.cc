#include "common/clock.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include <array>

namespace remora {
namespace {

class SystemClock final : public Clock {
 public:
  absl::Time Now() const override { return absl::Now(); }
};

}  // namespace

const Clock& Clock::System() {
  static const SystemClock clock;
  return clock;
}

std::optional<absl::Time> ParseTimestamp(std::string_view text) {
  constexpr size_t kDateLength = 10;
  constexpr std::array kFormats = {
      "%E4Y-%m-%d%ET%H:%M:%E*S%Ez", "%E4Y-%m-%d%ET%H:%M:%E*S", "%E4Y-%m-%d",
      "%E4Y-%m-%d%ET%H:%M%Ez",      "%E4Y-%m-%d%ET%H:%M",      "%E4Y-%m-%d%ET%H:%M:%E*S %Ez",
  };
  // Requiring a leading digit also rejects Abseil's "infinite-future".
  if (text.size() < kDateLength || !absl::ascii_isdigit(text[0]) ||
      text.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  std::string spelling(text);
  if (spelling.size() > kDateLength && spelling[kDateLength] == ' ') spelling[kDateLength] = 'T';
  for (const char* format : kFormats) {
    absl::Time time;
    if (absl::ParseTime(format, spelling, &time, nullptr)) return time;
  }
  return std::nullopt;
}

std::string FormatTimestamp(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E6S%Ez", time, absl::UTCTimeZone());
}

std::string FormatRowTime(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%d %H:%M:%S", time, absl::UTCTimeZone());
}

std::string FormatInstant(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", absl::FromUnixMicros(absl::ToUnixMicros(time)),
                          absl::UTCTimeZone());
}

std::string FormatDay(absl::Time time) { return absl::FormatTime("%E4Y-%m-%d", time, absl::UTCTimeZone()); }

}  // namespace remora
