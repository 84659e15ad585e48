#include "index-service/memory/recall/time_cue.h"

#include <algorithm>
#include <array>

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

search::Interval Widened(search::Interval period, Certainty certainty) {
  const absl::Duration margin = period.length() * static_cast<int>(certainty) / 2;
  return {period.start - margin, period.end + margin};
}

}  // namespace remora::memory
