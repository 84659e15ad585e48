#include "index-service/text/periods.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

namespace chrono = std::chrono;

// Yearly periods are kept in a leap year, which has every day.
constexpr chrono::year kAnyYear{2000};

// The named groups of one match of a pattern.
struct Fields {
  std::string year;
  std::string month;
  std::string day;
  std::string count;
  std::string unit;
};

// The ways to write a period, the more specific first: each takes its matches out of the text.
const std::vector<const RE2*>& Patterns() {
  static const auto* const patterns = [] {
    auto* compiled = new std::vector<const RE2*>;
    for (const char* pattern : {
             R"(\b{Y}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?))",
             R"((?:{Y}年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?)",
             R"(\b{D} (?:of )?{M}(?:,? ?{Y})?\b)",
             R"(\b{M}\.? (?:the )?{D}(?:,? ?{Y})?\b)",
             R"(\b{M},? (?:of )?{Y}\b)",
             // Alone, "may" and "march" are verbs, and a number could be a port.
             R"(\b(?:in|of|during|last|this|early|late|mid|from|around)[ -]{M}\b)",
             R"(\b(?:in|of|during|around|spring|summer|autumn|fall|winter) {Y}\b)",
             R"({Y}年)",
             R"(\b(?P<count>\d{1,3}|a|one|two|three|four|five|six) (?P<unit>day|week|month|year)s? ago\b)",
             R"(\b(?P<count>this|last) (?P<unit>week|month|year)\b)",
             R"((?P<count>\btoday\b|\byesterday\b|今日|今天|昨日|昨天))",
         }) {
      compiled->push_back(new RE2(absl::StrReplaceAll(
          pattern, {{"{Y}", R"((?P<year>(?:19|20)\d\d))"},
                    {"{D}", R"((?P<day>\d\d?)(?:st|nd|rd|th)?)"},
                    {"{M}",
                     "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
                     "sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"}})));
    }
    return compiled;
  }();
  return *patterns;
}

// Finds `pattern` from `position` on, blanks the match and steps past it.
std::optional<Fields> TakeMatch(const RE2& pattern, std::string& text, size_t& position) {
  std::array<re2::StringPiece, 4> groups;
  if (!pattern.Match(text, position, text.size(), RE2::UNANCHORED, groups.data(), groups.size()))
    return std::nullopt;
  const auto group = [&](const char* name) {
    const auto found = pattern.NamedCapturingGroups().find(name);
    return found == pattern.NamedCapturingGroups().end() ? std::string()
                                                         : std::string(groups.at(found->second));
  };
  Fields fields{group("year"), group("month"), group("day"), group("count"), group("unit")};
  const auto start = static_cast<size_t>(groups[0].data() - text.data());
  text.replace(start, groups[0].size(), groups[0].size(), ' ');
  position = start + groups[0].size();
  return fields;
}

// Digits, or a word that the patterns allow in their place.
int Number(const std::string& field) {
  static constexpr std::array<std::pair<std::string_view, int>, 25> kWords = {{
      {"jan", 1},   {"feb", 2},  {"mar", 3},  {"apr", 4},       {"may", 5},  {"jun", 6},  {"jul", 7},
      {"aug", 8},   {"sep", 9},  {"oct", 10}, {"nov", 11},      {"dec", 12}, {"one", 1},  {"two", 2},
      {"three", 3}, {"four", 4}, {"five", 5}, {"six", 6},       {"a", 1},    {"last", 1}, {"this", 0},
      {"today", 0}, {"今", 0},   {"昨", 1},   {"yesterday", 1},
  }};
  if (int number = 0; absl::SimpleAtoi(field, &number)) return number;
  const auto* word = std::ranges::find_if(kWords, [&](const auto& w) { return field.starts_with(w.first); });
  return word == kWords.end() ? 0 : word->second;
}

Period WholeMonth(chrono::year_month month) { return {Day(month / 1), Day(month / chrono::last)}; }

Period WholeYear(chrono::year year) { return {Day(year / 1 / 1), Day(year / 12 / 31)}; }

std::optional<Period> CalendarPeriod(const Fields& fields) {
  const chrono::year year = fields.year.empty() ? kAnyYear : chrono::year(Number(fields.year));
  if (fields.month.empty()) return WholeYear(year);
  const chrono::year_month_day date =
      year / Number(fields.month) / (fields.day.empty() ? 1 : Number(fields.day));
  if (!date.ok()) return std::nullopt;
  Period period = fields.day.empty() ? WholeMonth(year / date.month()) : Period{Day(date), Day(date)};
  period.yearly = fields.year.empty();
  return period;
}

Period RelativePeriod(const Fields& fields, Day today) {
  const int count = Number(fields.count);
  const chrono::year_month_day date(today);
  if (fields.unit == "year") return WholeYear(date.year() - chrono::years(count));
  if (fields.unit == "month") return WholeMonth(date.year() / date.month() - chrono::months(count));
  if (fields.unit == "week") {
    const Day monday = today - (chrono::weekday(today) - chrono::Monday) - chrono::weeks(count);
    return {monday, monday + chrono::days(6)};
  }
  return {today - chrono::days(count), today - chrono::days(count)};
}

std::optional<Period> PeriodOf(const Fields& fields, absl::Time now) {
  return fields.count.empty() ? CalendarPeriod(fields) : RelativePeriod(fields, DayOf(now));
}

}  // namespace

Day DayOf(absl::Time time) {
  // The calendar types cannot hold an infinite time.
  constexpr int64_t kFarthestSeconds = int64_t{20'000} * 365 * 24 * 3600;
  const int64_t seconds = std::clamp(absl::ToUnixSeconds(time), -kFarthestSeconds, kFarthestSeconds);
  return chrono::floor<chrono::days>(chrono::sys_seconds(chrono::seconds(seconds)));
}

bool Period::Contains(Day day) const {
  if (yearly) {
    const chrono::year_month_day date(day);
    day = Day(kAnyYear / date.month() / date.day());
  }
  return first <= day && day <= last;
}

std::vector<Period> NamedPeriods(std::string_view query, absl::Time now) {
  // Every row is tested against each, and a text with more than this is a log, not a question.
  constexpr size_t kMostPeriods = 8;
  std::string text = Fold(query);
  std::vector<Period> periods;
  for (const RE2* pattern : Patterns()) {
    size_t position = 0;
    while (periods.size() < kMostPeriods) {
      const std::optional<Fields> fields = TakeMatch(*pattern, text, position);
      if (!fields) break;
      if (const std::optional<Period> period = PeriodOf(*fields, now)) periods.push_back(*period);
    }
  }
  return periods;
}

std::optional<Period> ExactPeriod(std::string folded, absl::Time now) {
  for (const RE2* pattern : Patterns()) {
    if (!RE2::FullMatch(folded, *pattern)) continue;
    size_t position = 0;
    const std::optional<Fields> fields = TakeMatch(*pattern, folded, position);
    return fields ? PeriodOf(*fields, now) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace remora::text
