#include <absl/time/civil_time.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "common/utf8.h"
#include "index-service/text/cues.h"
#include "index-service/text/literals.h"
#include "index-service/text/passages.h"
#include "index-service/text/periods.h"
#include "index-service/text/terms.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;

// The keys, with spaces between.
std::string Keys(std::string_view text) {
  std::string keys;
  ForEachTerm(text, [&](const Term& term) { keys.append(keys.empty() ? "" : " ").append(term.key); });
  return keys;
}

std::vector<std::string> KeyList(std::string_view text) {
  std::vector<std::string> keys;
  ForEachTerm(text, [&](const Term& term) { keys.emplace_back(term.key); });
  return keys;
}

std::string Repeat(std::string_view piece, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += piece;
  return text;
}

TEST(UnicodeTest, FoldUnifiesCaseWidthAndComposition) {
  EXPECT_EQ(Fold("MiXed"), "mixed");
  EXPECT_EQ(Fold("ＡＰＩ１ ｶﾞ Straße"), "api1 ガ strasse");
  EXPECT_EQ(Fold("E\u0301"), "é");
  EXPECT_EQ(Normalize("ＡＰＩ"), "API");
}

TEST(UnicodeTest, TheOtherScriptIsTheCommonestBesideLatin) {
  EXPECT_EQ(OtherScript("nginx 設定変更の手順"), Script::kJapanese);
  EXPECT_EQ(OtherScript("重启 nginx 服务器"), Script::kChinese);
  EXPECT_EQ(OtherScript("где лежит π"), Script::kCyrillic);
  EXPECT_EQ(OtherScript("გამარჯობა"), Script::kOther);
  EXPECT_EQ(OtherScript("plain"), Script::kOther);
}

TEST(UnicodeTest, LatinShareCountsLettersOnly) {
  EXPECT_EQ(LatinShare("déjà vu, 42!"), 1);
  EXPECT_EQ(LatinShare("db設定"), 0.5);
  EXPECT_EQ(LatinShare("404"), 1);
}

TEST(TermsTest, StemsWordsAndDropsStopWords) {
  EXPECT_EQ(Keys("The builds were failing."), "build fail");
  EXPECT_EQ(Keys("Nadia's tests won’t run"), "nadia test run");
  EXPECT_EQ(Keys("серверы"), Keys("Сервера"));
}

TEST(TermsTest, EachLanguageHasItsStopWords) {
  for (const char* text : {"Die ist für das nginx und mit dem redis", "¿Qué es el nginx y por qué con redis?",
                           "C'est le nginx qui est dans ce redis", "Il nginx che non è con il redis",
                           "O nginx não está com os redis", "Het is de nginx van een redis",
                           "Czy ten nginx nie ma w redis", "Это не nginx, а redis"}) {
    EXPECT_EQ(Keys(text), Keys("nginx redis")) << text;
  }
}

TEST(TermsTest, StopWordsOfOtherLanguagesStayWhereTheyMeanSomething) {
  EXPECT_EQ(Keys("die war man bin hat os net ci io com ui ai car jest"),
            "die war man bin hat os net ci io com ui ai car jest");
  EXPECT_EQ(Keys("das ist MIT und `bin` und die_hard"), "mit bin diehard die hard");
  EXPECT_EQ(Keys("ask Priya Das"), "ask priya das");
  EXPECT_EQ(Keys("und os"), "os");  // Which is Portuguese.
  EXPECT_EQ(KeyList("und " + Repeat("word ", 20) + "die").back(), "die");
}

TEST(TermsTest, TermsForAnyContextKeepTheStopWordsOfOtherLanguages) {
  std::vector<std::string> keys;
  ForEachTermInAnyContext("the die und", [&](const Term& term) { keys.emplace_back(term.key); });
  EXPECT_THAT(keys, ElementsAre("die", "und"));
}

TEST(TermsTest, AccentsThatPeopleLeaveOutDoNotCount) {
  EXPECT_EQ(Keys("Müller programmée Łódź smørbrød crème_brûlée καλημέρα ёлка"),
            Keys("muller programmee lodz smorbrod creme_brulee καλημερα елка"));
  EXPECT_EQ(Keys("thé"), "the");  // Which is no stop word.
  EXPECT_NE(Keys("йод"), Keys("иод"));
  EXPECT_NE(Keys("バス"), Keys("パス"));
  EXPECT_NE(Keys("कुल"), Keys("कल"));
}

TEST(TermsTest, IdentifiersAreKeptWholeAndInParts) {
  EXPECT_EQ(Keys("max_batch"), "maxbatch max batch");
  EXPECT_EQ(Keys("parseHTTPBody"), "parsehttpbodi pars http bodi");
  EXPECT_EQ(Keys("ui/tab_bar.ts"), "uitabbart ui tabbart tabbar tab bar ts");
  EXPECT_THAT(KeyList("std::span"), IsSupersetOf({"std", "span"}));
  EXPECT_EQ(Keys("URLs"), "url");
}

TEST(TermsTest, EveryCasingOfAnIdentifierHasTheSameTerms) {
  for (const char* casing :
       {"retryBudget", "RetryBudget", "RETRY_BUDGET", "--retry-budget", "_retry_budget_"}) {
    EXPECT_EQ(Keys(casing), Keys("retry_budget")) << casing;
  }
  EXPECT_EQ(Keys("ab712"), Keys("AB-712"));
}

TEST(TermsTest, PunctuationThatCarriesMeaningIsKept) {
  EXPECT_EQ(Keys("C++, C# and C"), "c++ c# c");
  EXPECT_EQ(Keys("1.10"), "1.10 1 10");
  EXPECT_EQ(Keys("9b1c44e0"), "9b1c44e0");
  EXPECT_EQ(Keys("wait...stop--go"), "wait stop go");
}

TEST(TermsTest, UnspacedScriptsBecomeBigrams) {
  EXPECT_EQ(Keys("重启nginx服务器"), "重启 nginx 服务 务器");
  EXPECT_EQ(Keys("ﾃﾞｰﾀ、猫"), "デー ータ 猫");
  EXPECT_EQ(Keys("서버를"), "서버 버를");
}

TEST(TermsTest, AnyMixOfCharactersGivesNonEmptyTermsInValidUtf8) {
  const std::vector<std::string> pieces = {"a", "B",      "7",      "_", ".",  "/",     "-", "'",
                                           "’", " ",      "+",      "#", "猫", "ー",    "É", "🐟",
                                           "ß", "\u0301", "\u200d", "ก", "\"", "\ufe0f"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (size_t n = random() % 12; n > 0; --n) text += pieces[random() % pieces.size()];
    for (const std::string& key : KeyList(text)) ASSERT_TRUE(!key.empty() && utf8::IsValid(key)) << text;
    for (const std::string& literal : Literals(text))
      ASSERT_TRUE(!literal.empty() && utf8::IsValid(literal)) << text;
  }
}

TEST(LiteralsTest, FindsIdentifiersAndQuotedPhrases) {
  EXPECT_THAT(Literals("is \"out of disk\" from OPS-17, lib/io.cc or --force? (ops-17)"),
              ElementsAre("out of disk", "OPS-17", "lib/io.cc", "--force"));
  EXPECT_THAT(Literals("「再起動」 and 'cold start' in useTheme"),
              ElementsAre("再起動", "cold start", "useTheme"));
}

TEST(LiteralsTest, ProseHasNone) {
  EXPECT_THAT(Literals("Ann's well-known talk, e.g. on the 3rd of May 2024 at 10:30, wasn't Bo's"),
              IsEmpty());
}

TEST(LiteralsTest, NamesAreCapitalsInsideASentence) {
  EXPECT_THAT(Names("Did Oona leave? Ask in Tartu"), ElementsAre("Oona", "Tartu"));
}

TEST(LiteralsTest, BareDropsTheFinalStopUnlessNothingElseIsLeft) {
  EXPECT_EQ(Bare(" otter ?! "), "otter");
  EXPECT_EQ(Bare("猫？"), "猫");
  EXPECT_EQ(Bare("?"), "?");
}

TEST(LiteralsTest, AnchorsBindOnlyAtSpacedWords) {
  EXPECT_TRUE(Contains("start", "art", Anchor::kAnywhere));
  EXPECT_FALSE(Contains("start", "art", Anchor::kWordStart));
  EXPECT_TRUE(Contains("start, artist", "art", Anchor::kWordStart));
  EXPECT_FALSE(Contains("artist", "art", Anchor::kWholeWord));
  EXPECT_TRUE(Contains("a9%b", "%", Anchor::kWholeWord));
  EXPECT_TRUE(Contains("黒猫です", "猫", Anchor::kWholeWord));
}

TEST(CuesTest, RecognisesQuestionsTimesAndChanges) {
  EXPECT_TRUE(FindCues("Did it pass? I hope so").asks);
  EXPECT_FALSE(FindCues("GET /find?q=1").asks);
  EXPECT_TRUE(FindCues("It broke two weeks ago").tells_time);
  EXPECT_FALSE(FindCues("It broke at last").tells_time);
  EXPECT_TRUE(FindCues("We no longer sign builds").tells_change);
  EXPECT_FALSE(FindCues("We know the signer").tells_change);
  EXPECT_FALSE(FindCues(Repeat("A long account. ", 20) + "Then I moved my chair.").tells_change);
}

TEST(CuesTest, RecognisesWhatAQueryAsks) {
  EXPECT_TRUE(AsksWhen("When did it break?"));
  EXPECT_TRUE(AsksWhen("how long is the lease"));
  EXPECT_FALSE(AsksWhen("what happens when it breaks?"));
  EXPECT_TRUE(AsksAboutEarlier("which linter did we originally use"));
  EXPECT_FALSE(AsksAboutEarlier("which linter do we use"));
}

// The periods that `query` names on Wednesday 6 March 2024. A star marks one of any year.
std::string Periods(std::string_view query) {
  const auto format = [](Day day) {
    return absl::FormatCivilTime(absl::CivilDay(1970) + day.time_since_epoch().count());
  };
  std::string out;
  for (const Period& period :
       NamedPeriods(query, absl::FromCivil(absl::CivilHour(2024, 3, 6, 23), absl::UTCTimeZone()))) {
    out += period.yearly
               ? fmt::format("[*{} *{}]", format(period.first).substr(4), format(period.last).substr(4))
               : fmt::format("[{} {}]", format(period.first), format(period.last));
  }
  return out;
}

TEST(PeriodsTest, ReadsCalendarDates) {
  for (const char* day :
       {"on 2021-09-04?", "4 September, 2021", "Sept. 4th 2021", "the 4th of sep 2021", "2021年9月4日"}) {
    EXPECT_EQ(Periods(day), "[2021-09-04 2021-09-04]") << day;
  }
  EXPECT_EQ(Periods("in February 2020"), "[2020-02-01 2020-02-29]");
  EXPECT_EQ(Periods("during 2019"), "[2019-01-01 2019-12-31]");
  EXPECT_EQ(Periods("on 29 Feb or in May"), "[*-02-29 *-02-29][*-05-01 *-05-31]");
}

TEST(PeriodsTest, CountsFromNow) {
  EXPECT_EQ(Periods("yesterday"), "[2024-03-05 2024-03-05]");
  EXPECT_EQ(Periods("six days ago"), "[2024-02-29 2024-02-29]");
  EXPECT_EQ(Periods("last week"), "[2024-02-26 2024-03-03]");
  EXPECT_EQ(Periods("3 months ago"), "[2023-12-01 2023-12-31]");
  EXPECT_EQ(Periods("this year"), "[2024-01-01 2024-12-31]");
}

TEST(PeriodsTest, IgnoresWhatOnlyLooksLikeADate) {
  EXPECT_EQ(Periods("may I march to port 2049 in marble 3 on 2023-02-30"), "");
}

TEST(PeriodsTest, APeriodWithoutAYearHoldsThoseDaysOfEveryYear) {
  const Period june = NamedPeriods("in June", absl::UnixEpoch()).at(0);
  EXPECT_TRUE(june.Contains(Day(std::chrono::year(2031) / 6 / 30)));
  EXPECT_FALSE(june.Contains(Day(std::chrono::year(2031) / 7 / 1)));
}

TEST(PassagesTest, AShortTextHasNone) { EXPECT_THAT(Passages(Repeat("A sentence. ", 40)), IsEmpty()); }

TEST(PassagesTest, CutsAfterSentences) {
  for (const std::string_view sentence : {"See io.cc for the 3.5 rule. ", "設定を見直してから再起動する。"}) {
    const std::string text = Repeat(sentence, 60);
    const std::vector<std::string_view> passages = Passages(text);
    EXPECT_GT(passages.size(), 3);
    for (const std::string_view passage : passages)
      EXPECT_TRUE(passage.ends_with(utf8::Trim(sentence))) << passage;
  }
}

TEST(PassagesTest, LosesNothingAndSplitsNoCharacter) {
  const std::string text = "x" + Repeat("猫", 700);
  std::string joined;
  for (const std::string_view passage : Passages(text)) {
    EXPECT_TRUE(utf8::IsValid(passage));
    EXPECT_LT(passage.size(), 400);
    joined += passage;
  }
  EXPECT_EQ(joined, text);
}

}  // namespace
}  // namespace remora::text
