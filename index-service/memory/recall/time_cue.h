// A caller's belief about when something happened. It is a hint and never a filter.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "index-service/memory/recall/recalled.h"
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

struct CueReport {
  std::string_view ignored;  // Why, if it was.
  std::optional<search::Interval> period;
  Certainty certainty = Certainty::kSure;
  bool revised = false;  // The period held no match, so the certainty was lowered a step.
  size_t moved = 0;      // Rows that rose within the limit,
  size_t seated = 0;     // and rows that rose from beyond it.
};

// Searches all rows, and also returns the best of `period` if there is one. `what` names the pass in a trace.
using PeriodSearch = absl::FunctionRef<absl::StatusOr<search::Ranking>(std::optional<search::Interval> period,
                                                                       std::string_view what)>;

// Searches with the period that `cue` names among rows that date from `span`, and once more with a wider one
// if that holds no match. Fills in `report`.
absl::StatusOr<search::Ranking> SearchWithCue(const TimeCue& cue, search::Interval span, absl::Time now,
                                              PeriodSearch run_search, CueReport& report);

// Gives the rows of the report's period their `cue_rank`, unless the cue was ignored.
void MarkCued(const CueReport& report, std::vector<Recalled>& rows);

// Raises the marked rows to every second, third or fourth place, as the report's certainty says, and counts
// them in it. Returns those that came from beyond the limit.
std::vector<RecordRef> RaiseCued(size_t limit, std::vector<Recalled>& rows, CueReport& report);

}  // namespace remora::memory
