#include "index-service/text/own_words.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/utf8.h"
#include "index-service/text/paste_cues.h"
#include "index-service/text/patterns.h"

namespace remora::text {
namespace {

// A request is brief, and so is a paragraph of one.
constexpr size_t kLongestRequest = 400;
constexpr size_t kLongestCaption = 80;
constexpr size_t kLongestTypedPrompt = 2000;

struct PromptLine {
  std::string_view text;
  bool opens_paragraph = false;
};

// Those that are neither blank nor inside a code fence, trimmed.
std::vector<PromptLine> LinesOutsideFences(std::string_view text) {
  std::vector<PromptLine> lines;
  for (bool fenced = false, after_blank = true; !text.empty();) {
    const size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = utf8::Trim(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!fenced && !line.empty()) lines.push_back({.text = line, .opens_paragraph = after_blank});
    after_blank = line.empty();
    if ((line.starts_with("```") || line.starts_with("~~~")) && line.find("```", 3) == std::string_view::npos)
      fenced = !fenced;
  }
  return lines;
}

bool MarksItsEnd(std::string_view line) {
  return line.starts_with("```") || line.starts_with("~~~") || line.starts_with('>');
}

bool EndsWithColon(std::string_view line) { return line.ends_with(':') || line.ends_with("："); }

// From the start of `first` to the end of `last`, which are views into one text.
std::string_view Spanning(std::string_view first, std::string_view last) {
  return {std::to_address(first.begin()), std::to_address(last.end())};
}

// The first clause of `line` that is about some text and satisfies `is_cue`, or nothing.
std::string_view FindClause(std::string_view line, bool (*is_cue)(std::string_view)) {
  static const LazyRE2 boundary = {R"([.!?:]\s|。|！|？|：| (?:--?|–|—) | [(^]| <-)", kBytes};
  while (!line.empty()) {
    size_t end = line.size();
    if (re2::StringPiece found;
        boundary->Match({line.data(), line.size()}, 0, end, RE2::UNANCHORED, &found, 1)) {
      const bool opens_next = found[0] == ' ' && found[found.size() - 1] != ' ';
      end = static_cast<size_t>(found.data() - line.data()) + (opens_next ? 1 : found.size());
    }
    const std::string_view clause = utf8::Trim(line.substr(0, end));
    line.remove_prefix(end);
    if (clause.size() <= kLongestRequest && is_cue(clause) && !paste_cues::StatesRule(clause)) return clause;
  }
  return {};
}

bool GivesSource(std::string_view clause) {
  return paste_cues::Attributes(clause) || paste_cues::PointsBack(clause);
}

bool IsAboutDocument(std::string_view clause) {
  return paste_cues::NamesDocument(clause) || GivesSource(clause);
}

// Where the person's words stop.
struct HandOver {
  std::string_view own;
  size_t next_line = 0;  // The first that is wholly somebody else's.
  bool named = false;    // The person said that it is somebody's writing.
};

class PromptReader {
 public:
  // `lines` are views into `text`, and there is at least one.
  PromptReader(std::string_view text, std::span<const PromptLine> lines) : text_(text), lines_(lines) {
    const bool greets_agent = paste_cues::GreetsAgent(lines.front().text);
    holds_letter_or_issue_ = paste_cues::IsIssueTitle(lines.front().text);
    bool has_task = false;
    bool has_other_heading = false;
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = lines[i].text;
      if (paste_cues::IsOutput(line)) {
        output_end_ = i + 1;
      } else if (paste_cues::IsIssueField(line) || (i > 0 && !greets_agent && paste_cues::SignsOff(line))) {
        holds_letter_or_issue_ = true;
      } else if (paste_cues::IsHeading(line)) {
        has_task = has_task || paste_cues::IsTaskHeading(line);
        has_other_heading = has_other_heading || !paste_cues::IsPromptHeading(line);
      }
    }
    has_own_headings_ = has_task && !has_other_heading;
  }

  std::string OwnWords() const {
    const std::optional<HandOver> hand_over = FindHandOver();
    // A document may end with a question too.
    if (hand_over && hand_over->named && hand_over->next_line < lines_.size())
      return std::string(hand_over->own);
    if (hand_over && !hand_over->named) {
      if (const std::string_view after = WordsAfterOutput(hand_over->next_line); !after.empty())
        return std::string(hand_over->own).append(hand_over->own.empty() ? "" : "\n\n").append(after);
    }
    if (const std::string_view request = ClosingRequest(); !request.empty()) return std::string(request);
    // Nothing marks where a letter or an issue starts, unless the person does.
    if (holds_letter_or_issue_ && !(hand_over && hand_over->named)) return "";
    if (hand_over) return std::string(hand_over->own);
    size_t typed_bytes = 0;
    for (const PromptLine& line : lines_) typed_bytes += line.text.size();
    if (typed_bytes <= kLongestTypedPrompt) return std::string(text_);
    return std::string(Line(0).size() <= kLongestRequest ? Line(0) : "");
  }

 private:
  std::string_view Line(size_t i) const { return i < lines_.size() ? lines_[i].text : ""; }
  std::string_view Through(std::string_view part) const { return utf8::Trim(Spanning(text_, part)); }
  std::string_view Before(std::string_view part) const { return Through(part.substr(0, 0)); }

  std::optional<HandOver> FindHandOver() const {
    for (size_t i = 0; i < lines_.size(); ++i) {
      if (auto found = ByShape(i)) return found;
      if (auto found = WithinLine(i)) return found;
      if (auto found = AtEndOfLine(i)) return found;
    }
    return std::nullopt;
  }

  std::optional<HandOver> ByShape(size_t i) const {
    const std::string_view line = Line(i);
    if (lines_.size() > 1 && paste_cues::IsOutput(line) && !MarksItsEnd(line)) {
      // What touches the output belongs to it, but for the line with which the prompt starts.
      while (i > 1 && !lines_[i].opens_paragraph) --i;
      return HandOver{.own = Before(Line(i)), .next_line = i};
    }
    const bool own =
        (i == 0 && paste_cues::GreetsAgent(line)) || (has_own_headings_ && paste_cues::IsHeading(line));
    if (own || Line(i + 1).empty() || !paste_cues::OpensDocument(line)) return std::nullopt;
    return HandOver{.own = Before(line), .next_line = i};
  }

  std::optional<HandOver> WithinLine(size_t i) const {
    const std::string_view line = Line(i);
    if (MarksItsEnd(line)) return std::nullopt;
    const std::optional<std::string_view> lead_in = paste_cues::InlineLeadIn(line);
    const std::string_view source = FindClause(lead_in.value_or(line), GivesSource);
    if (source.empty()) {
      if (!lead_in) return std::nullopt;
      return HandOver{.own = Through(*lead_in), .next_line = i + 1, .named = IsWriting(*lead_in)};
    }
    const bool ends_line = Spanning(line, source).size() == line.size();
    const bool forward = paste_cues::PointsForward(source) || (lead_in && !paste_cues::PointsBack(source));
    const bool beside_quotation = MarksItsEnd(Line(i + 1)) || (i > 0 && !forward && MarksItsEnd(Line(i - 1)));
    if (ends_line && beside_quotation) return std::nullopt;
    if (Through(source).size() == utf8::Trim(text_).size() && Before(source).empty()) return std::nullopt;
    // "Got this from the vendor" may stand on either side of what it is about.
    return HandOver{.own = forward ? Through(source) : source, .next_line = i + 1, .named = true};
  }

  std::optional<HandOver> AtEndOfLine(size_t i) const {
    const std::string_view line = Line(i);
    const std::string_view next = Line(i + 1);
    if (next.empty() || MarksItsEnd(next)) return std::nullopt;
    const bool brief = line.size() <= kLongestRequest;
    const bool caption = i == 0 && line.size() <= kLongestCaption && !line.ends_with('.') &&
                         paste_cues::NamesOutsider(line) && !paste_cues::StatesRule(line);
    const bool points = line.size() <= kLongestCaption && paste_cues::EndsPointing(line) &&
                        !paste_cues::IsListItem(line) && !paste_cues::IsListItem(next);
    const bool leads_in = caption || (EndsWithColon(line) && !paste_cues::IntroducesOwn(line, next)) ||
                          points || (brief && paste_cues::NamesDocument(line)) ||
                          (brief && output_end_ > i + 1 && paste_cues::NamesOutput(line));
    if (!leads_in) return std::nullopt;
    return HandOver{.own = Through(line), .next_line = i + 1, .named = IsWriting(line)};
  }

  // Whether a lead-in announces what a person wrote. "This error message" does not.
  static bool IsWriting(std::string_view lead_in) {
    return paste_cues::NamesOutsider(lead_in) ||
           (paste_cues::NamesDocument(lead_in) && !paste_cues::NamesOutput(lead_in));
  }

  // The last line from where it asks about what stands above it, or nothing.
  std::string_view ClosingRequest() const {
    if (lines_.size() < 2) return {};
    const std::string_view last = lines_.back().text;
    if (last.size() > kLongestRequest || MarksItsEnd(Line(lines_.size() - 2)) ||
        paste_cues::InlineLeadIn(last) || paste_cues::IsOutput(last))
      return {};
    const std::string_view request = FindClause(last, IsAboutDocument);
    if (request.empty()) return {};
    return FindClause(last, paste_cues::Attributes).empty() ? Spanning(request, last) : request;
  }

  // What the person adds after a program's output, which starts at line `first`. Unlike prose, output shows
  // where it ends.
  std::string_view WordsAfterOutput(size_t first) const {
    if (holds_letter_or_issue_ || output_end_ <= first) return {};
    size_t end = first;
    bool is_trace = false;
    while (end < output_end_) {
      bool has_output = false;
      is_trace = false;
      do {
        has_output = has_output || paste_cues::IsOutput(Line(end));
        is_trace = is_trace || paste_cues::IsStackFrame(Line(end));
        ++end;
      } while (end < lines_.size() && !lines_[end].opens_paragraph);
      if (!has_output) return {};
    }
    // A log may end with any sentence that a package prints.
    if (end == lines_.size() || !(is_trace || paste_cues::Resumes(Line(end)))) return {};
    const std::string_view rest = Spanning(Line(end), lines_.back().text);
    if (rest.size() > kLongestRequest || !FindClause(rest, IsAboutDocument).empty()) return {};
    return PromptReader(rest, lines_.subspan(end)).FindHandOver() ? std::string_view() : rest;
  }

  std::string_view text_;
  std::span<const PromptLine> lines_;
  size_t output_end_ = 0;  // The line after the last one that a program wrote.
  bool holds_letter_or_issue_ = false;
  bool has_own_headings_ = false;
};

}  // namespace

std::string OwnWords(std::string_view prompt) {
  const std::vector<PromptLine> lines = LinesOutsideFences(prompt);
  return lines.empty() ? std::string(prompt) : PromptReader(prompt, lines).OwnWords();
}

}  // namespace remora::text
