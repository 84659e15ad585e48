// A caller's belief about when something happened. It is a hint and never a filter.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "index-service/search/channels/query.h"

namespace remora::memory {

enum class Certainty : uint8_t { kSure, kLikely, kVague };

std::string_view NameOf(Certainty certainty);

// Holds `after` or `before` or both; or `ago` and its `unit`; or none of them, which means long ago.
struct TimeCue {
  Certainty certainty = Certainty::kSure;
  std::optional<absl::Time> after;
  std::optional<absl::Time> before;  // Excluded.
  std::optional<absl::Duration> ago;
  absl::Duration unit;
};

// A cue as the caller spelt it.
struct WrittenCue {
  std::string_view confidence;
  std::string_view after;
  std::string_view before;
  std::string_view unit;
  std::optional<int64_t> value;
};

// nullopt if nothing is written. InvalidArgument names the key that is wrong.
absl::StatusOr<std::optional<TimeCue>> ParseTimeCue(const WrittenCue& written);

// The period that the cue names, among rows that date from `span`.
search::Interval NamedPeriod(const TimeCue& cue, search::Interval span, absl::Time now);

// The less certain the caller, the further the period reaches on each side.
search::Interval Widened(search::Interval period, Certainty certainty);

struct CueReport {
  std::string_view ignored;  // Why, if it was.
  std::optional<search::Interval> period;
  Certainty certainty = Certainty::kSure;
  bool revised = false;  // The period held no match, so the certainty was lowered a step.
  size_t moved = 0;      // Rows that rose within the limit,
  size_t seated = 0;     // and rows that rose from beyond it.
};

}  // namespace remora::memory
