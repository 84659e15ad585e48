#include "index-service/text/statements/sentences.h"

#include <re2/re2.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/text/paste_cues.h"
#include "index-service/text/patterns.h"

namespace remora::text::statements {
namespace {

constexpr size_t kLongestSentence = 300;

// Removes what `pattern` matches from the start of `text`.
bool Strip(std::string_view& text, const LazyRE2& pattern) {
  re2::StringPiece rest(text.data(), text.size());
  if (!RE2::Consume(&rest, *pattern)) return false;
  text = {rest.data(), rest.size()};
  return true;
}

// The lines that are the user's own prose: not code, quotations, markup or pasted output.
std::vector<std::string_view> ProseLines(std::string_view turn) {
  static const LazyRE2 foreign = {R"(^(?:    |\t)|^\s*(?:[>#$|<{\[+]|//|/\*|--|\w+: .*: )|[;{}]\s*$)"};
  static const LazyRE2 bullet = {R"(\s*(?:[-*•]|\d{1,2}[.)])\s+)"};
  std::vector<std::string_view> lines;
  bool fenced = false;
  while (!turn.empty()) {
    const size_t end = std::min(turn.find('\n'), turn.size());
    std::string_view line = turn.substr(0, end);
    turn.remove_prefix(std::min(end + 1, turn.size()));
    const std::string_view trimmed = utf8::Trim(line);
    if (trimmed.starts_with("```") || trimmed.starts_with("~~~")) {
      if (trimmed.find("```", 3) == std::string_view::npos) fenced = !fenced;
    } else if (!fenced && !PartialMatch(line, foreign) && !paste_cues::IsOutput(trimmed)) {
      Strip(line, bullet);
      lines.push_back(line);
    }
  }
  return lines;
}

// Takes the first sentence off `line`. A quotation or a code span is never split.
std::string_view NextSentence(std::string_view& line) {
  static const LazyRE2 abbreviation = {R"((?i)\b(?:e\.g|i\.e|vs|cf|mr|ms|dr)\.$)"};
  constexpr size_t kLongestAbbreviation = 5;
  char32_t closer = 0;
  size_t end = 0;
  while (end < line.size()) {
    const char32_t c = utf8::Next(line, end);
    if (closer != 0) {
      if (c == closer) closer = 0;
    } else if (c == U'"' || c == U'`') {
      closer = c;
    } else if (c == U'“' || c == U'「') {
      closer = c + 1;
    } else if (c == U'«' || c == U'„') {
      closer = c == U'«' ? U'»' : U'“';
    } else if (c == U'。' || c == U'！' || c == U'？') {
      break;
    } else if ((c == U'.' || c == U'!' || c == U'?') && end < line.size() && line[end] == ' ') {
      const size_t tail = std::min(end, kLongestAbbreviation);
      if (!PartialMatch(line.substr(end - tail, tail), abbreviation)) break;
    }
  }
  const std::string_view sentence = line.substr(0, end);
  line.remove_prefix(end);
  return utf8::Trim(sentence);
}

void StripFiller(std::string_view& sentence) {
  static const LazyRE2 filler = {
      R"((?i)(?:(?:also|and|but|oh|ok|okay|so|well|btw|by the way|fyi|just so you know|one more thing|again|)"
      R"(anyway|alright|right|yes|yeah|great|good|thanks|hi|hey|note|important|for context|for the record|)"
      R"(personally|übrigens|außerdem|además|por cierto|au fait|inoltre|além disso|trouwens|poza tym|кстати))"
      R"([,:]\s+|(?:also|and|but|oh|btw|fyi|ok|okay|so)\s+|(?:あと|それと|ちなみに|なお|另外|还有|对了)[、，,])+)"};
  Strip(sentence, filler);
}

// Whether `sentence` asks to be remembered. The request goes, if it stands at the start.
bool StripRequest(std::string_view& sentence) {
  static const LazyRE2 opening = {
      R"((?i)(?:(?:please|bitte|por favor|пожалуйста),? )?(?:(?:remember|keep in mind|bear in mind|)"
      R"(merke? dir|denk daran|recuerda|ten en cuenta|retiens|souviens-toi|rappelle-toi|ricorda(?:ti)?|)"
      R"(tieni a mente|lembr[ae](?:-se)?|onthoud?|(?:za)?pamiętaj|(?:за)?помни)(?: bitte| bien)?)"
      R"((?:,? (?:that|dass|(?:de )?que|che|dat|że|что) |(?: this)? ?: |, )|)"
      R"(for future reference[,:]? |(?:覚えておいて(?:ください)?|请?记住)[、，,:：] ?))"};
  static const LazyRE2 closing = {R"(.{6}(?:を|と)覚えておいて(?:ください)?[。！]?$)"};
  return Strip(sentence, opening) || PartialMatch(sentence, closing);
}

// "Remember to run the tests" is about the task at hand, unless what follows is lasting by itself.
void StripReminder(std::string_view& sentence) {
  static const LazyRE2 reminder = {
      R"((?i)(?:please )?(?:remember|don't forget)(?: to| that)? (always|never) )"};
  re2::StringPiece rest(sentence.data(), sentence.size());
  re2::StringPiece adverb;
  if (RE2::Consume(&rest, *reminder, &adverb))
    sentence.remove_prefix(static_cast<size_t>(adverb.data() - sentence.data()));
}

}  // namespace

std::vector<Sentence> SentencesOf(std::string_view prompt, size_t limit) {
  static const LazyRE2 question = {R"((?:\?|？)[!"')]*$|(?:ですか|ますか|吗|呢)。?$)"};
  std::vector<Sentence> sentences;
  size_t place = 0;
  size_t number = 0;
  for (std::string_view line : ProseLines(prompt)) {
    ++number;
    while (!line.empty()) {
      if (sentences.size() == limit) return sentences;
      std::string_view text = NextSentence(line);
      if (text.empty()) continue;
      ++place;
      if (!utf8::IsValid(text) || utf8::Length(text) > kLongestSentence) continue;
      const bool asks = PartialMatch(text, question);
      StripFiller(text);
      const bool requested = !asks && StripRequest(text);
      StripReminder(text);
      if (text.empty()) continue;
      sentences.push_back(
          {.text = text, .place = place, .line = number, .question = asks, .requested = requested});
    }
  }
  return sentences;
}

}  // namespace remora::text::statements
