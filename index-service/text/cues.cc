#include "index-service/text/cues.h"

#include <re2/re2.h>

#include "common/utf8.h"
#include "index-service/text/patterns.h"

namespace remora::text {

Cues FindCues(std::string_view text) {
  static const LazyRE2 question = {R"(\?(?:\W|$)|？|؟)"};
  static const LazyRE2 time = {
      R"((?i)\b(?:yesterday|today|tonight|tomorrow|ago|since|recently|the other day|(?:19|20)\d\d|)"
      R"((?:mon|tues|wednes|thurs|fri|satur|sun)day|)"
      R"((?:last|next|this|past) (?:night|morning|week|weekend|month|year|spring|summer|autumn|fall|winter)|)"
      R"((?:\d+|an?|one|two|three|four|five|six|seven|eight|nine|ten|few|several|couple of) )"
      R"((?:minute|hour|day|week|month|year)s?)\b|昨日|今日|明日|[先来][週月]|去年|来年|昨天|今天|明天|\d[年月日])"};
  static const LazyRE2 change = {
      R"((?i)\b(?:now|no longer|any ?more|instead|rather than|as of|moved|switched|migrated|changed|replace[sd]|)"
      R"(renamed|supersede[sd]|deprecated|retired|reverted|raised|lowered|increased|reduced|bumped|upgraded|)"
      R"(updated|correction)\b|変更|移行|廃止|改为|改成|不再)"};
  // Any long text mentions some change. One that is about a change says so early.
  constexpr size_t kOpeningCharacters = 160;
  return {.asks = PartialMatch(text, question),
          .tells_time = PartialMatch(text, time),
          .tells_change = PartialMatch(utf8::Prefix(text, kOpeningCharacters), change)};
}

bool AsksWhen(std::string_view query) {
  static const LazyRE2 when = {
      R"((?i)^\W*(?:(?:since |until )?when|(?:for )?how long|(?:[io]n )?(?:what|which) (?:day|date|month|year))\b|)"
      R"(いつ|什么时候)"};
  return PartialMatch(query, when);
}

bool AsksAboutEarlier(std::string_view query) {
  static const LazyRE2 earlier = {
      R"((?i)\b(?:originally|previously|formerly|initially|at first|used to|use to|before)\b|以前|当初)"};
  return PartialMatch(query, earlier);
}

bool OpensWithQualifier(std::string_view text) {
  static const LazyRE2 qualifier = {
      R"((?i)^(?:(?:however|but|although|though|unless|except|instead|otherwise|actually|in fact|note that|)"
      R"(that said|only if|only when)\b|ただし|但し|しかし|なお|一方|ところが|但是|不过|然而|除非))"};
  return PartialMatch(text, qualifier);
}

}  // namespace remora::text
