#include "common/shell/error_lines.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <span>

#include "common/utf8.h"

namespace remora::shell {
namespace {

constexpr size_t kMostLines = 3;
// The service removes secrets, and then keeps less.
constexpr size_t kLongestLine = 2000;
constexpr size_t kLinesOfContext = 24;

using Lines = std::span<const std::string>;

bool Has(const std::string& line, const LazyRE2& pattern) { return RE2::PartialMatch(line, *pattern); }

// What `pattern` captures in the first of the next few lines that it matches, before one that `end` does.
std::string Ahead(Lines next, const LazyRE2& pattern, const LazyRE2& end) {
  std::string found;
  for (const std::string& line : next.first(std::min(next.size(), kLinesOfContext))) {
    if (RE2::PartialMatch(line, *pattern, &found) || Has(line, end)) break;
  }
  return found;
}

void Keep(std::string_view line, std::vector<std::string>& lines) {
  line = utf8::Trim(line);
  if (!line.empty() && lines.size() < kMostLines && std::ranges::count(lines, line) == 0)
    lines.emplace_back(line);
}

// The same words for any failed check, so they need the test's name.
std::string WithTest(std::string_view test, const std::string& message) {
  static const LazyRE2 generic = {
      R"(^(?:assert|Assertion|Failed: |called `Option::unwrap|attempt to |index out of bounds|explicit panic|\w+$))"};
  test = test.substr(0, test.find('['));
  test = test.substr(test.find_last_of(".:") + 1);
  return test.empty() || !Has(message, generic) ? message : fmt::format("{}: {}", test, message);
}

class ErrorFinder {
 public:
  ErrorLines Run(Lines lines) && {
    static const LazyRE2 verdict = {
        R"(^(?:=+ )?[1-9]\d* (?:failed|errors?)\b|^test result: FAILED|^FAIL\b|^Found [1-9]\d* error|^Tests?:? +[1-9]\d* failed|)"
        R"(^error: (?:could not compile|aborting due|test failed|linking with|build failed|\d+ targets? failed|doctest failed)|)"
        R"(^g?make(?:\[\d+\])?: \*\*\* \[|ld returned \d|linker command failed|^ninja: build stopped|BUILD FAIL|^FAILED: |)"
        R"(^exit status \d|^compilation terminated|treated as errors$|: too many errors$|^npm (?:ERR!|error) (?:code|errno|path|command|A complete log)|ELIFECYCLE|^error Command failed|)"
        R"(^=+ (?:FAILURES|ERRORS) =+$|^!+ .* !+$|^failures:$)"};
    for (; !lines.empty(); lines = lines.subspan(1)) {
      const std::string& line = lines.front();
      if (Has(line, verdict)) {
        found_.has_verdict = true;
      } else if (!ReadPytest(line) && !ReadRust(line, lines.subspan(1)) && !ReadGo(line, lines.subspan(1))) {
        ReadOther(line);
      }
    }
    if (found_.definite.empty()) found_.definite = std::move(summaries_);
    return std::move(found_);
  }

 private:
  bool ReadPytest(const std::string& line) {
    static const LazyRE2 heading = {R"(^_+ (?:ERROR at \w+ of )?(.+?) _+$)"};
    static const LazyRE2 raised = {R"(^E +((?:[\w.]*\.)?[A-Z]\w*(?:: .*|$)|assert .*|fixture .* not found))"};
    static const LazyRE2 summary = {R"(^(?:FAILED|ERROR) \S+?\.py(?:::(\S+))?(?: - (.*))?$)"};
    std::string test;
    std::string message;
    const bool is_marked = line.starts_with("E ") || line == "E";
    has_raised_ = has_raised_ && is_marked;
    if (is_marked) {
      if (has_raised_ || !RE2::PartialMatch(line, *raised, &message)) return true;
      has_raised_ = true;
      Keep(WithTest(test_, message), found_.definite);
      return true;
    }
    if (!RE2::PartialMatch(line, *summary, &test, &message)) return RE2::PartialMatch(line, *heading, &test_);
    if (!test.empty() || !message.empty())
      Keep(WithTest(test, message.empty() ? "failed" : message), summaries_);
    return true;
  }

  bool ReadRust(const std::string& line, Lines next) {
    static const LazyRE2 panic = {R"(^thread '(.*)'(?: \(\d+\))? panicked at \S+:$)"};
    static const LazyRE2 error = {R"(^error(?:\[\w+\])?: )"};
    static const LazyRE2 label = {R"(^ *\|[ |_-]*\^+-* +(\w.*))"};
    static const LazyRE2 blank = {"^$"};
    if (std::string test; RE2::PartialMatch(line, *panic, &test) && !next.empty()) {
      std::string message = next.front();
      for (size_t i = 1; i <= 2 && i < next.size() && next[i].starts_with(' '); ++i)
        message.append(" ").append(utf8::Trim(next[i]));
      Keep(WithTest(test, message), found_.definite);
      return true;
    }
    if (!Has(line, error)) return false;
    std::string detail = line.find('`') == std::string::npos ? Ahead(next, label, blank) : "";
    if (next.size() > 2 && next[1] == "Caused by:" && line.find("custom build") == std::string::npos)
      detail = utf8::Trim(next[2]);
    Keep(detail.empty() ? line : fmt::format("{}: {}", line, detail), found_.definite);
    return true;
  }

  bool ReadGo(const std::string& line, Lines next) {
    static const LazyRE2 running = {R"(^=== (?:RUN|CONT|NAME) +(\S+))"};
    static const LazyRE2 failed = {R"(^ *--- FAIL: (\S+))"};
    static const LazyRE2 logged = {R"(^ +\S+\.go:\d+: (.+))"};
    static const LazyRE2 next_test = {R"(^ *(?:---|===) |^panic: |^FAIL)"};
    // The first function that is neither the runtime's nor the test runner's, without its package.
    static const LazyRE2 frame = {R"(^(?:\S+/\w+|main|[^rt\W]\w*)\.([^/\s]+)\(.*\)$)"};
    static const LazyRE2 end = {"^exit status|^FAIL"};
    std::string text;
    if (RE2::PartialMatch(line, *running, &test_)) return true;
    if (RE2::PartialMatch(line, *logged, &text)) {
      last_logged_[test_] = text;
    } else if (RE2::PartialMatch(line, *failed, &text)) {
      test_.clear();
      const std::string message =
          last_logged_.contains(text) ? last_logged_[text] : Ahead(next, logged, next_test);
      Keep(message.empty() ? text + ": failed" : fmt::format("{}: {}", text, message),
           message.empty() ? summaries_ : found_.definite);
    } else if (line.starts_with("panic: runtime error")) {
      text = Ahead(next, frame, end);
      Keep(line.substr(0, line.find(" [recovered")) + (text.empty() ? "" : " in " + text), found_.definite);
    } else {
      return false;
    }
    return true;
  }

  void ReadOther(const std::string& line) {
    static const LazyRE2 definite = {
        R"(^\S+(?: -|:) (?:fatal )?error\b|^error TS\d+|^(?:fatal|panic|fatal error|ERROR): |^(?:vet: )?\S+\.go:\d+(?::\d+)?: |)"
        R"(^(?:Uncaught )?(?:[\w$]+\.)*(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?: |^Exception in thread|^CMake Error|)"
        R"(undefined reference to|multiple definition of|: cannot find -l|: command not found|^\S*sh: \d+: \S+: not found|)"
        R"(^ +\d+:\d+ +error |^ *● .+ › |^\S+: error while loading|^g?make(?:\[\d+\])?: \*\*\* |import cycle not allowed|^SUMMARY: \w+Sanitizer: )"};
    static const LazyRE2 likely = {
        R"((?i)\berr(?:or)?\b|\bfail(?:ed|ure|s)\b|\bfatal\b|denied|refused|rejected|not found|no such|cannot|can't|could not|)"
        R"(unable to|timed out|undefined|unexpected|invalid|missing|unknown|segmentation fault|^go: |^\S+\.\w+:\d+:\d+: )"};
    static const LazyRE2 harmless = {
        R"((?i)\b(?:warn(?:ing)?|note|help|hint)[:\[ ]|\b0 (?:errors?|fail)|^go: (?:downloading|added|finding|upgraded)|)"
        R"(^\s*(?:at |File "|>|\d* *\|)|^ {4}|for more information|exit(?:ed with)? code|\.\.\. FAILED$)"};
    if (Has(line, definite)) {
      Keep(line.substr(0, line.find(" [recovered")), found_.definite);
    } else if (Has(line, likely) && !Has(line, harmless)) {
      Keep(line, found_.likely);
    }
  }

  ErrorLines found_;
  std::vector<std::string> summaries_;  // Of failed tests. They stand in for messages that were cut off.
  std::string test_;
  bool has_raised_ = false;                         // In this run of pytest's lines that start with "E".
  std::map<std::string, std::string> last_logged_;  // By test.
};

}  // namespace

ErrorLines FindErrorLines(std::string_view output) {
  static const LazyRE2 escapes = {R"(\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\))|\r)"};
  std::string text = utf8::Repair(output);
  RE2::GlobalReplace(&text, *escapes, "");
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  for (std::string& line : lines) {
    line.resize(utf8::Prefix(line, kLongestLine).size());
    line.erase(line.find_last_not_of(" \t") + 1);
  }
  return ErrorFinder().Run(lines);
}

}  // namespace remora::shell
