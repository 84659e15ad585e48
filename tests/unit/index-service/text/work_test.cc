#include <gmock/gmock.h>

#include "common/shell/command_line.h"
#include "common/shell/outcome.h"
#include "index-service/text/work/error_words.h"
#include "index-service/text/work/progress.h"

namespace remora::work {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Words = std::vector<std::string>;

std::vector<Words> Split(std::string_view line) {
  std::vector<Words> commands;
  for (shell::SimpleCommand& command : shell::SplitCommandLine(line))
    commands.push_back(std::move(command.words));
  return commands;
}

TEST(CommandLineTest, SplitsAsAShellDoes) {
  EXPECT_THAT(
      Split(R"(cd "a b" && make -j2 2>&1 | grep 'x | y'; echo \; # rm)"),
      ElementsAre(Words{"cd", "a b"}, Words{"make", "-j2"}, Words{"grep", "x | y"}, Words{"echo", ";"}));
  EXPECT_THAT(Split("bash -lc 'if true; then rm x; fi'"), ElementsAre(Words{"true"}, Words{"rm", "x"}));
  EXPECT_THAT(Split("python - <<'END'\nrm -rf it's\nEND\nmake"),
              ElementsAre(Words{"python", "-"}, Words{"make"}));
}

TEST(CommandLineTest, ALookupChangesNothing) {
  for (const char* line : {"ls -la | head", "cd src && git -C . diff", "sed -n 1,5p a 2>/dev/null",
                           "remora forget 7", "sudo -u ann ls"})
    EXPECT_TRUE(shell::IsLookup(line)) << line;
  for (const char* line : {"echo x > a", "sed -i s/a/b/ c", "ls && make", "git push", "find . | xargs rm"})
    EXPECT_FALSE(shell::IsLookup(line)) << line;
}

TEST(OutcomeTest, TheOutputDecidesWhereAPipeHidesTheStatus) {
  const std::string error = "a.c:1:2: error: 'x' undeclared";
  EXPECT_THAT(shell::ReadOutcome("make 2>&1 | tail", error, false).errors, ElementsAre(error));
  EXPECT_FALSE(shell::ReadOutcome("make", error, false).failed);
  EXPECT_FALSE(shell::ReadOutcome("make 2>&1 | grep error", "", true).failed);
  EXPECT_FALSE(shell::ReadOutcome("cat build.log", error, std::nullopt).failed);
  EXPECT_FALSE(
      shell::ReadOutcome("pytest | tail", "test_error_page PASSED\n3 passed, 0 failed", false).failed);
}

TEST(OutcomeTest, FilteredOutputShowsNoPass) {
  for (const char* line : {"pytest 2>&1 | grep DEBUG", "pytest | head -5", "pytest > log 2>&1; echo $?"})
    EXPECT_FALSE(shell::ReadOutcome(line, "DEBUG 1", false).passed) << line;
  for (const char* line : {"pytest | tail -1", "make 2>&1 | grep -i error", "echo y | make"})
    EXPECT_TRUE(shell::ReadOutcome(line, "", false).passed) << line;
  EXPECT_TRUE(shell::ReadOutcome("pytest | head -5", "3 passed in 1s", false).passed);
  EXPECT_FALSE(shell::ReadOutcome("docker compose logs db | tail", "ERROR: no role", false).failed);
}

TEST(OutcomeTest, AQuietCommitIsKnownByItsSubject) {
  EXPECT_THAT(shell::ReadOutcome("git commit -qam 'Add notes'", "", false).commits, ElementsAre("Add notes"));
}

TEST(ErrorWordsTest, CircumstancesDoNotCount) {
  const std::vector<std::pair<const char*, const char*>> alike = {
      {"src/a.c:3:5: error: ‘n’ undeclared; did you mean ‘m’?", "/tmp/lib/b.c:77:1: error: 'n' undeclared"},
      {"OSError: no such file: '/home/a/app.yaml'", "OSError: no such file: '/srv/b/c/app.yaml'"},
      {"Error: connect ECONNREFUSED 127.0.0.1:5432 after 12ms",
       "Error: connect ECONNREFUSED ::1:5432 after 3.5s"},
      {"TypeError: <Cart at 0x7f01> is odd at 10:01:02", "TypeError: <Cart at 0x55aa> is odd at 23:59:00"}};
  for (const auto& [one, other] : alike) {
    EXPECT_EQ(ErrorWords(one), ErrorWords(other));
    EXPECT_FALSE(ErrorWords(one).empty());
  }
}

TEST(ErrorWordsTest, TheSubjectCounts) {
  const std::vector<std::pair<const char*, const char*>> unlike = {
      {"a.c:1:1: fatal error: openssl/ssl.h: No such file", "a.c:1:1: fatal error: zlib.h: No such file"},
      {"error: expected ';' before 'x'", "error: expected ')' before 'x'"},
      {"no module provides example.org/a/log", "no module provides example.org/b/log"},
      {"Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:6379"}};
  for (const auto& [one, other] : unlike) EXPECT_NE(ErrorWords(one), ErrorWords(other));
  for (const char* vague : {"Segmentation fault (core dumped)", "error: build failed", "AssertionError"})
    EXPECT_THAT(ErrorWords(vague), IsEmpty());
}

std::vector<std::string> FixesIn(std::string_view steps) {
  Progress progress;
  std::vector<std::string> fixes;
  for (const Step& step : ReadSteps(steps)) {
    for (const std::vector<Step>& fix : progress.Apply(step).fixes) fixes.push_back(WriteSteps(fix));
  }
  return fixes;
}

TEST(ProgressTest, EachErrorGetsWhatWasDoneJustBeforeItWent) {
  EXPECT_THAT(
      FixesIn("Failed: make\nError: no zlib\nEdited: a.c\nFailed: make\nError: no zlib\nRan: apt install z\n"
              "Failed: make\nError: no main\nEdited: b.c\nRan: make -j2"),
      ElementsAre("Failed: make\nError: no zlib\nRan: apt install z\nRan: make -j2",
                  "Failed: make\nError: no main\nEdited: b.c\nRan: make -j2"));
}

TEST(ProgressTest, OnlyTheSameCommandEndsAFailure) {
  const std::string failure = "Failed: pytest tests/a.py -x\nError: KeyError: 'sku'\n";
  for (const char* passes : {"Edited: a.py\nRan: uv run pytest -q ./tests/a.py", "Edited: a.py\nRan: pytest",
                             "Ran: LANG=C pytest tests/a.py"})
    EXPECT_EQ(FixesIn(failure + passes).size(), 1) << passes;
  for (const char* proves_nothing :
       {"Ran: pytest tests/a.py -q", "Edited: a.py\nRan: pytest tests/b.py",
        "Edited: a.py\nRan: pytest --collect-only", "Edited: a.py\nRan: ruff check"})
    EXPECT_THAT(FixesIn(failure + proves_nothing), IsEmpty()) << proves_nothing;
}

TEST(ProgressTest, DodgingAFailureIsNoFix) {
  for (const char* dodge : {"Ran: git stash && pytest; git stash pop", "Ran: git stash\nRan: pytest",
                            "Ran: pytest --ignore=a.py", "Edited: a.py\nTried: pytest | grep DEBUG"})
    EXPECT_THAT(FixesIn(std::string("Failed: pytest\nError: KeyError: 'sku'\n") + dodge), IsEmpty()) << dodge;
  EXPECT_THAT(FixesIn("Failed: git push\nError: failed to push some refs\nRan: git push --force"), IsEmpty());
  EXPECT_THAT(FixesIn("Failed: python - <<A …\nError: no yaml\nEdited: a.md\nRan: python - <<A …"),
              IsEmpty());
  EXPECT_EQ(FixesIn("Failed: git pull\nError: local changes\nRan: git stash\nRan: git pull").size(), 1);
}

TEST(StepsTest, ACommandBecomesOneShortLine) {
  const auto shown = [](const char* command) { return Shortened({.text = command}).text; };
  EXPECT_EQ(shown("# Build\ncd x &&\n  make \\\n  all\nmake test 2>&1 | tail -20"),
            "cd x && make all; make test");
  EXPECT_EQ(shown("cat > .env <<END\nKEY=1\nEND"), "cat > .env <<END …");
}

}  // namespace
}  // namespace remora::work
