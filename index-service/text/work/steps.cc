#include "index-service/text/work/steps.h"

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "common/utf8.h"

namespace remora::work {
namespace {

constexpr size_t kCommandChars = 200;
constexpr size_t kErrorChars = 300;
constexpr size_t kToDoChars = 120;
constexpr size_t kMostErrors = 3;
constexpr size_t kMostToDos = 20;

// By kind.
constexpr std::array<std::string_view, 5> kStepLabels = {
    "Ran: ", "Failed: ", "Edited: ", "Committed: ", "Tried: "};
constexpr std::string_view kErrorLabel = "Error: ";
constexpr std::string_view kToDoLabel = "To do: ";
constexpr std::string_view kNoToDos = "Nothing left to do.";

std::string FirstLine(std::string_view text, size_t characters) {
  text = utf8::Trim(text);
  const std::string_view line =
      utf8::Trim(utf8::Prefix(text.substr(0, text.find_first_of("\r\n")), characters));
  return std::string(line) + (line.size() < text.size() ? " …" : "");
}

// The lines of a script become one, up to the text of a here-document or a quotation.
std::string OneLineCommand(std::string command) {
  static const LazyRE2 continued = {R"(\s*\\\r?\n\s*)"};
  static const LazyRE2 comments = {R"((?m)^\s*#.*\n)"};
  static const LazyRE2 ends = {R"(^((?:[^'"<\n]|'[^'\n]*'|"[^"\n]*")*?)(&&|\|\||\|)?[ \t\r]*\n\s*)"};
  static const LazyRE2 trimming = {R"((?:\s+2>&1)?(?:\s*\|\s*(?:tail|head|cat)(?: +-?[\w+]+)*)*\s*$)"};
  constexpr int kMostJoined = 16;
  RE2::GlobalReplace(&command, *continued, " ");
  RE2::GlobalReplace(&command, *comments, "");
  command = std::string(utf8::Trim(command));
  std::string line;
  std::string joint;
  for (int joined = 0; joined < kMostJoined && RE2::PartialMatch(command, *ends, &line, &joint); ++joined)
    RE2::Replace(&command, *ends, joint.empty() ? R"(\1; )" : R"(\1\2 )");
  RE2::Replace(&command, *trimming, "");
  return command;
}

}  // namespace

Step Shortened(Step step) {
  const bool is_command = step.is_command();
  if (is_command) step.text = OneLineCommand(std::move(step.text));
  step.text = FirstLine(step.text, step.kind == Step::Kind::kToDo ? kToDoChars : kCommandChars);
  for (std::string& line : step.lines) line = FirstLine(line, is_command ? kErrorChars : kToDoChars);
  std::erase(step.lines, "");
  step.lines.resize(std::min(step.lines.size(), is_command ? kMostErrors : kMostToDos));
  return step;
}

std::string WriteSteps(std::span<const Step> steps) {
  std::string text;
  const auto add = [&](std::string_view label, std::string_view value) {
    text.append(text.empty() ? "" : "\n").append(label).append(value);
  };
  for (const Step& step : steps) {
    const bool is_list = step.kind == Step::Kind::kToDos;
    if (!is_list) add(kStepLabels.at(static_cast<size_t>(step.kind)), step.text);
    if (is_list && step.lines.empty()) add(kNoToDos, "");
    for (const std::string& line : step.lines) add(is_list ? kToDoLabel : kErrorLabel, line);
  }
  return text;
}

std::vector<Step> ReadSteps(std::string_view text) {
  std::vector<Step> steps;
  const auto follows = [&](Step::Kind kind) { return !steps.empty() && steps.back().kind == kind; };
  for (const absl::string_view piece : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    const std::string_view line(piece.data(), piece.size());
    const auto* const label =
        std::ranges::find_if(kStepLabels, [&](std::string_view one) { return line.starts_with(one); });
    if (label != kStepLabels.end()) {
      steps.push_back(
          {static_cast<Step::Kind>(label - kStepLabels.begin()), std::string(line.substr(label->size()))});
    } else if (line.starts_with(kErrorLabel) && follows(Step::Kind::kFailed)) {
      steps.back().lines.emplace_back(line.substr(kErrorLabel.size()));
    } else if (line.starts_with(kToDoLabel) || line == kNoToDos) {
      if (!follows(Step::Kind::kToDos)) steps.push_back({Step::Kind::kToDos});
      if (line != kNoToDos) steps.back().lines.emplace_back(line.substr(kToDoLabel.size()));
    }
  }
  return steps;
}

}  // namespace remora::work
