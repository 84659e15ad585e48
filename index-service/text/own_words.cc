#include "index-service/text/own_words.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/utf8.h"
#include "index-service/text/patterns.h"

namespace remora::text {
namespace {

// A request is brief, and so is a paragraph of one.
constexpr size_t kLongestRequest = 400;
constexpr size_t kLongestTypedPrompt = 2000;

// What is only ever asked about somebody's text.
constexpr std::string_view kReadingVerbs =
    R"(\b(?:summari[sz]e|tl;?dr|translate|proofread|paraphrase|triage|(?:reply|respond|response|answer) to|)"
    R"(zusammen|fasse|übersetze?|antworte?|résume[rz]?|tradui[st]|réponds|resumir|traduce|traduz|responde|)"
    R"(riassumi|traduci)\b|переведи|перескажи|ответь|要約|翻訳|返信|总结|翻译|回复)";
constexpr std::string_view kDocuments =
    R"(\b(?:this|these|that|following|attached|below|above|here(?:'s|’s| is| are)(?: an?| the| my| their)?|)"
    R"(got an?|dies\w*|folgende\w*|cet?|cette|est[ae]|quest[oa])(?: [\w-]+){0,2} )"
    R"((?:e-?mails?|mails?|messages?|issues?|tickets?|posts?|articles?|comments?|reviews?|threads?|docs?|)"
    R"(documents?|pages?|readme|texts?|letters?|reports?|transcripts?|chats?|feedback|tweets?|guides?|specs?|)"
    R"(plans?|prompts?|answers?|repl(?:y|ies)|cv|résumé|descriptions?|nachricht|artikel|correo|mensaje|courriel)\b|)"
    R"(\b(?:pasted?|forwarded|copied|sent (?:me|us)|what do you (?:think|make)|thoughts\?|is this (?:true|right|safe)))";
constexpr std::string_view kReporting =
    R"(\b(?:wrote|writes|said|says|sent|asks|asked|reads|posted|replied|quote|schrieb|schreibt|écrit|escribió|dice)\b)";

class HandOvers {
 public:
  bool NamesDocument(std::string_view text) const { return Has(text, reading_) || Has(text, document_); }

  // The start of `line`, if the rest of it is somebody else's.
  std::optional<std::string_view> InlineLeadIn(std::string_view line) const {
    std::array<re2::StringPiece, 2> parts;
    if (!inline_.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, parts.data(),
                       parts.size()))
      return std::nullopt;
    return line.substr(0, static_cast<size_t>(parts[1].data() - line.data()));
  }

 private:
  static bool Has(std::string_view text, const RE2& pattern) {
    return RE2::PartialMatch({text.data(), text.size()}, pattern);
  }
  static std::string AnyCase(std::string_view pattern) { return "(?i:" + std::string(pattern) + ")"; }

  const RE2 reading_{AnyCase(kReadingVerbs)};
  const RE2 document_{AnyCase(kDocuments) + "|" + AnyCase(kReporting) + R"(\W*$)"};
  const RE2 inline_{"(?:(?:" + AnyCase(kReadingVerbs) + "|" + AnyCase(kDocuments) + "|" +
                    AnyCase(kReporting) + R"()[^.!?:：]{0,60}(?::\s+|：| [-–—] )|)" + AnyCase(kReporting) +
                    R"(,? ['‘«„]|)" + AnyCase(kReadingVerbs) +
                    R"( (?:this|the following)\b[^.!?]{0,60}[.!?]\s+)(\S))"};
};

// A line that a letter, an issue, a chat log or a formatted document has, and a typed prompt does not.
bool OpensDocument(std::string_view line) {
  static const LazyRE2 mark = {
      R"((?i)^(?:\**(?:from|to|cc|subject|date|sent|title|author|reporter|re|fwd?|von|betreff|objet|asunto)\**:\s|)"
      R"(#{1,4} \S|[-=_*]{3,}|"{3}|'{3}|(?:dear|hi|hello|hey|hallo|bonjour|hola) [\pL ]{2,30}[,!]$|)"
      R"(\[?\d{1,2}:\d\d|[\pL. ]{2,30} +\[?\d{1,2}:\d\d(?: ?[ap]m)?\]?(?::|$)|on .{6,80} wrote:$))"};
  static const LazyRE2 open_quotation = {R"(^(?:"[^"]*|“[^”]*|«[^»]*|„[^“]*|「[^」]*)$)"};
  return PartialMatch(line, mark) || PartialMatch(line, open_quotation);
}

bool SignsOff(std::string_view line) {
  static const LazyRE2 closing = {
      R"((?i)^(?:(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|best,|cheers,|thanks,$|sent from my|)"
      R"((?:viele|mit freundlichen) grü|cordialement|saludos))"};
  return PartialMatch(line, closing);
}

// Whether a line that ends with a colon introduces more of the person's own words.
bool IntroducesOwn(std::string_view line, std::string_view next) {
  static const LazyRE2 own = {
      R"((?i)\b(?:remember|keep in mind|from now on|going forward|about me|(?:my|our|some|few|ground|house|two|three) )"
      R"((?:[\w-]+ )?(?:rules|conventions|preferences|things|notes))\b|^(?:rules?|conventions?|note|important):$)"};
  static const LazyRE2 marked = {R"(^(?:[-*•] |\d{1,2}[.)] |```|~~~|>))"};
  return PartialMatch(line, own) || PartialMatch(next, marked);
}

// Those that are neither blank nor inside a code fence, trimmed.
std::vector<std::string_view> LinesOutsideFences(std::string_view text) {
  std::vector<std::string_view> lines;
  for (bool fenced = false; !text.empty();) {
    const size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = utf8::Trim(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!fenced && !line.empty()) lines.push_back(line);
    if ((line.starts_with("```") || line.starts_with("~~~")) && line.find("```", 3) == std::string_view::npos)
      fenced = !fenced;
  }
  return lines;
}

}  // namespace

std::string_view OwnWords(std::string_view prompt) {
  static const HandOvers& hand_overs = *new HandOvers;
  static const LazyRE2 marks_its_end = {R"(^(?:```|~~~|>))"};
  const std::vector<std::string_view> lines = LinesOutsideFences(prompt);
  if (lines.empty()) return prompt;
  const auto before = [&](std::string_view part) {
    return utf8::Trim(prompt.substr(0, static_cast<size_t>(part.data() - prompt.data())));
  };
  const auto through = [&](std::string_view part) { return before(part.substr(part.size())); };

  const std::string_view last = lines.back();
  const bool asks_last = lines.size() > 1 && last.size() <= kLongestRequest &&
                         !hand_overs.InlineLeadIn(last) && hand_overs.NamesDocument(last);
  size_t typed_bytes = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    const std::string_view next = i + 1 < lines.size() ? lines[i + 1] : "";
    typed_bytes += line.size();
    if (!next.empty() && OpensDocument(line)) return asks_last ? last : before(line);
    if (i > 0 && SignsOff(line)) return asks_last ? last : "";
    if (const auto lead_in = hand_overs.InlineLeadIn(line))
      return asks_last && i > 0 ? last : through(*lead_in);
    if (next.empty() || PartialMatch(next, marks_its_end)) continue;
    const bool leads_in = (line.ends_with(':') || line.ends_with("：")) && !IntroducesOwn(line, next);
    if (leads_in || (line.size() <= kLongestRequest && hand_overs.NamesDocument(line)))
      return asks_last && i > 0 ? last : through(line);
  }
  if (asks_last && !PartialMatch(lines[lines.size() - 2], marks_its_end)) return last;
  if (typed_bytes <= kLongestTypedPrompt) return prompt;
  return lines.front().size() <= kLongestRequest ? lines.front() : "";
}

}  // namespace remora::text
