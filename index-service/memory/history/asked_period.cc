#include "index-service/memory/history/asked_period.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <string>

#include "index-service/text/patterns.h"
#include "index-service/text/unicode.h"

namespace remora::history {
namespace {

using std::chrono::days;
using text::Day;
using text::Period;

constexpr size_t kLongestAskedBytes = 160;
constexpr const char* kWeekdayNames = "(mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|r|rs|rsday|urday)?";

// The latest such day, up to and including `day`.
Day LatestWeekday(std::string_view name, Day day) {
  const size_t number = std::string_view("sun mon tue wed thu fri sat").find(name) / 4;
  return day - (std::chrono::weekday(day) - std::chrono::weekday(static_cast<unsigned>(number)));
}

std::optional<Period> ByWeekday(const std::string& words, Day today) {
  static const RE2* const plain = new RE2(std::string("(last |past |this past |this )?") + kWeekdayNames);
  static const RE2* const in_last_week =
      new RE2(std::string(kWeekdayNames) + " (?:of )?last week|last week (?:on )?" + kWeekdayNames);
  static const LazyRE2 weekend = {"(?:last|past|this past|this|(?:over|on|at) the) weekend"};
  std::string first;
  std::string second;
  const Day yesterday = today - days(1);
  // By themselves, "sun" and "sat" are other words.
  if (RE2::FullMatch(words, *plain, &first, &second) && (!first.empty() || words.ends_with("day"))) {
    const Day day = LatestWeekday(second, first.empty() || first == "this " ? today : yesterday);
    return Period{day, day};
  }
  if (RE2::FullMatch(words, *in_last_week, &first, &second)) {
    const Day day = LatestWeekday(first + second, LatestWeekday("sun", yesterday));
    return Period{day, day};
  }
  if (!text::FullMatch(words, weekend)) return std::nullopt;
  const Day saturday =
      words.starts_with("last") ? LatestWeekday("sun", yesterday) - days(1) : LatestWeekday("sat", today);
  return Period{saturday, saturday + days(1)};
}

// "the last 3 days", "the past week".
std::optional<Period> UpToToday(const std::string& words, Day today) {
  static const LazyRE2 counted = {R"((?:last|past) ([1-9]\d{0,2}) (day|week|month)s?)"};
  static const LazyRE2 single = {"past (week|month)"};
  int count = 1;
  std::string unit;
  if (!RE2::FullMatch(words, *counted, &count, &unit) && !RE2::FullMatch(words, *single, &unit))
    return std::nullopt;
  if (unit == "week") count *= 7;
  if (unit == "month") count *= 30;
  return Period{today - days(count - 1), today};
}

// Its latest occurrence that has begun by `limit`.
Period InLatestYear(const Period& yearly, Day limit) {
  const std::chrono::year_month_day start(yearly.first);
  for (std::chrono::year year = std::chrono::year_month_day(limit).year();; --year) {
    const std::chrono::year_month_day first = year / start.month() / start.day();
    if (!first.ok() || Day(first) > limit) continue;
    return {Day(first),
            yearly.first == yearly.last ? Day(first) : Day(year / start.month() / std::chrono::last)};
  }
}

// In the spellings that ExactPeriod reads.
std::string Respelt(std::string words) {
  static const RE2* const weekday_before_date =
      new RE2(std::string("^") + kWeekdayNames + R"( (?:the )?(.*\d))");
  static const LazyRE2 dotted = {R"(^(\d\d?)\.(\d\d?)\.(\d{4})$)"};
  static const LazyRE2 numbered_month = {R"(^(\d{4})-(\d\d)$)"};
  static const LazyRE2 two_days_ago = {"^day before yesterday$"};
  static const LazyRE2 part_of_today = {"^(?:this (?:morning|afternoon|evening)|tonight|earlier today)$"};
  static const LazyRE2 last_night = {"^last night$"};
  static const LazyRE2 part_of_day = {" (?:morning|afternoon|evening|night)$"};
  RE2::Replace(&words, *part_of_today, "today");
  RE2::Replace(&words, *last_night, "yesterday");
  RE2::Replace(&words, *part_of_day, "");
  RE2::Replace(&words, *two_days_ago, "2 days ago");
  RE2::Replace(&words, *weekday_before_date, R"(\2)");
  RE2::Replace(&words, *dotted, R"(\3-\2-\1)");
  RE2::Replace(&words, *numbered_month, R"(\1年\2月)");
  return words;
}

std::optional<Period> PastPeriod(const std::string& words, bool follows_preposition, absl::Time now) {
  const Day today = text::DayOf(now);
  if (const std::optional<Period> period = ByWeekday(words, today)) return period;
  if (const std::optional<Period> period = UpToToday(words, today)) return period;
  std::optional<Period> period = text::ExactPeriod(words, now);
  if (!period && follows_preposition) period = text::ExactPeriod("in " + words, now);
  if (!period || !period->yearly) return period;
  const Period latest = InLatestYear(*period, today);
  const bool is_earlier = words.starts_with("last ") && latest.Contains(today);
  return is_earlier ? InLatestYear(*period, latest.first - days(1)) : latest;
}

}  // namespace

std::optional<AskedPeriod> PeriodAskedFor(std::string_view text, absl::Time now) {
  static const LazyRE2 marks = {R"([?!,:;"'’。]+|\.(?:\s|$))"};
  static const LazyRE2 opening = {
      "^(?:what|which|s|did|do|done|doing|was|were|have|has|had|been|we|ve|i|you|me|us|our|my|the|a|all|any|"
      "anything|everything|work|worked|working|on|in|of|at|from|for|since|during|over|about|up|to|get|got|"
      "happen|happened|talk|talked|talking|discuss|discussed|conversations?|sessions?|chats?|activity|"
      "history|show|list|tell|give|remind|remember|recall|recap|summary|summari[sz]e|can|could|please|so|"
      "hey) "};
  static const LazyRE2 closing = {
      "(?: (?:again|please|s|conversations?|sessions?|chats?|work|activity|summary|recap))+$"};
  static const LazyRE2 asks = {
      R"(\b(?:what|which)\b.*\b(?:did|was|were|been|done|worked|happened|talked|discussed)\b|\b(?:recap|summary|summari[sz]e)\b)"};
  static const LazyRE2 preposition = {"^(?:in|during|from|since) "};
  if (text.size() > kLongestAskedBytes) return std::nullopt;
  std::string words = text::Fold(text);
  RE2::GlobalReplace(&words, *marks, " ");
  absl::RemoveExtraAsciiWhitespace(&words);
  const bool is_question = text::PartialMatch(words, asks);
  RE2::Replace(&words, *closing, "");
  // One word at a time, since "a" opens both "a recap of today" and "a week ago".
  bool is_open = false;
  for (bool follows_preposition = false;;) {
    if (const std::optional<Period> period = PastPeriod(Respelt(words), follows_preposition, now))
      return AskedPeriod{period->first, is_open ? text::DayOf(now) : period->last, is_question};
    is_open = is_open || words.starts_with("since ");
    follows_preposition = text::PartialMatch(words, preposition);
    if (!RE2::Replace(&words, *opening, "")) return std::nullopt;
  }
}

}  // namespace remora::history
