// The times that callers gave their records.
#include <algorithm>

#include "index-service/memory/health/checks.h"

namespace remora::health {
namespace {

using storage::Connection;
using storage::Episode;
using storage::Memory;

std::string InUtc(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*S%Ez", time, absl::UTCTimeZone());
}

std::string CreationOf(const storage::Record& record) {
  return InUtc(absl::FromUnixSeconds(absl::ToUnixSeconds(record.created)));
}

// The times of a record, which may be const.
template <typename Record>
auto TimesOf(Record& record) {
  if constexpr (Record::kKind == RecordKind::kMemory) {
    return std::vector{&record.timestamp};
  } else {
    std::vector<decltype(&*record.start_time)> times;
    if (record.start_time) times.push_back(&*record.start_time);
    if (record.end_time) times.push_back(&*record.end_time);
    return times;
  }
}

// Nullopt for a time that is in order. Otherwise what it should be, or "" if that is not known.
using Correction =
    absl::FunctionRef<std::optional<std::string>(const storage::Record&, const std::string& time)>;

template <typename Kind>
Verdict<Kind> Correct(const Kind& record, Correction correct) {
  Verdict<Kind> verdict;
  const auto times = TimesOf(record);
  for (size_t i = 0; i < times.size(); ++i) {
    const std::optional<std::string> better = correct(record, *times[i]);
    if (better && verdict.sound()) verdict = Verdict<Kind>::Unrepairable();
    if (!better || better->empty()) continue;
    if (!verdict.rewritten) verdict = Verdict<Kind>::Rewrite(record);
    *TimesOf(*verdict.rewritten)[i] = *better;
  }
  return verdict;
}

absl::Status Unreadable(Inspection& inspection, Issues& issues) {
  const auto judge = [](Connection& /*connection*/, const Memory& memory) {
    return Correct(memory, [](const storage::Record& record, const std::string& time) {
      return time.empty() || ParseTimestamp(time) ? std::nullopt : std::optional(CreationOf(record));
    });
  };
  return SweepAndReport<Memory>(inspection, judge, "", issues);
}

template <typename Kind>
absl::Status InTheFuture(Inspection& inspection, Issues& issues) {
  const absl::Time limit =
      inspection.core().now() + absl::Seconds(inspection.settings().future_timestamp_skew_seconds);
  const auto correct = [&](const storage::Record& record,
                           const std::string& time) -> std::optional<std::string> {
    if (ParseTimestamp(time) <= limit) return std::nullopt;
    return record.created <= limit ? CreationOf(record) : "";
  };
  const auto judge = [&](Connection& /*connection*/, const Kind& record) { return Correct(record, correct); };
  return SweepAndReport<Kind>(inspection, judge,
                              "created_at is in the future too. Check this machine's clock.", issues);
}

absl::Status MissingStart(Inspection& inspection, Issues& issues) {
  const auto judge = [](Connection& /*connection*/, const Episode& episode) {
    if (!episode.start_time.value_or("").empty()) return Verdict<Episode>::Sound();
    Episode dated = episode;
    const std::optional<absl::Time> end = ParseTimestamp(episode.end_time.value_or(""));
    dated.start_time = end && *end < episode.created ? InUtc(*end) : CreationOf(episode);
    return Verdict<Episode>::Rewrite(std::move(dated));
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Episode>(judge));
  Report(tally, "", {.hint = "An episode takes its times from the timestamps in its history."}, issues);
  return absl::OkStatus();
}

enum class Zone : uint8_t { kUnreadable, kNone, kUtc, kOther };

Zone ZoneOf(std::string_view time) {
  constexpr size_t kDateLength = 10;
  if (!ParseTimestamp(time)) return Zone::kUnreadable;
  const size_t zone = time.find_first_of("+-Zz", kDateLength);
  if (zone == std::string_view::npos) return Zone::kNone;
  return time.find_first_of("123456789", zone) == std::string_view::npos ? Zone::kUtc : Zone::kOther;
}

// A time without a zone may be local, so it is left alone, unless it is a copy of `created_at`.
template <typename Kind>
absl::Status MixedZones(Inspection& inspection, Issues& issues) {
  const auto correct = [](const storage::Record& record,
                          const std::string& time) -> std::optional<std::string> {
    const Zone zone = ZoneOf(time);
    if (zone == Zone::kOther || (zone == Zone::kNone && time == record.created_at))
      return InUtc(*ParseTimestamp(time));
    return zone == Zone::kNone ? std::optional<std::string>("") : std::nullopt;
  };
  const auto judge = [&](Connection& /*connection*/, const Kind& record) { return Correct(record, correct); };
  std::array<int64_t, 4> counts{};
  const auto count = [&counts](Zone zone) -> int64_t& { return counts.at(static_cast<size_t>(zone)); };
  const auto observe = [&](Connection& /*connection*/, const Kind& record, const Verdict<Kind>& /*verdict*/) {
    for (const std::string* time : TimesOf(record)) ++count(ZoneOf(*time));
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Kind>(judge, observe));
  if (count(Zone::kUtc) + count(Zone::kOther) + tally.repairable == 0) return absl::OkStatus();
  Facts facts = {{"utc", count(Zone::kUtc)}, {"aware", count(Zone::kOther)}, {"naive", count(Zone::kNone)}};
  if (inspection.fix()) facts.Add("normalized", tally.repaired);
  if (const int64_t naive = tally.found - tally.repairable - tally.locked; naive > 0)
    facts.Add("unfixable_naive", naive);
  Report(tally, "A time without a zone is read as UTC. It may be local, so it is not rewritten.",
         {.facts = std::move(facts)}, issues);
  return absl::OkStatus();
}

}  // namespace

std::span<const Check> TimeChecks() {
  static constexpr std::array kChecks = {
      Check{"invalid_timestamp", Severity::kWarn, Unreadable},
      Check{"future_timestamp", Severity::kWarn, InTheFuture<Memory>},
      Check{"timestamp_format_drift", Severity::kWarn, MixedZones<Memory>},
      Check{"future_episode_timestamp", Severity::kWarn, InTheFuture<Episode>},
      Check{"missing_episode_start_time", Severity::kInfo, MissingStart},
      Check{"episode_timestamp_format_drift", Severity::kWarn, MixedZones<Episode>},
  };
  return kChecks;
}

}  // namespace remora::health
