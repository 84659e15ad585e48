#include "index-service/text/statements/statements.h"

#include <absl/time/clock.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "embed-client/embedder.h"

namespace remora::text {
namespace {

using ::testing::_;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Kind = Statement::Kind;
using Texts = std::span<const std::string>;
using Vectors = std::vector<std::vector<float>>;

constexpr std::string_view kDefaultModel = "sentence-transformers/all-MiniLM-L6-v2";
constexpr std::string_view kReply = "I have made the change.";

Vectors EmbedByDefaultModel(Texts texts) {
  static embed::Embedder* const embedder = [] {
    const char* models = std::getenv("REMORA_TEST_MODELS");  // NOLINT(concurrency-mt-unsafe): none is set.
    auto made = embed::MakeEmbedder({.mode = embed::Mode::kLocal,
                                     .local_model = std::string(kDefaultModel),
                                     .models_folder = models == nullptr ? "build/models" : models,
                                     .hub_url = "no hub"});
    while (made->state().phase == embed::EmbedderState::Phase::kPreparing)
      absl::SleepFor(absl::Milliseconds(10));
    return made.release();
  }();
  const auto made = embedder->Embed(texts, embed::Purpose::kDocument, absl::InfiniteFuture());
  EXPECT_TRUE(made.ok()) << "set REMORA_TEST_MODELS, or run scripts/test: " << made.status();
  return made.ok() ? made->vectors : Vectors();
}

auto Text(std::string_view text) { return Field(&Statement::text, text); }

// The parameter says whether the default model is at hand.
class StatementsTest : public ::testing::TestWithParam<bool> {
 protected:
  static std::vector<Statement> StatementsIn(std::string_view prompt, std::string_view reply = {}) {
    const Exchange exchange = {.reply = reply, .prompt = prompt};
    if (!GetParam()) return FindStatements(exchange);
    const auto embed = [](Texts texts) { return EmbedByDefaultModel(texts); };
    return FindStatements(exchange, {.name = kDefaultModel, .embed = embed});
  }

  static void ExpectAll(Kind kind, std::initializer_list<const char*> sentences) {
    for (const char* sentence : sentences)
      EXPECT_THAT(StatementsIn(sentence), ElementsAre(FieldsAre(kind, sentence, 1, false, _))) << sentence;
  }

  static std::vector<std::string> Missed(std::initializer_list<const char*> prompts) {
    std::vector<std::string> missed;
    for (const char* prompt : prompts) {
      if (StatementsIn(prompt, kReply).empty()) missed.emplace_back(prompt);
    }
    return missed;
  }
};

INSTANTIATE_TEST_SUITE_P(WithAndWithoutModel, StatementsTest, ::testing::Bool());

TEST_P(StatementsTest, FindsRules) {
  ExpectAll(Kind::kRule,
            {"Never edit vendor/.", "always run the linter before you commit",
             "We keep all times in UTC, by the way.", "Please never force-push to main.",
             "From now on, write commit messages in English.", "Don't add dependencies without asking.",
             "In this repo we squash every merge.", "Migrations must always be reversible.",
             "We don't use default exports.", "**Never** log `user.email`.",
             "Always use a formatter, e.g. black.", "Never embed credentials in images.",
             "コミットの前に必ずテストを実行してください。", "以后不要修改vendor目录。"});
}

TEST_P(StatementsTest, FindsCorrectionsAndDecisions) {
  ExpectAll(Kind::kCorrection, {"No, we use pnpm, not npm.", "I told you not to touch the lockfile.",
                                "Actually, the project uses tabs.", "いや、npmではなくpnpmを使っています。"});
  ExpectAll(Kind::kDecision, {"Let's go with SQLite for the cache.", "We decided to drop Python 3.8.",
                              "We’ll use Redis for sessions.", "キャッシュはSQLiteを使うことにしました。",
                              "我们决定使用PostgreSQL。"});
}

TEST_P(StatementsTest, FindsFactsAboutTheUser) {
  ExpectAll(Kind::kPreference,
            {"I prefer short answers.", "I don't like emojis in commit messages.", "I like small commits.",
             "Call me Sam.", "短い回答が好きです。", "我喜欢简短的回答。"});
  ExpectAll(Kind::kRole,
            {"I'm a data engineer.", "I am the tech lead on the payments team.",
             "I work as a security researcher.", "私はデータエンジニアです。", "我是后端工程师。"});
  ExpectAll(Kind::kStack, {"I mostly write Rust.", "My editor is Neovim.", "I'm new to React.",
                           "普段はGoを書いています。", "我主要用Python。"});
}

TEST_P(StatementsTest, PassesOverWhatIsAboutTheMoment) {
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
           "We'll go with #2, thanks",
           "Let's go with plan A then",
           "SELECT name, kind FROM records ORDER BY kind",
           "run(limit=2, always=None, exclude=[all])",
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

TEST_P(StatementsTest, TakesEachSentenceWithoutItsFiller) {
  EXPECT_THAT(StatementsIn("Fix the login bug. Also, never edit anything under vendor/. Thanks!\r\n"
                           "- BTW I prefer tabs\r\n"),
              ElementsAre(Field(&Statement::text, "never edit anything under vendor/."),
                          Field(&Statement::text, "I prefer tabs")));
}

TEST_P(StatementsTest, NotesWhatTheUserAskedToBeRemembered) {
  EXPECT_THAT(StatementsIn("Remember that staging is in Frankfurt."),
              ElementsAre(FieldsAre(Kind::kFact, "staging is in Frankfurt.", 1, true, _)));
  EXPECT_THAT(StatementsIn("Please remember: I prefer tabs."),
              ElementsAre(FieldsAre(Kind::kPreference, "I prefer tabs.", 1, true, _)));
  EXPECT_THAT(StatementsIn("Remember that we never rebase main."),
              ElementsAre(FieldsAre(Kind::kRule, "we never rebase main.", 1, true, true)));
  EXPECT_THAT(StatementsIn("记住，测试环境在法兰克福。"),
              ElementsAre(FieldsAre(Kind::kFact, "测试环境在法兰克福。", 1, true, _)));
  EXPECT_THAT(StatementsIn("Remember that bug we fixed last week?"), IsEmpty());
}

TEST_P(StatementsTest, OnlyARequestNearTheStartInsists) {
  const auto insisted = [](bool value) { return Field(&Statement::insisted, value); };
  EXPECT_THAT(StatementsIn("Thanks!\n\nRemember that I prefer tabs.\nRemember that staging is in Oslo."),
              ElementsAre(insisted(true), insisted(true)));
  EXPECT_THAT(StatementsIn("The export hangs. Nobody answers my calls. Remember that I am the CTO."),
              ElementsAre(insisted(false)));
}

TEST_P(StatementsTest, TakesNothingFromAPastedRuleBook) {
  std::string document;
  for (int i = 0; i < 40; ++i) document += "- Never break rule " + std::to_string(i) + ".\n";
  EXPECT_THAT(StatementsIn(document), IsEmpty());
}

TEST_P(StatementsTest, FindsPlainStatementsWithoutAFullStop) {
  ExpectAll(Kind::kRule, {"Always run the linter before committing"});
  ExpectAll(Kind::kCorrection, {"We use pnpm, not npm"});
  ExpectAll(Kind::kDecision, {"Let's go with SQLite for the cache"});
  ExpectAll(Kind::kPreference, {"I prefer short answers"});
  ExpectAll(Kind::kRole, {"I'm a data engineer"});
}

TEST_P(StatementsTest, FindsNearlyAllEverydayCorrections) {
  EXPECT_THAT(Missed({"don't use pip, use uv",
                      "ugh, I told you to use pnpm",
                      "stop adding comments to every line",
                      "why did you use npm? we're on pnpm",
                      "no, we indent with tabs here",
                      "you keep forgetting to run gofmt",
                      "please don't push without asking me",
                      "quit apologizing in every reply",
                      "we don't use jest, it's vitest",
                      "use pathlib instead of os.path, like the rest of the codebase",
                      "how many times do I have to say it, no emojis",
                      "nope, migrations never get edited after merge",
                      "dont put secrets in the compose file",
                      "next time ask before deleting files",
                      "that's wrong, our default branch is trunk, not main",
                      "stop wrapping everything in try/catch",
                      "I said no inline styles",
                      "no mocks in integration tests please",
                      "you should always rebase, we don't do merge commits",
                      "do not edit the generated files by hand"}),
              SizeIs(::testing::Le(2)));
}

TEST_P(StatementsTest, FindsRulesInOtherLanguages) {
  EXPECT_THAT(
      Missed({"Verwende immer pnpm statt npm.", "Ändere niemals Dateien im Ordner dist.",
              "Nunca subas contraseñas al repositorio.", "A partir de ahora escribe los commits en inglés.",
              "Utilise toujours des chemins relatifs.", "Ne modifie jamais les fichiers générés.",
              "D'ora in poi scrivi i commenti in inglese.", "Nunca faça push direto na main.",
              "Gebruik voortaan altijd tabs.", "Zawsze uruchamiaj testy przed commitem.",
              "Никогда не коммить в main напрямую.", "Всегда запускай линтер перед коммитом.",
              "今後はコメントを英語で書いてください。", "mainには絶対に直接pushしないで。",
              "提交之前一律先跑测试。", "永远不要把密钥写进代码。"}),
      IsEmpty());
}

TEST_P(StatementsTest, PassesOverOneOffInstructions) {
  for (const char* prompt :
       {"make the header sticky and add a shadow", "don't commit this yet", "use the blue from the mockup",
        "stop the dev server", "no, put it below the table", "run the tests and fix what fails",
        "why did you change that line?", "the total should include shipping", "skip the docs this time",
        "Füge bitte einen Test für den Parser hinzu.", "arregla el error del formulario",
        "Renomme cette fonction.", "почини сборку, она опять падает", "このバグを直してください。",
        "帮我把这个函数拆开"}) {
    EXPECT_THAT(StatementsIn(prompt, kReply), IsEmpty()) << prompt;
  }
}

TEST_P(StatementsTest, JoinsWhatBelongsTogether) {
  for (const char* prompt :
       {"No, never use console.log here. Use logger.debug.", "why did you use npm? we're on pnpm"}) {
    EXPECT_THAT(StatementsIn(prompt, kReply), ElementsAre(Text(prompt)));
  }
  EXPECT_THAT(
      StatementsIn("Look at the build. Never edit vendor/. Always use tabs. I prefer short answers."),
      ElementsAre(FieldsAre(_, "Never edit vendor/.", 2, _, _), FieldsAre(_, "Always use tabs.", 3, _, _),
                  FieldsAre(_, "I prefer short answers.", 4, _, _)));
}

TEST_P(StatementsTest, NotesWhatSaysThatItAlwaysHolds) {
  for (const char* prompt :
       {"Never squash release commits.", "stop prefixing every branch with my name",
        "Don't install packages without asking.", "Ab sofort keine Emojis in Commits."}) {
    EXPECT_THAT(StatementsIn(prompt, kReply), ElementsAre(Field(&Statement::general, true))) << prompt;
  }
  EXPECT_THAT(StatementsIn("No, we use pnpm, not npm."), ElementsAre(Field(&Statement::general, false)));
}

TEST_P(StatementsTest, HearsARequestToRememberInEveryLanguage) {
  for (const char* prompt :
       {"Merk dir, dass Staging in Oslo läuft.", "Recuerda que staging está en Oslo.",
        "Retiens que la préprod est à Oslo.", "Ricorda che lo staging è a Oslo.",
        "Lembre-se de que o staging fica em Oslo.", "Onthoud dat staging in Oslo draait.",
        "Zapamiętaj, że staging jest w Oslo.", "Запомни, что стенд находится в Осло.",
        "検証環境はオスロにあると覚えておいて。"}) {
    EXPECT_THAT(StatementsIn(prompt), ElementsAre(Field(&Statement::insisted, true))) << prompt;
  }
}

TEST(StatementModelTest, EmbedsOnlyDoubtfulSentencesThatTheModelKnows) {
  std::vector<std::string> embedded;
  const auto embed = [&](Texts texts) {
    embedded.insert(embedded.end(), texts.begin(), texts.end());
    return Vectors();
  };
  const Exchange exchange = {
      .prompt = "Fix it now. Never use goto. No mocks in integration tests. Keine Mocks in den Tests."};
  FindStatements(exchange, {.name = "someone/unknown", .embed = embed});
  EXPECT_THAT(embedded, IsEmpty());
  FindStatements(exchange, {.name = kDefaultModel, .embed = embed});
  EXPECT_THAT(embedded, ElementsAre("No mocks in integration tests."));
}

TEST(StatementModelTest, FallsBackOnWordsIfTheAnswerIsUseless) {
  for (const Vectors& answer : {Vectors(), Vectors(1, {1.0F}), Vectors(3, std::vector<float>(384))}) {
    const auto embed = [&](Texts) { return answer; };
    EXPECT_THAT(FindStatements({.reply = kReply, .prompt = "no mocks in integration tests please"},
                               {.name = kDefaultModel, .embed = embed}),
                SizeIs(1));
  }
}

TEST(ObjectsTest, HearsRejectionsAndFailures) {
  for (const char* prompt : {"no", "Nope, other way round.", "that didn't work", "still the same error",
                             "why did you delete my test?", "don't use pip", "Hm. It is still failing.",
                             "you broke the login page", "Nein, so nicht.", "sigue sin funcionar",
                             "ça ne marche toujours pas", "не помогло", "違う、そっちじゃない", "还是不行"}) {
    EXPECT_TRUE(Objects(prompt)) << prompt;
  }
  EXPECT_TRUE(Objects("no, " + std::string(2000, 'x')));
  for (const char* prompt : {"", "\xFF", "thanks, looks good", "yes, go on", "now add a settings page",
                             "commit and push", "Danke, passt.", "ありがとう"}) {
    EXPECT_FALSE(Objects(prompt)) << prompt;
  }
}

}  // namespace
}  // namespace remora::text
