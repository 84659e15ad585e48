#include "index-service/text/claims/claim.h"

#include <gtest/gtest.h>

#include <utility>

namespace remora::claims {
namespace {

using Kind = Comparison::Kind;
using Pairs = std::initializer_list<std::pair<const char*, const char*>>;

Comparison Between(const char* older, const char* newer, std::optional<float> cosine = std::nullopt) {
  return Compare(Claim(older), Claim(newer), cosine);
}

TEST(ClaimTest, AgreesAcrossWordingWithoutVectors) {
  for (const auto& [a, b] : Pairs{
           {"never edit anything under vendor/.", "Please don't ever modify vendor/"},
           {"I prefer short answers.", "I like brief replies"},
           {"We keep all times in UTC, by the way.", "Always use UTC for timestamps."},
           {"No, we use pnpm, not npm.", "We use pnpm in this repo."},
           {"Always run the tests before committing.", "From now on, run the unit tests before you commit."},
           {"I'm a data engineer.", "I work as a data engineer"},
           {"必ずテストを実行してください。", "常にテストを実行すること"},
       }) {
    EXPECT_TRUE(Between(a, b).agrees()) << a;
    EXPECT_TRUE(Between(b, a).agrees()) << b;
  }
}

TEST(ClaimTest, AVectorExcusesLooserWording) {
  const char* a = "Always run the linter before committing.";
  const char* b = "Lint your patch carefully before every commit.";
  EXPECT_FALSE(Between(a, b).agrees());
  EXPECT_TRUE(Between(a, b, 0.85F).agrees());
}

TEST(ClaimTest, NoVectorMakesDifferentClaimsAgree) {
  for (const auto& [a, b] : Pairs{
           {"limit is 4", "limit is 9"},
           {"Always use git branch -d", "Always use git branch -D"},
           {"the retry limit is four", "the retry limit is nine"},
           {"use tabs", "never use tabs"},
           {"I mostly write C", "I mostly write C++"},
           {"I mostly write Go", "I mostly write Rust"},
           {"Always deploy on Tuesdays", "Always deploy on Thursdays"},
           {"Never edit vendor/", "Never edit build/"},
           {"Run the linter before merging", "Run the linter after merging"},
           {"Deploy staging before production", "Deploy production before staging"},
           {"Never push to main", "Never push to main without asking"},
           {"Use 2 workers and 8 threads", "Use 8 workers and 2 threads"},
           {"I prefer tabs to spaces", "I prefer spaces to tabs"},
           {"We use Python 3.10", "We use Python 3.1"},
           {"タブを使ってください", "タブを使わないでください"},
           {"以后使用制表符", "以后不要使用制表符"},
       }) {
    EXPECT_FALSE(Between(a, b, 0.99F).agrees()) << a;
    EXPECT_FALSE(Between(b, a, 0.99F).agrees()) << b;
  }
}

TEST(ClaimTest, KnowsAReversal) {
  for (const auto& [a, b] : Pairs{
           {"retry limit is 4", "The retry limit is now 9."},
           {"use tabs", "never use tabs"},
           {"I prefer tabs.", "I prefer spaces."},
           {"I prefer short answers.", "I prefer detailed replies."},
           {"I like emojis.", "I can't stand emojis."},
           {"I prefer Jest.", "I prefer Vitest over Jest."},
           {"We use pnpm, not npm.", "We use npm instead of pnpm."},
           {"絵文字が好きです", "絵文字が好きではない"},
       }) {
    EXPECT_EQ(Between(a, b).kind, Kind::kReverses) << a;
    EXPECT_EQ(Between(b, a).kind, Kind::kReverses) << b;
  }
}

TEST(ClaimTest, LeavesCompatibleClaimsAlone) {
  for (const auto& [a, b] : Pairs{
           {"I prefer short answers.", "I prefer small commits."},
           {"I prefer tabs in Go.", "I prefer spaces in Python."},
           {"Never deploy on Fridays.", "Never deploy on Mondays."},
           {"Never use tabs.", "Always use spaces."},
           {"We use pnpm, not npm.", "npm audit runs in the nightly job"},
           {"Billing listens on port 8080", "Search keeps 30 days of logs"},
           {"...", "!!!"},
       }) {
    EXPECT_EQ(Between(a, b, 0.7F).kind, Kind::kNone) << a;
  }
}

TEST(ClaimTest, KnowsARuleThatIsSaidAgain) {
  for (const auto& [a, b] : Pairs{
           {"don't use pip, use uv", "ugh, I told you to use uv"},
           {"why did you use pip? we're on uv", "use uv instead of pip"},
           {"don't use pip use uv", "always use uv for installing packages"},
           {"stop adding comments to every line", "I said no comments on every line"},
           {"No, never use console.log here. Use logger.debug.", "use logger.debug, not console.log"},
           {"Always run the tests", "why didn't you run the tests?"},
           {"never push to main", "How many times do I have to tell you not to push to main?"},
           {"never use pip, it is too slow", "you used pip again"},
           {"In tests, never use mocks", "don't use mocks in tests"},
           {"Benutze immer pnpm", "Nein, bitte pnpm statt npm verwenden"},
           {"Nunca uses npm", "No uses npm, por favor"},
           {"N'utilise jamais npm", "Ne pas utiliser npm"},
           {"Всегда используй uv", "используй uv, а не pip"},
           {"npmではなくpnpmを使って", "必ずpnpmを使ってください"},
           {"不要用npm，用pnpm", "请使用pnpm"},
       }) {
    EXPECT_TRUE(Between(a, b).agrees()) << a;
    EXPECT_TRUE(Between(b, a).agrees()) << b;
  }
}

TEST(ClaimTest, KnowsARuleThatIsTakenBack) {
  for (const auto& [a, b] : Pairs{
           {"Always use npm", "from now on use pnpm, never npm"},
           {"Always use npm to install packages.", "don't use npm, use pnpm"},
           {"use tabs", "we use spaces now"},
           {"never commit to main", "you can commit to main from now on"},
           {"Always use requests", "Instead of requests, use httpx"},
           {"Always add docstrings", "stop adding docstrings"},
           {"never use npm", "use npm, not pnpm"},
           {"Benutze immer npm", "Ab jetzt pnpm statt npm"},
           {"Usa siempre npm", "A partir de ahora usa pnpm en vez de npm"},
           {"Utilise toujours npm", "N'utilise plus npm"},
           {"Usa sempre npm", "Non usare mai npm"},
           {"Sempre use npm no frontend", "Nunca use npm no frontend"},
           {"Gebruik altijd npm", "Gebruik voortaan pnpm in plaats van npm"},
           {"Zawsze używaj npm", "Nigdy nie używaj npm"},
           {"Всегда используй npm", "Теперь используй pnpm вместо npm"},
           {"常にnpmを使って", "npmは使わないで、pnpmを使って"},
           {"总是使用npm", "以后用pnpm，不要用npm"},
       }) {
    EXPECT_EQ(Between(a, b).kind, Kind::kReverses) << a << " / " << b;
  }
}

TEST(ClaimTest, ANearMissEndsNeitherRule) {
  for (const auto& [a, b] : Pairs{
           {"use pnpm, not npm", "never use npm"},
           {"use uv, not pip", "use ruff, not flake8"},
           {"never deploy on Friday", "never deploy on Monday"},
           {"use jest for the frontend", "use pytest for the backend"},
           {"use npm in docs/", "use pnpm in web/"},
           {"We always rebase on main", "we always rebase"},
           {"never push to main", "never force push to main"},
           {"Always use Postgres", "In tests use SQLite, not Postgres"},
           {"Always use npm", "use pnpm instead of npm in web/"},
           {"Always run the tests. Never push to main.", "Always run the tests."},
           {"Always run the tests. Never push to main.", "you can push to main"},
           {"Use tabs. Never use emojis.", "Use tabs."},
           {"Use tabs. Never use emojis.", "Use spaces."},
           {"use tabs in Go and spaces in Python", "use spaces in Go and tabs in Python"},
           {"never commit to main", "you can commit to main this time"},
           {"always commit to main", "you can commit to main"},
           {"Always run tests before committing", "Always run tests and lint before committing"},
           {"Don't commit all files", "Don't commit files"},
           {"Use ruff", "Don't just use ruff, also run mypy"},
           {"Scale up the workers at night", "Scale down the workers at night"},
           {"We use npm", "We also use yarn"},
           {"Never use npm, yarn or bun", "Always use yarn or bun"},
           {"write docstrings for public methods", "write docstrings for private methods"},
           {"never run npm install", "never run npm"},
           {"Don't merge if the tests don't pass", "Don't merge if the tests pass"},
           {"Никогда не удаляй старые логи", "Никогда не удаляй старые ветки и теги"},
       }) {
    for (const Comparison comparison : {Between(a, b), Between(a, b, 0.95F), Between(b, a, 0.95F)}) {
      EXPECT_FALSE(comparison.agrees()) << a << " / " << b;
      EXPECT_NE(comparison.kind, Kind::kReverses) << a << " / " << b;
    }
  }
}

TEST(ClaimTest, DuplicatesDifferOnlyInInitialSpacingAndClosingPunctuation) {
  EXPECT_EQ(DuplicateKey("  Use  tabs\nhere. "), DuplicateKey("use tabs here"));
  EXPECT_EQ(DuplicateKey("Never edit vendor/."), DuplicateKey("never edit vendor/!"));
  EXPECT_EQ(DuplicateKey("タブを使う。"), DuplicateKey("タブを使う"));
  for (const auto& [a, b] : Pairs{{"C", "C++"},
                                  {"C", "C#"},
                                  {"git branch -d", "git branch -D"},
                                  {"1.5", "15"},
                                  {"-4", "4"},
                                  {"it works", "it works?"},
                                  {"run cd .", "run cd .."},
                                  {"go test ./", "go test ./..."},
                                  {"a part", "apart"}}) {
    EXPECT_NE(DuplicateKey(a), DuplicateKey(b)) << a;
  }
}

}  // namespace
}  // namespace remora::claims
