// A command line, which is the first line, and what it printed.
#include "common/shell/command_line.h"
#include "common/shell/outcome.h"
#include "common/utf8.h"
#include "index-service/text/work/error_words.h"
#include "index-service/text/work/progress.h"
#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

void Run(std::string_view input) {
  const std::string text = utf8::Repair(input);
  for (const shell::SimpleCommand& command : shell::SplitCommandLine(text))
    Require(!command.words.empty(), "a command has a word");
  const std::string command = text.substr(0, text.find('\n'));
  const shell::Outcome outcome = shell::ReadOutcome(command, input, std::nullopt);
  for (const std::string& error : outcome.errors) {
    Require(utf8::IsValid(error), "the service takes any error");
    for (const std::string& word : work::ErrorWords(error))
      Require(utf8::IsValid(word), "its words are text");
  }
  const std::vector steps = {work::Shortened({work::Step::Kind::kFailed, "make " + text, outcome.errors}),
                             work::Shortened({work::Step::Kind::kRan, "make " + command})};
  Require(work::ReadSteps(work::WriteSteps(steps)) == steps, "steps read back as they were written");
  work::Progress progress;
  for (const work::Step& step : steps) progress.Apply(step);
  for (const work::Step& step : work::ReadSteps(text)) progress.Apply(step);
}

}  // namespace

Target Shell() { return {.name = "shell", .run = Run}; }

}  // namespace remora::fuzz
