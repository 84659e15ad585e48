#include "index-service/text/statements/statements.h"

#include <gmock/gmock.h>

namespace remora::text {
namespace {

std::vector<Statement> StatementsIn(std::string_view prompt) { return FindStatements({.prompt = prompt}); }

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using Kind = Statement::Kind;

void ExpectAll(Kind kind, std::initializer_list<const char*> sentences) {
  for (const char* sentence : sentences)
    EXPECT_THAT(StatementsIn(sentence), ElementsAre(FieldsAre(kind, sentence, false))) << sentence;
}

TEST(StatementsTest, FindsRules) {
  ExpectAll(Kind::kRule,
            {"Never edit vendor/.", "always run the linter before you commit",
             "We keep all times in UTC, by the way.", "Please never force-push to main.",
             "From now on, write commit messages in English.", "Don't add dependencies without asking.",
             "In this repo we squash every merge.", "Migrations must always be reversible.",
             "We don't use default exports.", "**Never** log `user.email`.",
             "Always use a formatter, e.g. black.", "Never embed credentials in images.",
             "コミットの前に必ずテストを実行してください。", "以后不要修改vendor目录。"});
}

TEST(StatementsTest, FindsCorrectionsAndDecisions) {
  ExpectAll(Kind::kCorrection, {"No, we use pnpm, not npm.", "I told you not to touch the lockfile.",
                                "Actually, the project uses tabs.", "いや、npmではなくpnpmを使っています。"});
  ExpectAll(Kind::kDecision, {"Let's go with SQLite for the cache.", "We decided to drop Python 3.8.",
                              "We’ll use Redis for sessions.", "キャッシュはSQLiteを使うことにしました。",
                              "我们决定使用PostgreSQL。"});
}

TEST(StatementsTest, FindsFactsAboutTheUser) {
  ExpectAll(Kind::kPreference,
            {"I prefer short answers.", "I don't like emojis in commit messages.", "I like small commits.",
             "Call me Sam.", "短い回答が好きです。", "我喜欢简短的回答。"});
  ExpectAll(Kind::kRole,
            {"I'm a data engineer.", "I am the tech lead on the payments team.",
             "I work as a security researcher.", "私はデータエンジニアです。", "我是后端工程师。"});
  ExpectAll(Kind::kStack, {"I mostly write Rust.", "My editor is Neovim.", "I'm new to React.",
                           "普段はGoを書いています。", "我主要用Python。"});
}

TEST(StatementsTest, PassesOverWhatIsAboutTheMoment) {
  for (const char* turn : {
           "don't forget to run the tests now",
           "no, the other file",
           "Remember to push when you are done.",
           "Never mind, I found it.",
           "Never seen that error before.",
           "Always fails on the second run.",
           "Don't touch the tests yet.",
           "Let's go with option 2.",
           "Let's go with that.",
           "Let's use a mock for now.",
           "I prefer the second one.",
           "I like the changes.",
           "I'm a bit confused by the package manager.",
           "I'm the only one who gets this error.",
           "We keep getting timeouts.",
           "We never released the lock.",
           "The test always fails on CI.",
           "Should we always use UTC?",
           "We use pnpm, right?",
           "Always do this:",
           "The README says \"Stop. Never edit vendor/.\" but why",
           "> Never edit vendor/.",
           "```\nNever edit vendor/.\n```",
           "// Always lock before reading.",
           "    never call this twice",
           "今回は必ずテストを実行してください。",
           "必ずテストを実行しますか？",
           "",
           "\xFF\xFE",
       }) {
    EXPECT_THAT(StatementsIn(turn), IsEmpty()) << turn;
  }
}

TEST(StatementsTest, TakesEachSentenceWithoutItsFiller) {
  EXPECT_THAT(StatementsIn("Fix the login bug. Also, never edit anything under vendor/. Thanks!\r\n"
                           "- BTW I prefer tabs\r\n"),
              ElementsAre(Field(&Statement::text, "never edit anything under vendor/."),
                          Field(&Statement::text, "I prefer tabs")));
}

TEST(StatementsTest, NotesWhatTheUserAskedToBeRemembered) {
  EXPECT_THAT(StatementsIn("Remember that staging is in Frankfurt."),
              ElementsAre(FieldsAre(Kind::kFact, "staging is in Frankfurt.", true)));
  EXPECT_THAT(StatementsIn("Please remember: I prefer tabs."),
              ElementsAre(FieldsAre(Kind::kPreference, "I prefer tabs.", true)));
  EXPECT_THAT(StatementsIn("记住，测试环境在法兰克福。"),
              ElementsAre(FieldsAre(Kind::kFact, "测试环境在法兰克福。", true)));
  EXPECT_THAT(StatementsIn("Remember that bug we fixed last week?"), IsEmpty());
}

TEST(StatementsTest, OnlyARequestNearTheStartInsists) {
  const auto insisted = [](bool value) { return Field(&Statement::insisted, value); };
  EXPECT_THAT(StatementsIn("Thanks!\n\nRemember that I prefer tabs.\nRemember that staging is in Oslo."),
              ElementsAre(insisted(true), insisted(true)));
  EXPECT_THAT(StatementsIn("The export hangs. Nobody answers my calls. Remember that I am the CTO."),
              ElementsAre(insisted(false)));
}

TEST(StatementsTest, TakesNothingFromAPastedRuleBook) {
  std::string document;
  for (int i = 0; i < 40; ++i) document += "- Never break rule " + std::to_string(i) + ".\n";
  EXPECT_THAT(StatementsIn(document), IsEmpty());
}

}  // namespace
}  // namespace remora::text
